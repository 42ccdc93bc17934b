// Moving between the work views: each keeps its place, and Esc closes one layer at a time.
import { $, $$, on, onNewContent } from "../dom.js";
import { goTo } from "./updates.js";

const restored = new WeakSet();
const addressKey = (page) => `dshviz:last-${page}:${$("#work-views").dataset.document}`;
const scrollKey = (scroller) => `dshviz:scroll:${scroller.id || $("#work").dataset.place}`;

/** Point the links to the other pages at where the user last was in them. */
function linkToLastPlaces() {
  sessionStorage.setItem(addressKey($("#work").dataset.page), location.href);
  for (const link of $$("[data-returns-to]")) {
    const address = sessionStorage.getItem(addressKey(link.dataset.returnsTo));
    if (!address) continue;
    const url = new URL(address);
    if (link.dataset.view) url.searchParams.set("view", link.dataset.view);
    else if (link.dataset.view === "") url.searchParams.delete("view");
    link.href = url;
  }
}

function restoreReadingPlaces() {
  for (const scroller of $$("#work :is(.work-scroller, .column)").filter((element) => !restored.has(element))) {
    restored.add(scroller);
    scroller.scrollTop = sessionStorage.getItem(scrollKey(scroller));
  }
}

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

if ($("#work")) {
  on("scroll", "#work :is(.work-scroller, .column)", (scroller, event) => {
    if (event.target === scroller) sessionStorage.setItem(scrollKey(scroller), scroller.scrollTop);
  }, { capture: true });
  onNewContent(() => {
    linkToLastPlaces();
    restoreReadingPlaces();
  });
}
