// The selected event of a session. The URL names it, its row is highlighted, and the inspector shows it.
import { copyText } from "./copy.js";
import { $, $$, currentUrl, on, onNewContent, setUrl, urlParam } from "./dom.js";
import {
  emptyInspector, hideInspector, inspectedEvent, inspectorIsDrawer, inspectorIsOpen, loadInspector, showInspector,
} from "./inspector.js";
import { currentName, panes, view, viewUrl } from "./session.js";

// These parameters are kept when the user switches to another view. The server has the same list.
const SHARED_PARAMS = ["e", "from", "to", "q", "group", "source"];
// These parameters say where a view opens. A new selection takes their place.
const NO_POSITION = { e: null, line: null, seq: null, at: null, until: null, tail: null };

let selectedNumber = Number(panes?.dataset.selectedNumber); // 0 if nothing is selected
let selectedRow = Number(panes?.dataset.selectedRow); // an event such as a result is shown in its call's row
let inspecting; // the latest request for the selected event

export const selectedEventNumber = () => selectedNumber;

/** Highlight the selected row, and put the selection into the links to the other views. */
function showSelection() {
  for (const element of $$("#view .selected")) element.classList.remove("selected");
  const rows = selectedRow ? $$(`#view [data-e="${selectedRow}"]:not(.prose)`) : [];
  for (const row of rows) row.classList.add("selected");
  const shared = [...new URLSearchParams(location.search)].filter(([name]) => SHARED_PARAMS.includes(name));
  for (const tab of $$("[data-tab]")) tab.search = new URLSearchParams(shared);
}

/** Return the URL with this selection. A view that shows one page of rows keeps the page that it is on. */
function urlWithSelection(changes) {
  const dropped = $("#view .window") ? NO_POSITION : { e: null, line: null, seq: null };
  return currentUrl({ ...dropped, ...changes });
}

/** Load the inspector, and take the selection from it, because it knows the event's permanent name and its row. */
async function inspect(changes) {
  if (!(await loadInspector(changes))) return;
  const { eventName = null, eventNumber = 0, rowNumber = 0 } = inspectedEvent();
  setUrl(currentUrl({ e: eventName }), { replace: true });
  selectedNumber = Number(eventNumber);
  selectedRow = Number(rowNumber);
  showSelection();
}

/** Select an event, and load it into the inspector. The caller decides whether the inspector opens. */
export async function selectEvent(number, { replace = false } = {}) {
  const isAlreadySelected = selectedNumber === Number(number);
  setUrl(urlWithSelection({ e: currentName(number) }), { replace: replace || isAlreadySelected });
  selectedNumber = selectedRow = Number(number);
  showSelection();
  inspecting = inspect();
  await inspecting;
}

/** Select a line in the Raw view, and the event that it belongs to. */
export async function selectLine(fold) {
  const { line } = fold.dataset;
  $("#view .chosen")?.classList.remove("chosen");
  fold.classList.add("chosen");
  setUrl(urlWithSelection({ line }), { replace: true });
  showInspector({ mayCoverView: false });
  inspecting = inspect({ line });
  await inspecting;
}

/** Copy the page's address. Just after a selection, it waits until the address has the event's permanent name. */
export async function copyLink() {
  await Promise.allSettled([inspecting]);
  copyText(location.href);
}

export function clearSelection() {
  hideInspector();
  emptyInspector();
  $("#view .chosen")?.classList.remove("chosen");
  setUrl(currentUrl({ e: null, line: null, seq: null }), { replace: true });
  selectedNumber = selectedRow = 0;
  showSelection();
}

/** Open the Story at an event, or Raw if that is the view. Filters that could hide the event are dropped. */
function openPageAt(number) {
  const url = new URL(viewUrl(panes.dataset.view === "raw" ? "raw" : "story"));
  for (const name of ["from", "to", "group"]) url.searchParams.delete(name);
  url.searchParams.set("e", currentName(number));
  location.assign(url);
}

/** Select an event and scroll to it. If it is not on this page, open the Story or Raw view at that event. */
export function goToEvent(number) {
  const element = $(`#view [data-e="${number}"]`);
  if (!element) return openPageAt(number);
  for (let fold = element.closest(".run"); fold; fold = fold.parentElement.closest(".run")) fold.open = true;
  selectEvent(number);
  showInspector({ mayCoverView: Boolean(element.closest("svg")) });
  element.scrollIntoView({ block: "nearest" });
}

/** Handle a click on an element whose data-e attribute holds the number of an event. */
function selectClickedEvent(element, click) {
  const control = click.target.closest("a[href], button");
  const isOnInnerControl = control && control !== element && element.contains(control);
  const hasModifierKey = click.ctrlKey || click.metaKey || click.shiftKey;
  // People click in text that they read, so only a message's heading selects it.
  const isReading = !getSelection().isCollapsed || (element.matches(".message") && !click.target.closest("header"));
  if (isOnInnerControl || hasModifierKey || isReading || element.dataset.e === "0") return;

  if (element.matches("summary") && unfoldsInPlace(element, click)) {
    if (inspectorIsOpen()) selectEvent(element.dataset.e);
    return;
  }
  click.preventDefault();
  selectEvent(element.dataset.e);
  showInspector();
}

/** A click on a call shows it in the inspector, so that the list does not move. Its arrow or Enter unfolds it. */
function unfoldsInPlace(summary, click) {
  const isCall = summary.matches(".call > *, .node > *");
  const isFromKeyboard = click.detail === 0;
  return !isCall || isFromKeyboard || click.target.closest(".chev");
}

/** Scroll to the selected row, or to the search hit in it. If the event has no row here, use the next row. */
export function scrollToSelection() {
  const isAfterSelection = (row) => selectedRow && Number(row.dataset.e) > selectedRow;
  const row = $("#view .chosen") ?? $("#view .selected") ?? $$("#view [data-e]").find(isAfterSelection);
  if (!row || row.closest("svg, .cards")) return;
  const container = row.closest(".fold, .card") ?? row;
  const hitInResult = selectedNumber !== selectedRow ? $(".output mark", container) : null;
  const searchHit = hitInResult ?? $(".body mark:not(.turning), .prose mark", container);
  const target = searchHit ?? row;
  // The middle of a tall row would show neither its start nor what it is.
  target.scrollIntoView({ block: target.offsetHeight > view.clientHeight * 0.8 ? "start" : "center" });
}

if (panes) {
  // People copy and bookmark the address, so it gets the permanent name of the selected event.
  const { selectedName } = panes.dataset;
  if (urlParam("e") && selectedName) setUrl(currentUrl({ e: selectedName }) + location.hash, { replace: true });

  on("click", "[data-action=link]", copyLink);
  on("click", "[data-e]", selectClickedEvent);
  on("click", ".fold.raw > summary", (summary) => selectLine(summary.parentElement));
  on("click", "[data-action=close-inspector]", () => (inspectorIsDrawer() ? hideInspector() : clearSelection()));
  onNewContent(showSelection);
  scrollToSelection();
}
