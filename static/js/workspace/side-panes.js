// Shows and hides the file tree and the rail. In a narrow window they are drawers, of which one is open at a time.
import { $, on } from "../dom.js";
import { savePreference } from "../preferences.js";

const workspace = $("#workspace");
export const isNarrow = matchMedia("(max-width: 1100px)");

/** Open the drawer "tree" or "rail", or close the open one with "". */
export function openDrawer(name) {
  workspace.dataset.drawer = name;
}

on("click", "[data-toggle-pane]", ({ dataset: { togglePane } }) => {
  if (isNarrow.matches) openDrawer(workspace.dataset.drawer === togglePane ? "" : togglePane);
  else savePreference("tree", workspace.classList.toggle("no-tree") ? "closed" : "open");
});
on("pointerdown", "#document-scroller", () => openDrawer(""));
document.addEventListener("keydown", (event) => event.key === "Escape" && openDrawer(""));
