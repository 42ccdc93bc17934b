// The rendered document. It turns places on the screen into offsets in the source and back; see preview.py.
import { $, $$, announceNewContent, parseHtml } from "../dom.js";
import { binarySearch, offsetsOf } from "./offsets.js";
import { endOf, selectedRange, startOf } from "./source-ranges.js";

const element = $("#document-preview");
// Each block's HTML as the server sent it, before diagrams and copy buttons were added.
const sentHtml = new WeakMap();
let pieces = [];
let anchorRanges = [];

const firstPiece = (test) => binarySearch(pieces.length, (index) => test(pieces[index]));

function takeBlocks() {
  for (const block of element.children) {
    if (sentHtml.has(block)) continue;
    // The first blocks may have their copy buttons already.
    for (const button of $$("pre > .copy", block)) button.remove();
    sentHtml.set(block, block.innerHTML);
  }
  pieces = $$("[data-at]", element);
  announceNewContent(element);
}

/** Show new HTML. Blocks that have not changed stay, with their diagrams and the user's selection. */
function showHtml(html) {
  const unused = Map.groupBy(element.children, (block) => sentHtml.get(block));
  const blocks = [...parseHtml(html).children].map((fresh) => {
    const block = unused.get(fresh.innerHTML)?.shift() ?? fresh;
    Object.assign(block.dataset, fresh.dataset);
    return block;
  });
  for (const block of [...unused.values()].flat()) block.remove();
  let next = element.firstElementChild;
  for (const block of blocks) {
    if (block === next) next = next.nextElementSibling;
    else element.insertBefore(block, next);
  }
  takeBlocks();
}

/** Return the node and the offset in it for a source offset, or the nearer end of the piece if it is outside. */
function domPoint(piece, offset) {
  if (offset <= startOf(piece)) return [piece, 0];
  if (piece.dataset.length) return [piece, piece.childNodes.length];
  let units = offsetsOf(piece.textContent).toUnits(offset - startOf(piece));
  const walker = document.createTreeWalker(piece, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (units <= walker.currentNode.length) return [walker.currentNode, units];
    units -= walker.currentNode.length;
  }
  return [piece, 0];
}

/** Return the DOM range that shows a range of the source, or null if none of it is shown. */
function domRange({ start, end }) {
  const first = firstPiece((piece) => endOf(piece) > start);
  const last = firstPiece((piece) => startOf(piece) >= end) - 1;
  if (first > last || start >= end) return null;
  const range = new Range();
  range.setStart(...domPoint(pieces[first], start));
  range.setEnd(...domPoint(pieces[last], end));
  return range;
}

function selection() {
  const range = element.contains(getSelection().anchorNode) && selectedRange(pieces);
  return range ? { ...range, rect: domRange(range).getBoundingClientRect() } : null;
}

/** Return the parts that two or more ranges share. */
function overlaps(ranges) {
  let reached = 0;
  return ranges.toSorted((first, second) => first.start - second.start).map(({ start, end }) => {
    const shared = { start, end: Math.min(end, reached) };
    reached = Math.max(reached, end);
    return shared;
  });
}

/** Paint ranges without changing the DOM, so that they can overlap and the selection stays. */
function highlight(anchors, currentId, shownRange) {
  anchorRanges = anchors.map((anchor) => ({ ...anchor, range: domRange(anchor) })).filter(({ range }) => range);
  const rangesByName = {
    anchor: anchorRanges.map(({ range }) => range),
    "anchor-overlap": overlaps(anchors).map(domRange),
    "anchor-current": anchorRanges.filter(({ id }) => id === currentId).map(({ range }) => range),
    "shown-range": [shownRange && domRange(shownRange)],
  };
  for (const [name, ranges] of Object.entries(rangesByName)) {
    CSS.highlights?.set(name, new Highlight(...ranges.filter(Boolean)));
  }
}

/** Return the id of the shortest anchor under the pointer. */
function anchorAt({ target, clientX, clientY }) {
  const piece = target.closest("[data-at]");
  if (!piece) return undefined;
  const isUnder = (box) => box.left <= clientX && clientX <= box.right && box.top <= clientY && clientY <= box.bottom;
  const near = anchorRanges.filter(({ start, end }) => start < endOf(piece) && end > startOf(piece));
  near.sort((first, second) => first.end - first.start - (second.end - second.start));
  return near.find(({ range }) => [...range.getClientRects()].some(isUnder))?.id;
}

/** Return how far from the top of the window the text at an offset is. */
function topOf(offset) {
  const piece = pieces[firstPiece((piece) => endOf(piece) > offset)];
  if (!piece) return (element.lastElementChild ?? element).getBoundingClientRect().bottom;
  const start = Math.max(offset, startOf(piece));
  const rects = [...(domRange({ start, end: start + 1 })?.getClientRects() ?? [])];
  // The source of a drawn diagram is hidden, so it has no place of its own.
  const shown = piece.checkVisibility() ? piece : piece.closest("[data-start]");
  return (rects.at(-1) ?? shown.getBoundingClientRect()).top;
}

/** Return the offset of the first text that is shown below a height in the window. */
function offsetAt(top) {
  const offset = binarySearch(pieces.length ? endOf(pieces.at(-1)) : 0, (offset) => topOf(offset) >= top);
  const piece = pieces[firstPiece((piece) => endOf(piece) > offset)];
  return piece ? Math.max(offset, startOf(piece)) : offset;
}

element.addEventListener("pointermove", (event) => {
  element.classList.toggle("over-anchor", anchorAt(event) !== undefined);
});
takeBlocks();

export const preview = {
  element,
  showHtml,
  selection,
  highlight,
  anchorAt,
  topOf,
  offsetAt,
  scrollTo: (offset, distance) => {
    const scroller = element.parentElement;
    scroller.scrollTop += topOf(offset) - scroller.getBoundingClientRect().top - distance;
  },
};
