// Keeps a workspace page up to date. Everything is read from the server, so a reload or a second tab loses nothing.
import { $, $$, announceNewContent, currentUrl, morph, on, parseHtml, setUrl } from "../dom.js";
import { fetchFragment, fetchJson } from "../requests.js";
import { taskQueue } from "./task-queue.js";

const BUSY_POLL_MS = 80;
const IDLE_POLL_MS = 700;
const HIDDEN_TAB_POLL_MS = 2000;
const RETRY_MS = 2000;
const NEAR_END_PX = 80;

const state = $("#workspace-state");
let shownChangeCount = state.dataset.changeCount;
// A part is updated only if the server's HTML for it has changed, so that selections and choices in it stay.
const lastHtml = new Map();
const enqueue = taskQueue();
let pollTimer;

function rememberHtml(root) {
  for (const part of $$("[data-refresh]", root)) lastHtml.set(part.id, part.outerHTML);
}

/** Make a change. If the user is at the end of a run that is still growing, stay at its end. */
function keepingEndInView(change) {
  const scroller = $("#live-items")?.closest(".work-scroller, .column, .page");
  const wasAtEnd = scroller && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  change();
  if (wasAtEnd && $("#live-items")) scroller.scrollTop = scroller.scrollHeight;
}

async function loadPage(options) {
  const url = currentUrl();
  const fresh = await fetchFragment(url, { ...options, accept: [404] });
  if (url !== currentUrl()) return;
  if (!$("#workspace-state", fresh)) return location.reload(); // what the page shows has been deleted
  shownChangeCount = $("#workspace-state", fresh).dataset.changeCount;
  const changedParts = $$("[data-refresh]", fresh).filter((part) => lastHtml.get(part.id) !== part.outerHTML);
  rememberHtml(fresh);
  const [work, freshWork] = [$("#work"), $("#work", fresh)];
  if (work && work.dataset.shows !== freshWork.dataset.shows) work.replaceWith(freshWork);
  else if (work) work.dataset.escapeUrl = freshWork.dataset.escapeUrl;
  keepingEndInView(() => {
    for (const part of changedParts) if (!part.isConnected) morph(document.getElementById(part.id), part);
  });
  announceNewContent($("#work") ?? document.body);
}

/** Show the page's newest state. */
export const refresh = () => enqueue(loadPage).then(() => schedulePoll(0));

/** Go to an address. Within the same page, the document pane and the tree stay as they are. */
export async function goTo(url, options) {
  const target = new URL(url, location);
  if (target.pathname !== location.pathname || !$("#work")) return location.assign(target);
  if (target.href !== location.href) setUrl(target, options);
  await refresh();
}

function showNewItems(list, html) {
  for (const item of [...parseHtml(html).children]) {
    const shown = document.getElementById(item.id);
    if (shown) morph(shown, item);
    else list.append(item);
  }
  announceNewContent(list);
}

/** Fetch what is new, and return whether Codex is working. */
async function fetchUpdates() {
  const list = $("#live-items");
  const params = new URLSearchParams(list ? { run: list.dataset.run, after: list.dataset.after } : {});
  const { changeCount, isBusy, after, html } = await fetchJson(`${state.dataset.url}?${params}`, { quiet: true });
  if (html) {
    keepingEndInView(() => showNewItems(list, html));
    list.dataset.after = after;
  }
  if (String(changeCount) !== shownChangeCount) await loadPage({ quiet: true });
  return isBusy;
}

function schedulePoll(delay) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(async () => {
    const pause = await enqueue(fetchUpdates).then((isBusy) => (isBusy ? BUSY_POLL_MS : IDLE_POLL_MS), () => RETRY_MS);
    schedulePoll(document.hidden ? HIDDEN_TAB_POLL_MS : pause);
  }, delay);
}

on("change", "#outcome-filters select", ({ name, value }) => goTo(currentUrl({ [name]: value || null })));
on("click", "a[href]", (link, event) => {
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.defaultPrevented);
  const staysOnPage = link.origin === location.origin && link.pathname === location.pathname && !link.hash;
  if (!isPlainClick || !staysOnPage || !$("#work")) return;
  event.preventDefault();
  goTo(link.href);
});
document.addEventListener("workspace:document-changed", refresh);
rememberHtml(document);
schedulePoll(0);
