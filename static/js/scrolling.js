// The pane that scrolls, and how to keep the reader's place in it while its content changes.
import { $, $$ } from "./dom.js";

const NEAR_END_PIXELS = 60;
const SCROLL_KEYS = ["PageDown", "PageUp", "Home", "End", "ArrowDown", "ArrowUp", " "];

/** The page itself never scrolls. A session's view does, or on other pages the content. */
export const scroller = $("#view") ?? $("#content");

export const pixelsBelow = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
export const isScrolledToEnd = () => pixelsBelow() < NEAR_END_PIXELS;
export const scrollToEnd = () => (scroller.scrollTop = scroller.scrollHeight);

/** Return how many pixels the element's top is below the top of the pane. */
export const offsetOf = (element) => element.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
export const scrollToOffset = (element, offset) => (scroller.scrollTop += offsetOf(element) - offset);

export function isInView(element) {
  const offset = offsetOf(element);
  return element.checkVisibility() && offset < scroller.clientHeight && offset + element.offsetHeight > 0;
}

/** Return the offset at which the content comes out from under the toolbar. */
export const readingLine = () => $(".toolbar.sticky", scroller)?.offsetHeight ?? 0;

/** Return the element with an id that the reader is at: the last one that starts above the first rows in view. */
export function anchorElement() {
  const top = readingLine();
  const scrollsWithContent = (element) => !element.closest(".sticky, .menu, thead, svg") && element.checkVisibility();
  const candidates = $$("[id]", scroller).filter(scrollsWithContent);
  return candidates.findLast((element) => offsetOf(element) <= top) ?? candidates[0];
}

/** Make a change to the page, and scroll so that the anchor stays where it is on the screen. */
export function keepInPlace(change, anchor = anchorElement()) {
  const offset = anchor && offsetOf(anchor);
  change();
  if (anchor?.isConnected && anchor.checkVisibility()) scrollToOffset(anchor, offset);
}

// A browser scrolls only the pane that has the focus, so a scroll key first gives the focus to this one.
document.addEventListener("keydown", ({ key, target }) => {
  if (!SCROLL_KEYS.includes(key)) return;
  const isOnFrame = key !== " " && target.matches(":is(.topbar, .head) :is(a, button)");
  if (target === document.body || isOnFrame) scroller?.focus({ preventScroll: true });
});
