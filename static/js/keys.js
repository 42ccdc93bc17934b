// Keyboard shortcuts.
import { copyText } from "./copy.js";
import { $, $$, urlParam } from "./dom.js";
import { hideInspector, inspectorIsDrawer, inspectorIsOpen, showInspector } from "./inspector.js";
import { fetchJson } from "./requests.js";
import { clearSelection, goToEvent, selectEvent, selectLine } from "./selection.js";
import { panes, partUrl, viewUrl } from "./session.js";
import { moveTimelineByKey } from "./timeline.js";

const IME_KEY_CODE = 229; // the code of every key that an input method, such as pinyin, is handling
// One event can have several rows, so the selected event does not tell which row the keys reached last.
let lastRow = null;

/** Move to the next row (1) or the previous one (-1). If there is no current row, go to the first one in view. */
function moveToRow(direction) {
  const rows = $$("main [data-row]").filter((row) => row.checkVisibility());
  const isCurrent = (row) => rows.includes(row) && row.matches(".cursor, .selected, .chosen > *");
  const current = [lastRow, ...rows].find(isCurrent);
  const viewTop = ($("#view") ?? $("main")).getBoundingClientRect().top;
  const isInView = (row) => row.getBoundingClientRect().top >= viewTop;
  const row = current ? rows[rows.indexOf(current) + direction] : rows.find(isInView);
  if (!row) return;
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

/** Unfold the current row, follow its link, or show it in the inspector. */
function openCurrentRow() {
  const row = $(".cursor") ?? $("main .chosen > [data-row]") ?? $("main [data-row].selected");
  if (!row) return;
  if (row.matches("summary")) row.click();
  else if (row.matches("a, tr")) location.assign((row.closest("a") ?? $("a", row)).href);
  else showInspector();
}

/** Undo the first of these that is there: an open menu, the drawer, the selection, a time range. Or else go home. */
function goBack() {
  const { homeUrl } = document.body.dataset;
  const drawerCoversView = panes && inspectorIsDrawer() && inspectorIsOpen();
  if ($(".menu[open]")) $(".menu[open]").open = false;
  else if (drawerCoversView) hideInspector();
  else if (panes && (urlParam("e") || $(".chosen"))) clearSelection();
  else if ($("[data-clear-range]")) $("[data-clear-range]").click();
  else if (location.pathname !== homeUrl) location.assign(homeUrl);
}

/** Go to the next "turn" or "problem". The server finds it, because it may not be on the page yet. */
async function jumpTo(target, { backwards = false } = {}) {
  const { event } = await fetchJson(partUrl("jump", { target, back: backwards ? 1 : null }));
  if (event) goToEvent(event);
}

/** Open the next session (1) or the previous one (-1) in the sidebar. */
function openNearbySession(direction) {
  const links = $$("#sidebar a:not(.all)");
  links[links.findIndex((link) => link.ariaCurrent) + direction]?.click();
}

function focusSearch() {
  ($("#content [name=q].grow") ?? $(".searchbox input")).select();
}

/** Focus the field of the Raw view that goes to a sequence number. */
function focusSeqField() {
  if ($("#go-seq")) $("#go-seq").select();
  else location.assign(`${viewUrl("raw")}#go-seq`);
}

const GLOBAL_KEYS = {
  "/": focusSearch,
  "?": () => $("#keys").togglePopover(),
  j: () => moveToRow(1),
  k: () => moveToRow(-1),
  y: () => copyText(location.href),
  Enter: openCurrentRow,
  Escape: goBack,
};
const SESSION_KEYS = {
  J: () => jumpTo("turn"),
  K: () => jumpTo("turn", { backwards: true }),
  e: () => jumpTo("problem"),
  E: () => jumpTo("problem", { backwards: true }),
  "[": () => openNearbySession(-1),
  "]": () => openNearbySession(1),
  r: () => location.assign(viewUrl("raw")),
  g: focusSeqField,
};
for (const key of "wasdf") SESSION_KEYS[key] = () => moveTimelineByKey(key);
for (const [index, key] of [..."1234567890"].entries()) SESSION_KEYS[key] = () => $$("[data-tab]")[index]?.click();

/** Return the function for a key press, or nothing if the browser should handle the key. */
function actionFor({ key, target, ctrlKey, metaKey, altKey }) {
  if (altKey) return null;
  if (ctrlKey || metaKey) return key === "k" ? focusSearch : null;
  if (key === "Enter" && target.matches("a, button, summary")) return null;
  if (key === "Escape" && $(":popover-open")) return null;
  const isTyping = target.matches("input:not([type=checkbox]), select, textarea");
  if (isTyping) return key === "Escape" ? () => target.blur() : null;
  return GLOBAL_KEYS[key] ?? (panes && SESSION_KEYS[key]);
}

document.addEventListener("click", () => $(".cursor:not(summary)")?.classList.remove("cursor"));
document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.keyCode === IME_KEY_CODE) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
