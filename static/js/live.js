// Keeps an open page up to date. It polls for a short text, the pulse, and loads content only when that text changes.
import { $, $$, announceNewContent, currentUrl, morph, urlParam } from "./dom.js";
import { fetchFragment, request } from "./requests.js";
import { reloadUnfinishedCalls } from "./folds.js";
import { refreshInspector } from "./inspector.js";
import { panes, partUrl } from "./session.js";

const POLL_MS = 400;
const HIDDEN_TAB_POLL_MS = 2000;
const RETRY_MS = 5000;

const view = $("#view");
const newRowsButton = $("#news");
let lastPulse = document.body.dataset.pulse;
let shownVersion = $("#head")?.dataset.version;
let unseenRowCount = 0;
// This is true while the user is at the end and more new rows are still loading below.
let keepsScrollingToEnd = false;

const isScrolledToEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight < 60;
const scrollToEnd = () => (view.scrollTop = view.scrollHeight);
const rowCount = () => $$(".window [data-row]").length;

/** Update every element that has data-live from a newer copy of the page. */
function morphLiveParts(fresh) {
  for (const element of $$("[data-live]")) morph(element, fresh.getElementById(element.id));
}

function showTitle(element) {
  if (element) document.title = `${element.dataset.title.trim()} · dshviz`;
}

/** Refresh a page that is not a session's, such as the list of sessions. */
async function refreshPage() {
  const url = currentUrl();
  const fresh = await fetchFragment(url);
  if (url !== currentUrl()) return refreshPage(); // the user has changed a filter meanwhile
  // When the first sessions arrive, the welcome page must become the list, which also needs its filters.
  if ($("[data-live=all]") && !$("[data-live=all]", fresh)) location.reload();
  morphLiveParts(fresh);
  showTitle($("#listing"));
}

/** Reload the earlier windows that show an unfinished call, because its result may have arrived. */
async function refreshEarlierWindows(windows) {
  for (const [index, earlier] of windows.slice(0, -1).entries()) {
    if (!$(".row [data-open]", earlier)) continue;
    const url = currentUrl({ at: earlier.dataset.first, until: windows[index + 1].dataset.first, rows: 1 });
    morph(earlier, $(".window", await fetchFragment(url)));
  }
}

/** Refresh the middle pane of a session. A long view is loaded in windows, each of which holds a range of rows. */
async function refreshView() {
  const windows = $$(".window");
  const lastWindow = windows.at(-1);
  const url = lastWindow ? currentUrl({ at: lastWindow.dataset.first, until: null, tail: null }) : currentUrl();
  const fresh = await fetchFragment(url);
  const wasAtEnd = isScrolledToEnd();
  const rowCountBefore = rowCount();
  if (lastWindow && $(".window", fresh)) {
    const loadMoreLink = $(".load.later", fresh);
    morph(lastWindow, $(".window", fresh));
    if (loadMoreLink && !$(".load.later")) lastWindow.after(loadMoreLink);
    morphLiveParts(fresh);
  } else if (lastWindow || $(".window", fresh) || !$("[data-live]", view)) {
    view.replaceChildren(fresh);
  } else {
    morphLiveParts(fresh);
  }
  announceNewContent(view);
  await refreshEarlierWindows(windows);
  reloadUnfinishedCalls();
  if (!lastWindow) return;
  keepsScrollingToEnd = wasAtEnd && Boolean($(".load.later"));
  if (wasAtEnd) scrollToEnd();
  else unseenRowCount += Math.max(rowCount() - rowCountBefore, 0);
  newRowsButton.textContent = newRowsButton.dataset.text.replace("#", unseenRowCount);
  newRowsButton.hidden = !unseenRowCount;
}

/** Refresh a session's sidebar. If the session itself has changed, refresh its header, view and inspector too. */
async function refreshSession() {
  const [head, sidebar] = await Promise.all([fetchFragment(partUrl("head")), fetchFragment(partUrl("sidebar"))]);
  morph($("#sidebar"), $("#sidebar", sidebar));
  const { version } = $("#head", head).dataset;
  showTitle($("#head", head));
  if (version === shownVersion) return;
  if ($(".rename").hidden) morph($("#head"), $("#head", head)); // not while the user types a new name
  await refreshView();
  await refreshInspector();
  shownVersion = version;
}

async function poll() {
  try {
    const response = await request(document.body.dataset.pulseUrl, { quiet: true });
    const latest = await response.text();
    if (latest !== lastPulse) await (panes ? refreshSession() : refreshPage());
    lastPulse = latest;
    setTimeout(poll, document.hidden ? HIDDEN_TAB_POLL_MS : POLL_MS);
  } catch {
    setTimeout(poll, RETRY_MS); // the server has stopped, and may come back
  }
}

/** Show how long each running call or waiting approval has taken so far. */
function updateTimers() {
  for (const timer of $$("[data-since]")) {
    const seconds = Math.max(Math.round((Date.now() - timer.dataset.since) / 1000), 0);
    const hours = Math.floor(seconds / 3600);
    const minutes = Math.floor(seconds / 60) % 60;
    timer.textContent = hours ? `· ${hours}h ${minutes}m` : `· ${minutes}m ${seconds % 60}s`;
  }
}

if (panes) {
  newRowsButton.addEventListener("click", () => {
    if ($(".load.later")) location.assign(currentUrl({ tail: 1, e: null, at: null, until: null }));
    else scrollToEnd();
  });
  view.addEventListener("scroll", () => {
    if (!isScrolledToEnd()) return;
    unseenRowCount = 0;
    newRowsButton.hidden = true;
  });
  const isLive = $("#head .status:is(.running, .waiting)");
  const opensAtEnd = urlParam("tail") || (isLive && !urlParam("e") && !urlParam("at"));
  const growsAtEnd = $(".window") && ["story", "flow", "reasoning"].includes(panes.dataset.view);
  if (opensAtEnd && growsAtEnd) scrollToEnd();
  document.addEventListener("htmx:afterSettle", () => {
    if (keepsScrollingToEnd) scrollToEnd();
    keepsScrollingToEnd &&= Boolean($(".load.later"));
  });
  setInterval(updateTimers, 1000);
}
if (panes || $("[data-live]")) setTimeout(poll, POLL_MS);
