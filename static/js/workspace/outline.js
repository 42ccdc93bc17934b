// The list of a document's sections.
import { $ } from "../dom.js";
import { binarySearch, offsetsOf } from "./offsets.js";

const element = $("#document-outline");
let sections = [];

function show(text, newSections, readingOffset) {
  sections = newSections;
  const { toUnits } = offsetsOf(text);
  const lineEnds = Array.from(text.matchAll(/\n/g), (match) => match.index);
  const lineOf = (offset) => 1 + binarySearch(lineEnds.length, (index) => lineEnds[index] >= toUnits(offset));
  const topLevel = sections.reduce((lowest, { level }) => Math.min(lowest, level), 6);
  const rows = new DocumentFragment();
  for (const { level, title, start, end } of sections) {
    const row = document.createElement("button");
    row.innerHTML = '<span class="what"></span><span class="count"></span>';
    row.firstChild.textContent = title;
    const { lines } = element.dataset;
    row.lastChild.textContent = lines.replace("{first}", lineOf(start)).replace("{last}", lineOf(end - 1));
    row.dataset.sectionStart = start;
    row.classList.toggle("top", level === topLevel);
    row.style.setProperty("--depth", level - topLevel);
    rows.append(row);
  }
  element.replaceChildren(rows);
  rowAt(readingOffset)?.setAttribute("aria-current", "true");
}

/** Return the row of the innermost section that holds an offset. */
function rowAt(offset) {
  return element.children[Math.max(binarySearch(sections.length, (index) => sections[index].start > offset) - 1, 0)];
}

export const outline = {
  element,
  show,
  topOf: (offset) => (rowAt(offset) ?? element).getBoundingClientRect().top,
  scrollTo: (offset) => rowAt(offset)?.scrollIntoView({ block: "center" }),
};
