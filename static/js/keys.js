// Keyboard shortcuts.
import { $, $$, urlParam } from "./dom.js";
import { closeFindBar, findBarIsOpen, openFindBar, stepToMatch } from "./find.js";
import { hideInspector, inspectorIsDrawer, inspectorIsOpen } from "./inspector.js";
import { fetchJson } from "./requests.js";
import { moveToRow, openCurrentRow } from "./row-keys.js";
import { clearSelection, copyLink, goToEvent } from "./selection.js";
import { panes, partUrl, viewUrl } from "./session.js";
import { moveTimelineByKey } from "./timeline.js";

const IME_KEY_CODE = 229; // the code of every key that an input method, such as pinyin, is handling

/** Undo the first of these that is there: a menu, the drawer, a search, the selection, a range. Or else go home. */
function goBack() {
  const { homeUrl } = document.body.dataset;
  const drawerCoversView = panes && inspectorIsDrawer() && inspectorIsOpen();
  if ($(".menu[open]")) $(".menu[open]").open = false;
  else if (drawerCoversView) hideInspector();
  else if (findBarIsOpen()) closeFindBar();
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
  y: copyLink,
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
  F: openFindBar,
  n: () => stepToMatch(1),
  N: () => stepToMatch(-1),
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

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.keyCode === IME_KEY_CODE) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
