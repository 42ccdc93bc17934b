// A session's page: the selected event, the inspector, rows that unfold, and the star and name.
import { $, $$, announceNewContent, currentUrl, morph, on, onNewContent, urlParam } from "./dom.js";
import { inspectorIsDrawer } from "./preferences.js";
import { fetchFragment } from "./requests.js";

export const panes = $("#panes");
// These parameters are kept when the user switches to another view. The server has the same list.
const SHARED_PARAMS = ["e", "from", "to", "q", "group", "source"];
let selectedRow = panes?.dataset.selectedRow;
let selectedNumber = selectedRow; // of the selected event, which may be shown in another event's row
let latestRequest = 0;

/** Return the URL of one part of this session's page, such as "inspector", with the current parameters. */
export function partUrl(name, changes = {}) {
  return currentUrl({ view: panes.dataset.view, line: null, seq: null, ...changes }, panes.dataset.session + name);
}

/** Name an event by its current number. In a page's URL, a bare number is a link from an earlier release. */
const currentName = (number) => `n${number}`;
/** Return the permanent name of the event in the inspector. A reader's fix changes numbers, but not this name. */
const inspectedName = () => $("#inspector [data-event-name]")?.dataset.eventName ?? null;

export const viewUrl = (view) => $(`[data-tab="${view}"]`).href;

export function showInspector() {
  panes.classList.add("drawer-open");
  panes.classList.remove("no-inspector");
}

/** Highlight the selected row, and put the selection into the links to the other views. */
function showSelection() {
  for (const element of $$(".selected")) element.classList.remove("selected");
  for (const element of $$(`#view [data-e="${selectedRow}"]:not(.prose)`)) element.classList.add("selected");
  const shared = [...new URLSearchParams(location.search)].filter(([name]) => SHARED_PARAMS.includes(name));
  for (const tab of $$("[data-tab]")) tab.search = new URLSearchParams(shared);
}

/** Fetch and show the inspector. Return false if a later request has replaced this one. */
export async function loadInspector(changes = {}) {
  const request = ++latestRequest;
  const fresh = await fetchFragment(partUrl("inspector", changes));
  if (request !== latestRequest) return false; // another event has been selected since
  $("#inspector").replaceChildren(fresh);
  announceNewContent($("#inspector"));
  return true;
}

/** Select an event: put it in the URL, highlight its row and show it in the inspector. */
export async function selectEvent(number, { replace = false } = {}) {
  const isAlreadySelected = selectedNumber === String(number);
  const historyMethod = replace || isAlreadySelected ? "replaceState" : "pushState";
  history[historyMethod](null, "", currentUrl({ e: currentName(number), line: null, seq: null }));
  selectedNumber = String(number);
  selectedRow = number;
  showSelection();
  const isShown = await loadInspector();
  if (!isShown) return;
  $("#inspector").scrollTop = 0;
  history.replaceState(null, "", currentUrl({ e: inspectedName() }));
  // An event such as a result is shown in its call's row, and the inspector says which row that is.
  selectedRow = $("#inspector [data-row-number]")?.dataset.rowNumber ?? number;
  showSelection();
}

function unfoldAndScrollTo(element) {
  for (let fold = element.closest(".run"); fold; fold = fold.parentElement.closest(".run")) fold.open = true;
  element.scrollIntoView({ block: "nearest" });
}

/** Select an event. If it is not on this page, open the Story or Raw view at that event. */
export function goToEvent(number) {
  const element = $(`#view [data-e="${number}"]`);
  if (element) {
    unfoldAndScrollTo(element);
    if (element.closest("svg")) panes.classList.add("drawer-open");
    selectEvent(number);
  } else {
    const url = new URL(viewUrl(panes.dataset.view === "raw" ? "raw" : "story"));
    for (const name of ["from", "to", "group"]) url.searchParams.delete(name);
    url.searchParams.set("e", currentName(number));
    location.assign(url);
  }
}

/** Fetch the body of a row the first time that it is unfolded. */
async function loadFold(fold) {
  const body = $(":scope > .body", fold);
  if (!body || !fold.open || "loaded" in body.dataset) return;
  body.dataset.loaded = "";
  const { line } = fold.dataset;
  const url = line ? partUrl("line", { line }) : partUrl("body", { e: $("summary", fold).dataset.e });
  body.replaceChildren(await fetchFragment(url));
  announceNewContent(body);
}

/** Reload the unfolded calls that had no result yet. */
export function reloadUnfinishedCalls() {
  for (const body of $$(".body[data-loaded]:has([data-open])")) {
    delete body.dataset.loaded;
    loadFold(body.parentElement);
  }
}

/** Select a line in the Raw view, and the event that it belongs to. */
async function selectRawLine(fold) {
  for (const other of $$(".chosen")) other.classList.remove("chosen");
  fold.classList.add("chosen");
  await loadInspector({ line: fold.dataset.line });
  history.replaceState(null, "", currentUrl({ e: inspectedName(), line: fold.dataset.line, seq: null }));
  showSelection();
}

async function saveStarOrName(changes) {
  const fresh = await fetchFragment(partUrl("mark"), { method: "POST", body: new URLSearchParams(changes) });
  morph($("#head"), $("#head", fresh));
}

/** Handle a click on an element whose data-e attribute holds the number of an event. */
function selectClickedEvent(element, click) {
  const control = click.target.closest("a[href], button");
  const isOnInnerControl = control && control !== element && element.contains(control);
  const hasModifierKey = click.ctrlKey || click.metaKey || click.shiftKey;
  const isSelectingText = !getSelection().isCollapsed;
  if (isOnInnerControl || hasModifierKey || isSelectingText || element.dataset.e === "0") return;

  const canUnfold = element.matches("summary");
  if (!canUnfold || !unfoldsInPlace(element, click)) click.preventDefault();
  if (!canUnfold && !element.matches(".message")) showInspector();
  selectEvent(element.dataset.e);
}

/** A click on a call only shows it in the inspector, so that the list does not move. Its arrow or Enter unfolds it. */
function unfoldsInPlace(summary, click) {
  const isInspectorVisible = !inspectorIsDrawer() && !panes.classList.contains("no-inspector");
  const isCall = summary.matches(".call > *, .node > *");
  const isFromKeyboard = click.detail === 0;
  return !isInspectorVisible || !isCall || isFromKeyboard || click.target.closest(".chev");
}

/** Scroll to the selected row, or to the search hit in it. If the event has no row here, use the next row. */
function scrollToSelection() {
  const isAfterSelection = (row) => selectedRow && Number(row.dataset.e) > selectedRow;
  const row = $("#view .chosen") ?? $("#view .selected") ?? $$("#view [data-e]").find(isAfterSelection);
  if (!row || row.closest("svg, .cards")) return;
  const container = row.closest(".fold, .card") ?? row;
  const searchHit = $(".body mark, .prose mark", container);
  (searchHit ?? row).scrollIntoView({ block: "center" });
}

if (panes) {
  // People copy and bookmark the address, so it gets the permanent name of the selected event.
  const { selectedName } = panes.dataset;
  if (urlParam("e") && selectedName) history.replaceState(null, "", currentUrl({ e: selectedName }) + location.hash);

  on("click", "[data-e]", selectClickedEvent);
  on("click", ".fold.raw > summary", (summary) => selectRawLine(summary.parentElement));
  on("toggle", ".fold", (fold, event) => event.target === fold && loadFold(fold), { capture: true });

  on("click", "[data-action=star]", (button) => saveStarOrName({ starred: button.ariaPressed === "true" ? 0 : 1 }));
  on("click", "[data-action=rename]", () => {
    $("#head h1").hidden = true;
    $(".rename").hidden = false;
    $(".rename input").select();
  });
  on("submit", ".rename", (form, event) => {
    event.preventDefault();
    saveStarOrName({ name: form.elements.name.value });
  });

  onNewContent(showSelection);
  $(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest" });
  $(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  scrollToSelection();
}
