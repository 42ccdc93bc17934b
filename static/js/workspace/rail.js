// Keeps each card in the rail level with its text. The cards stay in the normal flow, so they cannot overlap.
import { $, $$ } from "../dom.js";
import { anchorPlaces, scroller } from "./document-pane.js";
import { isNarrow, openDrawer } from "./side-panes.js";

const MIN_GAP = 8;
// A card's first line is a little below its top edge.
const CARD_PADDING = 8;

const rail = $("#rail");
const resizes = new ResizeObserver(requestLayout);
const changes = new MutationObserver(requestLayout);
let observedCards = new Set();
let isLayoutRequested = false;
// Where this module last scrolled each side to, which tells those scrolls from the user's.
let syncedRailTop = 0;
let syncedDocumentTop = null;

function requestLayout() {
  if (isLayoutRequested) return;
  isLayoutRequested = true;
  requestAnimationFrame(() => {
    isLayoutRequested = false;
    layOut();
  });
}

function observeSizes(cards) {
  const current = new Set(cards);
  for (const card of observedCards) if (!current.has(card)) resizes.unobserve(card);
  for (const card of current) if (!observedCards.has(card)) resizes.observe(card);
  observedCards = current;
}

/** Put the cards in the order of their text. Those of lost anchors have no place, and come first. */
function orderedCards() {
  const places = anchorPlaces();
  const cards = $$("[data-anchor-id]", rail).map((card) => ({ card, ...places.get(Number(card.dataset.anchorId)) }));
  cards.sort((first, second) => (first.start ?? -1) - (second.start ?? -1));
  for (const [index, { card, isCurrent = false }] of cards.entries()) {
    card.classList.toggle("current", isCurrent);
    Object.assign(card.style, { order: index + 1, marginTop: `${MIN_GAP}px`, marginBottom: 0 });
  }
  return cards;
}

function layOut() {
  const scrolledTo = rail.scrollTop;
  rail.style.setProperty("--scroll-height", `${scroller.scrollHeight - scroller.clientHeight + rail.clientHeight}px`);
  const cards = orderedCards();
  observeSizes(cards.map(({ card }) => card));
  if (!isNarrow.matches) {
    // All places are read before any is changed, so that the browser lays the page out only once.
    const stackedTops = cards.map(({ card }) => card.getBoundingClientRect().top + rail.scrollTop);
    let shift = 0;
    for (const [index, { card, top }] of cards.entries()) {
      if (top === undefined) continue;
      const extra = Math.max(top + scroller.scrollTop - CARD_PADDING - stackedTops[index] - shift, 0);
      card.style.marginTop = `${MIN_GAP + extra}px`;
      shift += extra;
    }
    // The user may have scrolled the rail past the document's end, to reach the last cards.
    const isAtEnd = scroller.scrollTop >= scroller.scrollHeight - scroller.clientHeight - 1;
    scrollRail(isAtEnd ? Math.max(scrolledTo, scroller.scrollTop) : scroller.scrollTop);
  }
  changes.takeRecords();
}

function scrollRail(top) {
  rail.scrollTop = top;
  syncedRailTop = rail.scrollTop;
}

scroller.addEventListener("scroll", () => {
  if (!isNarrow.matches && scroller.scrollTop !== syncedDocumentTop) scrollRail(scroller.scrollTop);
  syncedDocumentTop = null;
});
rail.addEventListener("scroll", () => {
  if (isNarrow.matches || rail.scrollTop === syncedRailTop) return;
  scroller.scrollTop = syncedRailTop = rail.scrollTop;
  syncedDocumentTop = scroller.scrollTop;
});
document.addEventListener("workspace:layout", requestLayout);
document.addEventListener("workspace:anchor-click", ({ detail: { id, mode } }) => {
  // In the editor, a click is meant to place the cursor.
  if (!isNarrow.matches || mode === "edit") return;
  openDrawer("rail");
  $(`[data-anchor-id="${id}"]`, rail)?.scrollIntoView({ block: "nearest" });
});
changes.observe(rail, { subtree: true, childList: true, attributeFilter: ["style", "hidden", "data-anchor-id"] });
for (const element of [rail, scroller, ...scroller.children]) resizes.observe(element);
