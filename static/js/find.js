// Searches within a session, and steps through the matches in the Story.
import { $, currentUrl, on, onTyped, setUrl, urlParam } from "./dom.js";
import { replaceView } from "./paging.js";
import { fetchJson } from "./requests.js";
import { anchorElement, scroller } from "./scrolling.js";
import { clearSelection, scrollToSelection, selectedEventNumber, selectEvent } from "./selection.js";
import { currentName, panes, partUrl, viewUrl } from "./session.js";

// These filters of the Story could hide a match.
const NO_FILTERS = { group: null, talk: null };
const bar = $("#find");
const field = $("#find-field");
let lastSearch = {};

const typedQuery = () => field.value.trim();

/** Return the numbers of the events that match. They are fetched again when the query or the session changes. */
function findMatches(query) {
  const version = $("#head").dataset.version;
  if (lastSearch.query !== query || lastSearch.version !== version) {
    lastSearch = { query, version, matches: fetchJson(partUrl("matches", { q: query, e: null })) };
    lastSearch.matches.catch(() => (lastSearch = {}));
  }
  return lastSearch.matches;
}

/** Show "2 of 4" if a match is selected, or else the number of matches. */
async function showCount() {
  const query = typedQuery();
  const { events, total, summary } = query ? await findMatches(query) : { events: [], summary: "" };
  if (query !== typedQuery()) return;
  const position = query === urlParam("q") ? events.indexOf(selectedEventNumber()) + 1 : 0;
  const status = $("output", bar);
  status.textContent = position ? status.dataset.text.replace("#1", position).replace("#2", total) : summary;
  for (const button of bar.querySelectorAll("[data-step]")) button.disabled = !events.length;
}

/** Return the number of the event that the reader has scrolled to, or 0 at the top of the view. */
function eventAtTop() {
  const anchor = scroller.scrollTop ? anchorElement() : null;
  const row = anchor && (anchor.closest("[data-e]") ?? $("[data-e]", anchor));
  return Number(row?.dataset.e ?? 0);
}

/** Return the match after (1) or before (-1) the selected event. The last match is followed by the first. */
function nextMatch(events, direction) {
  const current = selectedEventNumber() || eventAtTop();
  if (direction > 0) return events.find((number) => number > current) ?? events[0];
  return events.findLast((number) => number < current) ?? events.at(-1);
}

function openStoryAt(number, query) {
  const url = new URL(viewUrl("story"));
  url.searchParams.delete("group");
  url.searchParams.set("q", query);
  url.searchParams.set("e", currentName(number));
  if (document.activeElement === field) url.hash = field.id; // so that Enter goes on stepping
  location.assign(url);
}

export async function stepToMatch(direction) {
  const query = typedQuery();
  if (!query) return openFindBar();
  const { events } = await findMatches(query);
  const number = nextMatch(events, direction);
  if (!number) return showCount();
  if (panes.dataset.view !== "story") return openStoryAt(number, query);
  // Back leaves the search, and does not go through each of its matches.
  setUrl(currentUrl({ q: query, ...NO_FILTERS }), { replace: query === urlParam("q") });
  const selecting = selectEvent(number, { replace: true });
  showCount();
  const [isShown] = await Promise.all([replaceView(currentUrl({ at: null, until: null, tail: null })), selecting]);
  if (isShown) scrollToSelection();
}

export function openFindBar() {
  bar.hidden = false;
  field.select();
}

export const findBarIsOpen = () => Boolean(bar) && !bar.hidden;

export function closeFindBar() {
  bar.hidden = true;
  field.value = "";
  showCount();
  if (!urlParam("q")) return;
  // The server draws the highlights, so the page is loaded again without them. It keeps its place.
  clearSelection();
  setUrl(currentUrl({ q: null }), { replace: true });
  location.reload();
}

if (bar) {
  on("click", "[data-action=find]", openFindBar);
  on("click", "[data-action=close-find]", closeFindBar);
  on("click", "#find [data-step]", (button) => stepToMatch(Number(button.dataset.step)));
  on("keydown", "#find-field", (_, event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") stepToMatch(event.shiftKey ? -1 : 1);
    else if (urlParam("q")) field.blur();
    else closeFindBar();
  });
  onTyped("#find-field", showCount);
  document.addEventListener("dshviz:changed", showCount);
  showCount();
}
