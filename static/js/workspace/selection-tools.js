// What can be done with text that is selected in the document, a question or an answer.
import { showToast } from "../copy.js";
import { $, $$, clamp, currentUrl, on } from "../dom.js";
import { openAskBox, quoteInQuestion } from "./composer.js";
import { currentSelection, reloadDocument, showRange } from "./document-pane.js";
import { send } from "./forms.js";
import { isSelecting, onSelectionChange } from "./selection-changes.js";
import { selectedRange } from "./source-ranges.js";
import { goTo } from "./updates.js";

const MARGIN_PX = 6;
const tools = $("#selection-tools");
let placeUrl = null; // of the discussion whose lost anchor the user wants to place again

const selectedMessage = () => getSelection().anchorNode?.parentElement?.closest("[data-message]");

/** Resolve to the selection with the fields that name it as a reference's source, or to null. */
export async function readSelection() {
  const message = !getSelection().isCollapsed && selectedMessage();
  if (message) {
    const source = { kind: message.dataset.message, node: message.dataset.node };
    const range = selectedRange($$("[data-at]", message));
    return range && { quote: getSelection().toString().trim(), source: { ...source, ...range } };
  }
  const selection = await currentSelection();
  if (!selection) return null;
  const { hash, start, end } = selection;
  return { ...selection, source: { kind: "document", document: tools.dataset.document, hash, start, end } };
}

function isUsable(tool, kind) {
  if (tool === "ask") return kind === "document" || Boolean($("#next-question"));
  if (tool === "target") return Boolean($("#target-menu"));
  if (tool === "place") return Boolean(placeUrl ?? $("#work [data-place-url]"));
  return true;
}

function showTools(kind, rect) {
  tools.dataset.kind = kind;
  tools.hidden = !rect || rect.bottom < 0 || rect.top > innerHeight;
  if (tools.hidden) return;
  for (const button of tools.children) {
    button.hidden = !button.dataset.for.includes(kind) || !isUsable(button.dataset.tool, kind);
  }
  tools.style.left = `${clamp(rect.left, MARGIN_PX, innerWidth - tools.offsetWidth - MARGIN_PX)}px`;
  tools.style.top = `${clamp(rect.bottom + MARGIN_PX, MARGIN_PX, innerHeight - tools.offsetHeight - MARGIN_PX)}px`;
}

function followMessageSelection() {
  const message = !isSelecting() && !getSelection().isCollapsed && selectedMessage();
  if (message) showTools(message.dataset.message, getSelection().getRangeAt(0).getBoundingClientRect());
  else if (tools.dataset.kind !== "document") tools.hidden = true;
}

export function unselect() {
  tools.hidden = true;
  getSelection().removeAllRanges();
}

export async function addReference(fields) {
  if (await send(tools, tools.dataset.addUrl, fields)) showToast(tools.dataset.added);
}

function askAbout(selection) {
  if (selection.source.kind === "document") openAskBox("passage", selection.rect, selection);
  else quoteInQuestion(selection.quote);
}

function useAsTarget({ hash, start, end }, button) {
  $("#target-menu .selected-text")?.remove();
  const option = new Option(button.dataset.option, `${hash}:${start}:${end}`, true, true);
  option.className = "selected-text";
  $("#target-menu").prepend(option);
  showRange(start, end);
}

async function placeAgain({ source }) {
  await send(tools, placeUrl ?? $("#work [data-place-url]").dataset.placeUrl, source);
  placeUrl = null;
  await reloadDocument();
}

const openPanel = (panel, { source }) =>
  goTo(currentUrl({ panel, view: null, node: source.node, from: source.start, to: source.end }));

const ACTIONS = {
  ask: askAbout,
  refer: ({ source }) => addReference(source),
  propose: (selection) => openPanel("propose", selection),
  execute: (selection) => openPanel("execute", selection),
  target: useAsTarget,
  place: placeAgain,
};

// Pressing a button must not end the selection that it is about.
tools.addEventListener("pointerdown", (event) => event.preventDefault());
on("click", "[data-tool]", async (button) => {
  const selection = await readSelection();
  unselect();
  if (selection) ACTIONS[button.dataset.tool](selection, button);
});
on("click", "[data-action=place-again]", (button) => {
  placeUrl = button.closest("[data-place-url]").dataset.placeUrl;
  showToast(button.dataset.hint);
});

document.addEventListener("workspace:selection", ({ detail }) => {
  if (detail || tools.dataset.kind === "document") showTools("document", detail?.rect);
});
document.addEventListener("workspace:unselect", unselect);
onSelectionChange(followMessageSelection);
document.addEventListener("scroll", () => tools.hidden || followMessageSelection(), { capture: true });
