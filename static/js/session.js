// A session's page: the selection, the inspector, folds, and the user's marks.
import { $, $$, address, changed, fragment, morph, on, onContent, param } from "./dom.js";
import { inspectorIsDrawer } from "./preferences.js";

export const panes = $("#panes");
// The same list as on the server: what holds across views.
const SHARED = ["e", "from", "to", "q", "group", "source"];
let selectedRow = panes?.dataset.selectedRow;
let latest = 0;

export function part(name, changes = {}) {
  return address({ view: panes.dataset.view, line: null, seq: null, ...changes }, panes.dataset.session + name);
}

export const viewUrl = (view) => $(`[data-tab="${view}"]`).href;

function showSelection() {
  for (const element of $$(".selected")) element.classList.remove("selected");
  for (const element of $$(`#view [data-e="${selectedRow}"]:not(.prose)`)) element.classList.add("selected");
  const shared = [...new URLSearchParams(location.search)].filter(([name]) => SHARED.includes(name));
  for (const tab of $$("[data-tab]")) tab.search = new URLSearchParams(shared);
}

export async function inspect(changes = {}) {
  const request = ++latest;
  const fresh = await fragment(part("inspector", changes));
  if (request !== latest) return;
  $("#inspector").replaceChildren(fresh);
  changed($("#inspector"));
}

export async function select(number, { replace = false } = {}) {
  const same = param("e") === String(number);
  history[replace || same ? "replaceState" : "pushState"](null, "", address({ e: number, line: null, seq: null }));
  selectedRow = number;
  showSelection();
  await inspect();
  $("#inspector").scrollTop = 0;
  if (param("e") === String(number)) selectedRow = $("#inspector [data-row-number]")?.dataset.rowNumber ?? number;
  showSelection();
}

function reveal(element) {
  for (let fold = element.closest(".run"); fold; fold = fold.parentElement.closest(".run")) fold.open = true;
  element.scrollIntoView({ block: "nearest" });
}

/** Select an event where it is on the page, or else load the part of a view that has it. */
export function goTo(number) {
  const element = $(`#view [data-e="${number}"]`);
  if (element) {
    reveal(element);
    if (element.closest("svg")) panes.classList.add("drawer-open");
    select(number);
  } else {
    const url = new URL(viewUrl(panes.dataset.view === "raw" ? "raw" : "story"));
    for (const name of ["from", "to", "group"]) url.searchParams.delete(name);
    url.searchParams.set("e", number);
    location.assign(url);
  }
}

async function loadFold(fold) {
  const body = $(":scope > .body", fold);
  if (!body || !fold.open || "loaded" in body.dataset) return;
  body.dataset.loaded = "";
  const { line } = fold.dataset;
  body.replaceChildren(await fragment(line ? part("line", { line }) : part("body", { e: $("summary", fold).dataset.e })));
  changed(body);
}

/** After a live update, folds that showed a call without its result load again. */
export function reloadOpenCalls() {
  for (const body of $$(".body[data-loaded]:has([data-open])")) {
    delete body.dataset.loaded;
    loadFold(body.parentElement);
  }
}

async function chooseLine(fold) {
  for (const other of $$(".chosen")) other.classList.remove("chosen");
  fold.classList.add("chosen");
  await inspect({ line: fold.dataset.line });
  const number = $("#inspector [data-number]")?.dataset.number ?? null;
  history.replaceState(null, "", address({ e: number, line: fold.dataset.line, seq: null }));
  showSelection();
}

async function mark(changes) {
  morph($("#head"), $("#head", await fragment(part("mark"), { method: "POST", body: new URLSearchParams(changes) })));
}

if (panes) {
  on("click", "[data-e]", (element, event) => {
    const control = event.target.closest("a[href], button");
    const modified = event.ctrlKey || event.metaKey || event.shiftKey;
    if (modified || (control && control !== element && element.contains(control)) || !getSelection().isCollapsed) return;
    if (element.dataset.e === "0") return;
    const inspectorShown = !inspectorIsDrawer() && !panes.classList.contains("no-inspector");
    const folds = element.matches("summary");
    // A call opens in the inspector and leaves the list still. Its chevron, or Enter, opens it in place.
    const inPlace = !inspectorShown || event.detail === 0 || event.target.closest(".chev") || !element.matches(".call > *, .node > *");
    if (!folds || !inPlace) event.preventDefault();
    if (!folds && !element.matches(".message")) {
      panes.classList.add("drawer-open");
      panes.classList.remove("no-inspector");
    }
    select(element.dataset.e);
  });
  on("click", ".fold.raw > summary", (summary) => chooseLine(summary.parentElement));
  on("toggle", ".fold", (fold, event) => event.target === fold && loadFold(fold), { capture: true });

  on("click", "[data-action=star]", (button) => mark({ starred: button.ariaPressed === "true" ? 0 : 1 }));
  on("click", "[data-action=rename]", () => {
    $("#head h1").hidden = true;
    $(".rename").hidden = false;
    $(".rename input").select();
  });
  on("submit", ".rename", (form, event) => {
    event.preventDefault();
    mark({ name: form.elements.name.value });
  });

  onContent(showSelection);
  $(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest" });
  $(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const target = $("#view .chosen") ?? $("#view .selected") ?? $$("#view [data-e]").find((row) => selectedRow && Number(row.dataset.e) > selectedRow);
  if (target && !target.closest("svg, .cards")) {
    const whole = target.closest(".fold, .card") ?? target;
    (whole.querySelector(".body mark, .prose mark") ?? target).scrollIntoView({ block: "center" });
  }
}
