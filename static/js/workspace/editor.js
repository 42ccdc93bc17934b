// The editor. This module is large, so it is loaded when the user first edits.
import {
  Decoration, EditorState, EditorView, HighlightStyle, StateEffect, StateField, Transaction, defaultKeymap,
  history, historyKeymap, keymap, lineNumbers, markdownKeymap, markdownLanguage, search, searchKeymap,
  syntaxHighlighting, tags,
} from "../../vendor/codemirror/codemirror.min.js";
import { $ } from "../dom.js";
import { changeBetween, followOffset, offsetsOf } from "./offsets.js";

const control = {
  border: "1px solid var(--line-strong)", borderRadius: "var(--radius)", background: "var(--raised)",
  color: "var(--text)", font: "12px var(--sans)",
};
const theme = EditorView.theme({
  "&": { color: "var(--text)", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.7" },
  ".cm-content": { padding: "16px 16px 40vh 4px", caretColor: "var(--text)" },
  ".cm-gutters": { minWidth: "44px", justifyContent: "end", border: "0", background: "none", color: "var(--muted)" },
  ".cm-panels": { zIndex: "10", borderColor: "var(--line)", background: "var(--sunken)", color: "var(--muted)" },
  ".cm-panel.cm-search [name=close]": { color: "var(--muted)" },
  ".cm-search [name=select]": { display: "none" }, // it would need several selections at once
  ".cm-button, .cm-button:active, .cm-textfield": control,
  ".cm-searchMatch": { background: "var(--shown-range)" },
  ".cm-searchMatch-selected": { outline: "1px solid var(--accent)" },
  ".anchor": { background: "var(--anchor)" },
  ".anchor.current": { background: "var(--anchor-current)" },
  ".shown-range": { background: "var(--shown-range)" },
});
const colours = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: tags.strikethrough, textDecoration: "line-through" },
  { tag: [tags.link, tags.url], color: "var(--accent)" },
  { tag: tags.monospace, color: "var(--good)" },
  { tag: [tags.processingInstruction, tags.quote, tags.contentSeparator], color: "var(--muted)" },
]);

// The marks follow the user's typing until the server has placed the anchors again.
const setMarks = StateEffect.define();
const marks = StateField.define({
  create: () => Decoration.none,
  update: (value, { effects, changes }) => effects.find((effect) => effect.is(setMarks))?.value ?? value.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Make the editor. It calls `onType` with the text, `onSelect`, and `onLayout` when lines have moved. */
export function createEditor(firstText, { onType, onSelect, onLayout }) {
  const element = $("#document-editor");
  let text = firstText;
  let offsets = offsetsOf(text);

  function takeUpdate(update) {
    if (update.docChanged) {
      text = update.state.doc.toString();
      offsets = offsetsOf(text);
      if (!update.transactions.some((change) => change.annotation(Transaction.remote))) onType(text);
    }
    if (update.selectionSet) onSelect();
    if (update.geometryChanged || update.viewportChanged) onLayout();
  }

  const view = new EditorView({
    // The content security policy forbids CodeMirror's style element, which it does not need in a shadow root.
    parent: element.attachShadow({ mode: "open" }),
    doc: text,
    extensions: [
      theme, marks, markdownLanguage, syntaxHighlighting(colours), lineNumbers(), history(), search({ top: true }),
      keymap.of([...markdownKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorState.phrases.of(JSON.parse(element.dataset.phrases)),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": element.dataset.label }),
      EditorView.updateListener.of(takeUpdate),
    ],
  });
  // Outside the shadow root, typing would look like the site's one-key shortcuts.
  element.addEventListener("keydown", (event) => event.stopPropagation());

  /** Return the anchors where they are now, in code points. */
  function markedAnchors() {
    const anchors = [];
    view.state.field(marks).between(0, text.length, (from, to, { spec: { id } }) => {
      if (id !== undefined) anchors.push({ id, start: offsets.toPoints(from), end: offsets.toPoints(to) });
    });
    return anchors;
  }

  function setText(newText) {
    if (newText === text) return;
    const selection = { anchor: followOffset(text, newText, view.state.selection.main.head) };
    view.dispatch({ changes: changeBetween(text, newText), selection, annotations: Transaction.remote.of(true) });
  }

  function highlight(anchors, currentId, shownRange) {
    const nameOf = ({ id }) => (id === currentId ? "anchor current" : "anchor");
    const ranges = anchors.map((anchor) => ({ ...anchor, name: nameOf(anchor) }));
    if (shownRange) ranges.push({ ...shownRange, name: "shown-range" });
    const decorations = ranges.flatMap(({ id, name, start, end }) => {
      const [from, to] = [offsets.toUnits(start), offsets.toUnits(end)];
      const attributes = id === undefined ? {} : { "data-anchor": id };
      return from < to ? Decoration.mark({ id, class: name, attributes }).range(from, to) : [];
    });
    view.dispatch({ effects: setMarks.of(Decoration.set(decorations, true)) });
  }

  function topOf(offset) {
    const position = offsets.toUnits(offset);
    const isDrawn = view.viewport.from <= position && position <= view.viewport.to;
    return (isDrawn && view.coordsAtPos(position)?.top) || view.documentTop + view.lineBlockAt(position).top;
  }

  function selection() {
    const { from, to, empty } = view.state.selection.main;
    if (empty) return null;
    // An end that is far outside the window is not drawn, and has no place.
    const box = view.contentDOM.getBoundingClientRect();
    const [first, last] = [view.coordsAtPos(from) ?? box, view.coordsAtPos(to, -1) ?? box];
    const [left, right] = first.bottom > last.top && first !== box ? [first.left, last.right] : [box.left, box.right];
    const rect = new DOMRect(left, first.top, right - left, last.bottom - first.top);
    return { start: offsets.toPoints(from), end: offsets.toPoints(to), rect };
  }

  return {
    element,
    setText,
    markedAnchors,
    highlight,
    selection,
    topOf,
    text: () => text,
    anchorAt: (event) => Number(event.composedPath()[0].closest?.("[data-anchor]")?.dataset.anchor) || undefined,
    offsetAt: (top) => {
      const { left } = view.contentDOM.getBoundingClientRect();
      return offsets.toPoints(view.posAtCoords({ x: left + 1, y: top + view.defaultLineHeight }, false));
    },
    scrollTo: (offset, distance) => {
      const options = { y: "start", yMargin: Math.max(distance, 0) };
      view.dispatch({ effects: EditorView.scrollIntoView(offsets.toUnits(offset), options) });
    },
    focusAt: (offset) => {
      view.dispatch({ selection: { anchor: offsets.toUnits(offset) } });
      view.focus();
    },
  };
}
