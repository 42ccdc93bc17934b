// Brings the reader back to the same place after a reload, after Back, and on returning to a view by its tab.
// Browsers do this only for a page that scrolls as a whole, and they do not know which rows were loaded.
import { $, $$, currentUrl, on, shownUrl } from "./dom.js";
import { loadFold } from "./folds.js";
import { laterLink, loadRows, replaceView } from "./paging.js";
import { anchorElement, isScrolledToEnd, offsetOf, scroller, scrollToOffset } from "./scrolling.js";

const MAX_PLACES = 40;
const MAX_EXTRA_WINDOWS = 3;
let isRestoring = false;

const savedPlaces = () => new Map(JSON.parse(sessionStorage.getItem("places") ?? "[]"));
const folds = () => $$("details[id]:not(.menu)", scroller);

function describePlace() {
  const anchor = scroller.scrollTop ? anchorElement() : null;
  const firstWindow = $(".window", scroller);
  return {
    anchorId: anchor?.id,
    offset: anchor && offsetOf(anchor),
    scrollTop: scroller.scrollTop,
    windowStart: (anchor?.closest(".window") ?? firstWindow)?.dataset.first,
    isAtEnd: Boolean(firstWindow) && isScrolledToEnd() && !laterLink(),
    openFolds: folds().filter((fold) => fold.open).map((fold) => fold.id),
    closedFolds: folds().filter((fold) => !fold.open && "toggled" in fold.dataset).map((fold) => fold.id),
  };
}

function savePlace(url = currentUrl()) {
  if (isRestoring) return;
  const places = savedPlaces();
  places.delete(url); // so that it counts as the newest
  places.set(url, describePlace());
  sessionStorage.setItem("places", JSON.stringify([...places].slice(-MAX_PLACES)));
}

function restoreFolds({ openFolds, closedFolds }) {
  for (const fold of folds()) {
    if (openFolds.includes(fold.id)) fold.open = true;
    if (closedFolds.includes(fold.id)) fold.open = false;
  }
  return Promise.all(folds().map(loadFold));
}

/** Scroll to the place, and return whether the rows that are loaded were enough to reach it. */
function scrollToPlace({ anchorId, offset, scrollTop }) {
  const anchor = anchorId && document.getElementById(anchorId);
  if (!anchor) {
    scroller.scrollTop = scrollTop;
    return !anchorId;
  }
  scrollToOffset(anchor, offset);
  return Math.abs(offsetOf(anchor) - offset) < 1;
}

async function restorePlace(place) {
  const shownStart = $(".window", scroller)?.dataset.first;
  // A running session opens at its end, and a reader who was following it goes on doing so.
  if (place.isAtEnd && scroller.scrollTop && isScrolledToEnd() && !laterLink()) return;
  const isOnPage = place.anchorId ? document.getElementById(place.anchorId) : place.windowStart === shownStart;
  if (place.windowStart && !isOnPage) await replaceView(currentUrl({ at: place.windowStart, until: null, tail: null }));
  for (let extraWindows = 0; extraWindows <= MAX_EXTRA_WINDOWS; extraWindows++) {
    await restoreFolds(place);
    if (scrollToPlace(place) || !laterLink()) return;
    await loadRows(laterLink());
  }
}

function isReturning() {
  const cameByTab = sessionStorage.getItem("tab") === location.pathname;
  sessionStorage.removeItem("tab");
  return cameByTab || ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
}

// The URL holds the page's whole state, so Back and Forward only need to load it.
addEventListener("popstate", () => {
  if (shownUrl() === currentUrl()) return; // only the part after # has changed
  if (scroller) savePlace(shownUrl());
  isRestoring = true; // the page on the screen no longer belongs to the address
  location.reload();
});

if (scroller) {
  addEventListener("pagehide", () => savePlace());
  document.addEventListener("dshviz:leaving", () => savePlace());
  on("toggle", "details", (fold) => (fold.dataset.toggled = ""), { capture: true });
  on("click", "[data-tab]:not([aria-current])", (tab) => sessionStorage.setItem("tab", tab.pathname));

  const place = isReturning() && savedPlaces().get(currentUrl());
  if (place) {
    isRestoring = true;
    restorePlace(place).finally(() => (isRestoring = false));
  }
}
