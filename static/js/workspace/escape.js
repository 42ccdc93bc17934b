// Esc closes one layer at a time.
import { $, $$ } from "../dom.js";
import { goTo } from "./updates.js";

/** Return the function that closes the topmost layer, or nothing if the document pane has one of its own. */
function topLayer(target) {
  const popover = $$(":popover-open").at(-1);
  if ($("dialog[open]") || target.closest("#document-editor")) return null;
  if ($("#selection-tools:not([hidden])")) return () => document.dispatchEvent(new Event("workspace:unselect"));
  if ($(".menu[open]")) return () => ($(".menu[open]").open = false);
  if (popover) return () => popover.hidePopover();
  if ($("#workspace-error:not([hidden])")) return () => $("[data-action=close-error]").click();
  if (target.matches("input, select, textarea")) return () => target.blur();
  return $("#work") && (() => goTo($("[data-returns-to=discussion]")?.href ?? $("#work").dataset.escapeUrl));
}

// This listens before the keys of the rest of the site, where Esc leads to the list of sessions.
addEventListener("keydown", (event) => {
  const close = event.key === "Escape" && !event.isComposing && topLayer(event.target);
  if (!close) return;
  event.preventDefault();
  event.stopPropagation();
  close();
}, { capture: true });
