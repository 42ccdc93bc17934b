// Each work view keeps its address and its reading place while the user is in another.
import { $, $$, on, onNewContent } from "../dom.js";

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

if ($("#work")) {
  on("scroll", "#work :is(.work-scroller, .column)", (scroller, event) => {
    if (event.target === scroller) sessionStorage.setItem(scrollKey(scroller), scroller.scrollTop);
  }, { capture: true });
  onNewContent(() => {
    linkToLastPlaces();
    restoreReadingPlaces();
  });
}
