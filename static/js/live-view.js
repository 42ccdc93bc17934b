// Brings a session's view up to date. It follows the end until the reader scrolls up, and then counts the new rows.
import { $, $$, announceNewContent, currentUrl, morph, morphLiveParts, urlParam } from "./dom.js";
import { reloadUnfinishedCalls } from "./folds.js";
import { laterLink, loadRows, whenRowsAreLoaded } from "./paging.js";
import { fetchFragment } from "./requests.js";
import { anchorElement, isInView, isScrolledToEnd, keepInPlace, pixelsBelow, scrollToEnd } from "./scrolling.js";
import { panes, view } from "./session.js";

const MAX_NEW_WINDOWS = 10; // in one update; the rest loads when the reader gets there
const ROWS = ".window [data-row]:not(.run > summary)";
const QUIET = { quiet: true };
const newRowsButton = $("#news");
let unseenRowCount = 0;

const windows = () => $$(".window", view);
const rowsUrl = (position) => currentUrl({ at: null, until: null, tail: null, ...position });
const foldBeingRead = () => $$(".window .fold[open]:has(> .body[data-loaded])").find(isInView);

function showUnseenRows(count) {
  unseenRowCount = count;
  newRowsButton.textContent = newRowsButton.dataset.text.replace("#", count);
  newRowsButton.hidden = !count;
}

/** New rows can join the last ones in a closed group. Undo that where it would hide an open or selected row. */
function ungroupRowsInUse(freshWindow) {
  const isInUse = (row) => document.getElementById(row.id)?.matches("[open], :has(.selected)");
  for (const group of $$(".run", freshWindow)) {
    const members = $(":scope > .members", group);
    const isNewGroup = !document.getElementById(group.id);
    if (isNewGroup && members && $$("[id]", members).some(isInUse)) group.replaceWith(...members.childNodes);
  }
}

function updateWindow(shown, fresh) {
  ungroupRowsInUse(fresh);
  keepInPlace(() => morph(shown, fresh), foldBeingRead() ?? anchorElement());
}

function updateLaterLink(lastWindow, freshLink) {
  const link = laterLink();
  if (link?.dataset.next === freshLink?.dataset.next) return;
  link?.remove();
  if (freshLink) lastWindow.after(freshLink);
}

/** Reload the earlier windows that show an unfinished call, because its result may have arrived. */
async function refreshEarlierWindows() {
  const all = windows();
  for (const [index, earlier] of all.slice(0, -1).entries()) {
    if (!$("[data-row] [data-open]", earlier)) continue;
    const url = rowsUrl({ at: earlier.dataset.first, until: all[index + 1].dataset.first, rows: 1 });
    const fresh = $(".window", await fetchFragment(url, QUIET));
    if (fresh && earlier.isConnected) updateWindow(earlier, fresh);
  }
}

/** Count the rows after an event, when the end of the view is not loaded. This counts one window at most. */
async function countRowsAfter(eventNumber) {
  const lastRows = await fetchFragment(rowsUrl({ tail: 1, rows: 1 }), QUIET);
  return $$(ROWS, lastRows).filter((row) => Number(row.dataset.e) > eventNumber).length;
}

/** Update the last window from a fresh copy of the view, and load the windows that have been added after it. */
async function growRows(lastWindow, fresh, lastKnownEvent) {
  const showedEnd = !laterLink();
  const followsEnd = showedEnd && isScrolledToEnd() && !foldBeingRead();
  const rowCountBefore = $$(ROWS).length;
  updateLaterLink(lastWindow, $(".load.later", fresh));
  updateWindow(lastWindow, $(".window", fresh));
  for (let count = 0; showedEnd && laterLink() && count < MAX_NEW_WINDOWS; count++) await loadRows(laterLink(), QUIET);
  if (followsEnd) return scrollToEnd();
  const addedCount = showedEnd ? $$(ROWS).length - rowCountBefore : await countRowsAfter(lastKnownEvent);
  const showsLastRow = !laterLink() && pixelsBelow() < 1;
  showUnseenRows(showsLastRow ? 0 : unseenRowCount + Math.max(addedCount, 0));
}

/** Refresh the middle pane. `lastKnownEvent` is the number of the session's last event before this update. */
export async function refreshView(lastKnownEvent) {
  await whenRowsAreLoaded();
  const lastWindow = windows().at(-1);
  const fresh = await fetchFragment(lastWindow ? rowsUrl({ at: lastWindow.dataset.first }) : currentUrl(), QUIET);
  if (lastWindow !== windows().at(-1)) return refreshView(lastKnownEvent); // the reader has loaded other rows
  if (lastWindow && $(".window", fresh)) {
    keepInPlace(() => morphLiveParts(fresh, "[data-live]:not(.menu[open])"));
    await growRows(lastWindow, fresh, lastKnownEvent);
    await refreshEarlierWindows();
  } else if (lastWindow || $(".window", fresh) || !$("[data-live]", view)) {
    view.replaceChildren(fresh);
  } else {
    keepInPlace(() => morphLiveParts(fresh));
  }
  announceNewContent(view);
  reloadUnfinishedCalls();
}

if (panes) {
  newRowsButton.addEventListener("click", () => {
    if (laterLink()) location.assign(rowsUrl({ tail: 1, e: null, line: null, seq: null }));
    else scrollToEnd();
    showUnseenRows(0);
  });
  view.addEventListener("scroll", () => isScrolledToEnd() && !laterLink() && showUnseenRows(0));

  const isLive = $("#head .status:is(.running, .waiting)");
  const hasPosition = ["e", "at", "until"].some(urlParam);
  const growsAtEnd = ["story", "flow", "reasoning"].includes(panes.dataset.view);
  if (windows().length && (urlParam("tail") || (isLive && growsAtEnd && !hasPosition))) scrollToEnd();
}
