// Finds the Markdown source of rendered text. Each piece of it has `data-at`; see preview.py.
import { binarySearch, pointCount } from "./offsets.js";

export const startOf = (piece) => Number(piece.closest("[data-start]").dataset.start) + Number(piece.dataset.at);
export const endOf = (piece) => startOf(piece) + Number(piece.dataset.length ?? pointCount(piece.textContent));

/** Return the range of the source that a DOM range covers in one piece, or null if it covers only white space. */
function coveredPart(piece, range) {
  const part = new Range();
  part.selectNodeContents(piece);
  if (piece.contains(range.endContainer)) part.setEnd(range.endContainer, range.endOffset);
  const upToEnd = part.toString();
  if (piece.contains(range.startContainer)) part.setStart(range.startContainer, range.startOffset);
  const text = part.toString();
  if (!text.trim()) return null;
  if (piece.dataset.length) return { start: startOf(piece), end: endOf(piece) };
  const end = startOf(piece) + pointCount(upToEnd);
  return { start: end - pointCount(text), end };
}

/** Return the range of the source that is selected within these pieces, or null. */
export function selectedRange(pieces) {
  if (getSelection().isCollapsed) return null;
  const range = getSelection().getRangeAt(0);
  const firstPiece = (test) => binarySearch(pieces.length, (index) => test(pieces[index]));
  const first = firstPiece((piece) => range.comparePoint(piece, piece.childNodes.length) >= 0);
  const covered = pieces.slice(first, firstPiece((piece) => range.comparePoint(piece, 0) > 0));
  const hasText = (piece) => coveredPart(piece, range);
  if (!covered.some(hasText)) return null;
  const { start } = coveredPart(covered.find(hasText), range);
  const { end } = coveredPart(covered.findLast(hasText), range);
  return { start, end };
}
