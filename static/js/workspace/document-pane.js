// The document pane. It switches between the preview, the editor and the outline, and keeps them up to date.
// Other modules use the pane through this one. All offsets here are in code points.
import { $, $$, currentUrl, on, setUrl, urlParam } from "../dom.js";
import {
  askServer, checkFile, currentText, draft, fileEvents, firstOutline, pane, saved, setDraftText,
} from "./document-file.js";
import { followOffset, offsetsOf, pointCount } from "./offsets.js";
import { outline } from "./outline.js";
import { preview } from "./preview.js";
import { saveDraft, showError, showSaveState } from "./save-controls.js";
import { isSelecting, onSelectionChange } from "./selection-changes.js";
import { taskQueue } from "./task-queue.js";

export { saveDraft };

const POLL_MS = 700;
const HIDDEN_TAB_POLL_MS = 5000;
const HEADING_DISTANCE = 16;
const SAME_PLACE_PX = 4;

export const scroller = $("#document-scroller");
const views = { preview, outline, edit: null };
let mode = "preview";
// The outline leads back to the preview or the editor, at the place where the user left it.
let textMode = "preview";
let placeBeforeOutline = null;
let lastPlace = null;
// What the preview and the outline show. The anchors are placed in this text, which may be a draft.
let rendered = { text: saved.text, sections: firstOutline, anchors: saved.anchors };
let currentAnchorId = null;
let shownRange = null;
let shownDraft = null;
let hasSelection = false;
const enqueue = taskQueue();
const placeKey = `dshviz:place:${pane.dataset.path}`;

const announce = (name, detail = null) => document.dispatchEvent(new CustomEvent(`workspace:${name}`, { detail }));
const shownText = () => (mode === "edit" ? views.edit.text() : rendered.text);
const shownAnchors = () => (mode === "edit" ? views.edit.markedAnchors() : rendered.anchors);

/** Change what the pane shows, after the changes that are under way. */
function update(change) {
  return enqueue(change).catch((error) => showError(error.message));
}

/** Return the first offset in view with its distance from the top, or null at the start of the document. */
function readingPlace() {
  if (mode === "outline") return placeBeforeOutline;
  if (scroller.scrollTop === 0) return null;
  const { top } = scroller.getBoundingClientRect();
  const placeAt = (offset) => ({ text: shownText(), offset, distance: views[mode].topOf(offset) - top });
  // A new place is rounded to the start of a line. So the last one stays until the user scrolls, or it would drift.
  const last = lastPlace && placeAt(offsetOfPlace(lastPlace));
  if (last && Math.abs(last.distance - lastPlace.distance) < SAME_PLACE_PX) return last;
  return placeAt(views[mode].offsetAt(top));
}

/** Return where a reading place is now. The text may have changed since it was taken. */
function offsetOfPlace(place) {
  if (!place) return 0;
  const text = shownText();
  return offsetsOf(text).toPoints(followOffset(place.text, text, offsetsOf(place.text).toUnits(place.offset)));
}

function goToPlace(place) {
  lastPlace = place;
  if (place) views[mode].scrollTo(offsetOfPlace(place), place.distance);
  else scroller.scrollTop = 0;
}

/** Keep the reading place for the next page that shows this document. */
function storePlace() {
  if (!pane.checkVisibility()) return;
  const place = readingPlace();
  sessionStorage.setItem(placeKey, JSON.stringify(place && { offset: place.offset, distance: place.distance }));
}

function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem(placeKey));
  if (place) goToPlace({ ...place, text: shownText() });
}

/** Resolve when the pane is in view. Some views hide it, and then it cannot be scrolled. */
function untilVisible() {
  return new Promise((resolve) => new ResizeObserver(() => pane.checkVisibility() && resolve()).observe(pane));
}

function highlight(anchors = shownAnchors()) {
  views[mode].highlight?.(anchors, currentAnchorId, shownRange?.text === shownText() ? shownRange : null);
  announce("layout");
}

/** Fetch what a mode needs to show the current text. Only the server can render text, or place anchors in a draft. */
async function fetchView(newMode) {
  const text = currentText();
  if (!draft && (newMode === "edit" || text === rendered.text)) return { text, anchors: saved.anchors };
  const { html, outline: sections, anchors } = await askServer(pane.dataset.previewUrl, text);
  return text === currentText() ? { text, html, sections, anchors } : fetchView(newMode);
}

async function loadEditor() {
  const { createEditor } = await import("./editor.js");
  const onType = (text) => {
    setDraftText(text);
    showSaveState();
  };
  // The editor begins with the text that the user saw, so that Ctrl-Z can bring back a discarded draft.
  views.edit = createEditor(rendered.text, { onType, onSelect: announceSelection, onLayout: () => announce("layout") });
}

/** Show the current text in a mode, and keep the reading place. */
async function show(newMode) {
  const replacesDraft = shownDraft !== null && shownDraft !== currentText();
  if (!views.edit && (newMode === "edit" || replacesDraft)) await loadEditor();
  const { text, html, sections, anchors } = await fetchView(newMode);
  const place = readingPlace();
  const hasMoved = newMode !== mode || text !== shownText();
  if (html !== undefined && text !== rendered.text) {
    preview.showHtml(html);
    rendered = { text, sections };
  }
  if (text === rendered.text) rendered.anchors = anchors;
  views.edit?.setText(text);
  shownDraft = draft?.text ?? null;
  setMode(newMode);
  if (mode === "outline") {
    placeBeforeOutline = place;
    outline.show(text, rendered.sections, offsetOfPlace(place));
  }
  if (hasMoved) goToPlace(place);
  highlight(anchors);
  announceSelection();
}

function setMode(newMode) {
  mode = newMode;
  if (mode !== "outline") textMode = mode;
  for (const [name, view] of Object.entries(views)) if (view) view.element.hidden = name !== mode;
  for (const button of $$("[data-mode]", pane)) button.ariaCurrent = button.dataset.mode === mode ? "true" : null;
}

/** Scroll so that an offset is in comfortable view, unless it is already. */
function reveal(offset) {
  const { top, height } = scroller.getBoundingClientRect();
  const distance = views[mode].topOf(offset) - top;
  if (distance < 0 || distance > height * 0.8) views[mode].scrollTo(offset, height / 4);
}

function showSection(slug) {
  const section = rendered.sections.find((section) => section.slug === slug.toLowerCase());
  if (section) preview.scrollTo(section.start, HEADING_DISTANCE);
}

/** Return the selected range with its text, without the white space at its ends. */
function selectedText() {
  const selected = views[mode].selection?.();
  if (!selected) return null;
  const { toUnits } = offsetsOf(shownText());
  const whole = shownText().slice(toUnits(selected.start), toUnits(selected.end));
  const quote = whole.trim();
  const start = selected.start + whole.length - whole.trimStart().length;
  return quote ? { start, end: start + pointCount(quote), quote, rect: selected.rect } : null;
}

function announceSelection() {
  // The editor cannot be measured while it is changing.
  requestAnimationFrame(() => {
    const selected = isSelecting() ? null : selectedText();
    if (selected || hasSelection) announce("selection", selected && { rect: selected.rect });
    hasSelection = Boolean(selected);
  });
}

/** Resolve to the selection as {start, end, quote, hash, rect}, or to null. An unsaved draft is saved first. */
export async function currentSelection() {
  const [selected, text] = [selectedText(), shownText()];
  if (!selected || !(await saveDraft()) || text !== saved.text) return null;
  return { ...selected, hash: saved.hash };
}

/** Scroll to an anchor, and mark it as the current one. */
export function showAnchor(id) {
  return update(async () => {
    if (mode === "outline") await show(textMode);
    currentAnchorId = Number(id);
    const anchor = shownAnchors().find(({ id }) => id === currentAnchorId);
    if (anchor) reveal(anchor.start);
    highlight();
  });
}

/** Scroll to a range of the text, and mark it until the text changes. */
export function showRange(start, end) {
  return update(async () => {
    if (mode === "outline") await show(textMode);
    shownRange = { text: shownText(), start: Number(start), end: Number(end) };
    reveal(shownRange.start);
    highlight();
  });
}

/** Fetch the text and the anchors now. This resolves when the pane shows them. */
export async function reloadDocument() {
  await checkFile();
  await enqueue(() => {});
}

/** Return, for each anchor that is in the text, its offset and how far from the top of the window it is. */
export function anchorPlaces() {
  const placeOf = ({ id, start }) => ({ start, top: views[mode].topOf(start), isCurrent: id === currentAnchorId });
  return new Map(shownAnchors().map((anchor) => [anchor.id, placeOf(anchor)]));
}

async function poll() {
  try {
    await checkFile();
    if ($("#document-error > p").textContent === pane.dataset.offline) showError("");
  } catch (error) {
    if (draft) showError(error.message);
  }
  setTimeout(poll, document.hidden ? HIDDEN_TAB_POLL_MS : POLL_MS);
}

function switchMode(newMode) {
  return update(async () => {
    if (newMode === mode) return;
    const place = readingPlace();
    await show(newMode);
    if (mode === "edit") views.edit.focusAt(offsetOfPlace(place));
  });
}

on("click", "#document-pane [data-mode]", (button) => switchMode(button.dataset.mode));
on("click", "[data-section-start]", (row) => {
  placeBeforeOutline = { text: rendered.text, offset: Number(row.dataset.sectionStart), distance: HEADING_DISTANCE };
  switchMode(textMode);
});
on("click", "#document-preview a[href^='#']", (link, event) => {
  event.preventDefault();
  showSection(decodedFragment(link.hash));
});
scroller.addEventListener("click", (event) => {
  const id = event.target.closest("a[href]") || selectedText() ? undefined : views[mode].anchorAt?.(event);
  if (id === undefined) return;
  currentAnchorId = id;
  highlight();
  announce("anchor-click", { id, mode });
});
onSelectionChange(announceSelection);
scroller.addEventListener("scroll", () => hasSelection && announceSelection());
document.addEventListener("visibilitychange", () => document.hidden || checkFile().catch(() => {}));
addEventListener("pagehide", storePlace);
fileEvents.addEventListener("change", () => update(() => show(mode)));

function decodedFragment(hash) {
  return new URLSearchParams(`fragment=${hash.slice(1)}`).get("fragment");
}

highlight();
if (!pane.checkVisibility()) update(untilVisible);
if (draft) update(() => show(mode));
update(restorePlace);
if (urlParam("mode") === "edit") {
  setUrl(currentUrl({ mode: null }), { replace: true });
  switchMode("edit").then(() => views.edit.focusAt(pointCount(currentText())));
}
if (/^\d+$/.test(urlParam("start"))) showRange(urlParam("start"), Number(urlParam("end")) || urlParam("start"));
else if (location.hash) update(() => showSection(decodedFragment(location.hash)));
setTimeout(poll, POLL_MS);
