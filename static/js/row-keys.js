// Moves from row to row with the keyboard.
import { $, $$ } from "./dom.js";
import { showInspector } from "./inspector.js";
import { earlierLink, laterLink, loadRows } from "./paging.js";
import { offsetOf, readingLine } from "./scrolling.js";
import { selectEvent, selectLine } from "./selection.js";

// One event can have several rows, so the selected event does not tell which row the keys reached last.
let lastRow = null;

/** Return the row after (1) or before (-1) the current one. If there is no current row, return the first in view. */
function nextRow(direction) {
  const rows = $$("main [data-row]").filter((row) => row.checkVisibility());
  const isCurrent = (row) => rows.includes(row) && row.matches(".cursor, .selected, .chosen > *");
  const current = [lastRow, ...rows].find(isCurrent);
  if (current) return rows[rows.indexOf(current) + direction];
  const top = readingLine();
  return rows.find((row) => offsetOf(row) >= top - 1);
}

function makeCurrent(row) {
  $(".cursor")?.classList.remove("cursor");
  lastRow = row;
  document.activeElement.blur();
  if (row.dataset.e) {
    selectEvent(row.dataset.e, { replace: true });
    showInspector({ mayCoverView: false });
  } else if (row.parentElement.dataset.line) {
    selectLine(row.parentElement);
  } else {
    row.classList.add("cursor");
  }
  row.scrollIntoView({ block: "nearest" });
}

/** Move to the next row (1) or the previous one (-1). At the edge of the loaded rows, load more first. */
export async function moveToRow(direction) {
  const row = nextRow(direction);
  if (row) return makeCurrent(row);
  const link = direction > 0 ? laterLink() : earlierLink();
  if (!link) return;
  await loadRows(link);
  await moveToRow(direction);
}

/** Unfold the current row, follow its link, or show it in the inspector. */
export function openCurrentRow() {
  const row = $(".cursor") ?? $("main .chosen > [data-row]") ?? $("main [data-row].selected");
  if (!row) return;
  if (row.matches("summary")) row.click();
  else if (row.matches("a, tr")) location.assign((row.closest("a") ?? $("a", row)).href);
  else showInspector();
}

// Enter clicks the current row, and that click must not take the cursor away from it.
document.addEventListener("click", (click) => {
  if (!click.target.closest(".cursor")) $(".cursor")?.classList.remove("cursor");
});
