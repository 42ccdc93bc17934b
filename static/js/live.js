// Keeps an open page up to date. It polls for a short text, the pulse, and loads content only when that text changes.
import { $, $$, currentUrl, morph, morphLiveParts } from "./dom.js";
import { isRenaming } from "./header.js";
import { refreshInspector } from "./inspector.js";
import { refreshView } from "./live-view.js";
import { fetchFragment, request, RequestFailed } from "./requests.js";
import { panes, partUrl } from "./session.js";

const POLL_MS = 400;
const HIDDEN_TAB_POLL_MS = 2000;
const RETRY_MS = 2000;

let lastPulse = document.body.dataset.pulse;
let shown = { ...$("#head")?.dataset }; // the version and the last event of the session that the view shows
let isHeadOutdated = false;
let missedPulses = 0;

const fetchQuietly = (url) => fetchFragment(url, { quiet: true });

function showTitle(element) {
  if (element) document.title = `${element.dataset.title.trim()} · dshviz`;
}

/** Refresh a page that is not a session's, such as the list of sessions. */
async function refreshPage() {
  const url = currentUrl();
  const fresh = await fetchQuietly(url);
  if (url !== currentUrl()) return refreshPage(); // a filter has changed in the meantime
  // When the first sessions arrive, the welcome page must become the list, which also needs its filters.
  if ($("[data-live=all]") && !$("[data-live=all]", fresh)) location.reload();
  morphLiveParts(fresh);
  showTitle($("#listing"));
}

/** Refresh a session's sidebar. If the session itself has changed, refresh its header, view and inspector too. */
async function refreshSession() {
  const [head, sidebar] = await Promise.all([fetchQuietly(partUrl("head")), fetchQuietly(partUrl("sidebar"))]);
  morph($("#sidebar"), $("#sidebar", sidebar));
  const latest = { ...$("#head", head).dataset };
  showTitle($("#head", head));
  if (latest.version === shown.version && !isHeadOutdated) return;
  isHeadOutdated = isRenaming(); // an update would close the name field
  if (!isHeadOutdated) morph($("#head"), $("#head", head));
  if (latest.version === shown.version) return;
  await refreshView(Number(shown.lastEvent));
  await refreshInspector();
  shown = latest;
}

/** Fetch the pulse. The page reports a stopped server once, at the second miss, because a restart causes one too. */
async function fetchPulse() {
  const quiet = ++missedPulses !== 2;
  const response = await request(document.body.dataset.pulseUrl, { quiet });
  missedPulses = 0;
  return response.text();
}

async function poll() {
  try {
    const latest = await fetchPulse();
    if (latest !== lastPulse || (isHeadOutdated && !isRenaming())) await (panes ? refreshSession() : refreshPage());
    lastPulse = latest;
    setTimeout(poll, document.hidden ? HIDDEN_TAB_POLL_MS : POLL_MS);
  } catch (error) {
    setTimeout(poll, RETRY_MS); // the server has stopped, and may come back
    if (!(error instanceof RequestFailed)) throw error;
  }
}

/** Show how long the session has been waiting for the user. */
function updateTimers() {
  for (const timer of $$("[data-since]")) {
    const seconds = Math.max(Math.round((Date.now() - timer.dataset.since) / 1000), 0);
    const hours = Math.floor(seconds / 3600);
    const minutes = Math.floor(seconds / 60) % 60;
    timer.textContent = hours ? `· ${hours}h ${minutes}m` : `· ${minutes}m ${seconds % 60}s`;
  }
}

if (panes) setInterval(updateTimers, 1000);
if (panes || $("[data-live]")) setTimeout(poll, POLL_MS);
