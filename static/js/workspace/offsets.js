// Places in a text. The server counts code points, and JavaScript counts UTF-16 units, of which an emoji has two.

const SURROGATE_PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;
// A long snippet is seldom repeated, and a short one is seldom edited.
const SNIPPET_LENGTHS = [512, 48];

/** Return the first number below `count` that passes the test, or `count`. All numbers after it must pass too. */
export function binarySearch(count, test) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Return the functions that convert offsets in a text between code points and UTF-16 units. */
export function offsetsOf(text) {
  const pairs = Array.from(text.matchAll(SURROGATE_PAIR), (match) => match.index);
  return {
    toPoints: (units) => units - binarySearch(pairs.length, (index) => pairs[index] >= units),
    toUnits: (points) => {
      const units = points + binarySearch(pairs.length, (index) => pairs[index] - index >= points);
      return Math.min(units, text.length);
    },
  };
}

export const pointCount = (text) => offsetsOf(text).toPoints(text.length);

/** Return the one change that turns a text into another, in UTF-16 units. */
export function changeBetween(oldText, newText) {
  const shorter = Math.min(oldText.length, newText.length);
  let [from, tail] = [0, 0];
  while (from < shorter && oldText[from] === newText[from]) from++;
  while (tail < shorter - from && oldText.at(-1 - tail) === newText.at(-1 - tail)) tail++;
  return { from, to: oldText.length - tail, insert: newText.slice(from, newText.length - tail) };
}

/** Return about where an offset is after an edit, in UTF-16 units. This is for the reading place, not for anchors. */
export function followOffset(oldText, newText, offset) {
  const { from, to, insert } = changeBetween(oldText, newText);
  if (offset >= to) return offset + newText.length - oldText.length;
  if (offset <= from) return offset;
  for (const length of SNIPPET_LENGTHS) {
    const snippet = oldText.slice(offset, offset + length);
    const found = [newText.indexOf(snippet, offset), newText.lastIndexOf(snippet, offset)].filter((at) => at >= 0);
    found.sort((first, second) => Math.abs(first - offset) - Math.abs(second - offset));
    if (found.length) return found[0];
  }
  return Math.min(offset, from + insert.length);
}
