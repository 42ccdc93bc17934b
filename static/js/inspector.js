// The right pane, which shows the selected event. It is open only while the user has selected one.
import { $, announceNewContent, clamp, morph, on } from "./dom.js";
import { fetchFragment } from "./requests.js";
import { isInView, keepInPlace } from "./scrolling.js";
import { panes, partUrl } from "./session.js";

const MIN_WIDTH = 280;
const MAX_WIDTH = 1200;
const inspector = $("#inspector");
let latestRequest = 0;

/** In a narrow window, the inspector opens on top of the view and not beside it. */
export const inspectorIsDrawer = () => matchMedia("(max-width: 1100px)").matches;
export const inspectorIsOpen = () => inspector.checkVisibility();

/** Return the facts that the server gave about the event in the inspector. */
export const inspectedEvent = () => $("[data-event-name]", inspector)?.dataset ?? {};

/** The view's width changes with the inspector, so its text wraps anew. The selected row must not move then. */
function resizeView(change) {
  const row = $("#view :is(.selected, .chosen):not(svg *)");
  keepInPlace(change, row && isInView(row) ? row : undefined);
}

/** Open the inspector. With `mayCoverView` false, it opens only if there is room beside the view. */
export function showInspector({ mayCoverView = true } = {}) {
  resizeView(() => panes.classList.add("inspecting", ...(mayCoverView ? ["drawer-open"] : [])));
}

export function hideInspector() {
  resizeView(() => panes.classList.remove("inspecting", "drawer-open"));
}

/** Fetch the inspector's content. Return null if the user has asked for another one in the meantime. */
async function fetchInspector(changes, options) {
  const request = ++latestRequest;
  const fresh = await fetchFragment(partUrl("inspector", changes), options);
  return request === latestRequest ? fresh : null;
}

/** Show the event that the URL names. Return false if a later request has replaced this one. */
export async function loadInspector(changes = {}) {
  const fresh = await fetchInspector(changes);
  if (!fresh) return false;
  inspector.replaceChildren(fresh);
  inspector.scrollTop = 0;
  announceNewContent(inspector);
  return true;
}

export function emptyInspector() {
  latestRequest++; // an answer that is still on its way must not fill it again
  inspector.replaceChildren();
}

/** Bring the shown event up to date, and keep its tab, its folds and its scroll position. */
export async function refreshInspector() {
  const { eventName, panel } = inspectedEvent();
  if (!eventName) return;
  const fresh = await fetchFragment(partUrl("inspector", { e: eventName, panel }), { quiet: true });
  const shown = inspectedEvent();
  if (shown.eventName === eventName && shown.panel === panel) morph($(".inspected", inspector), $(".inspected", fresh));
}

on("click", "#inspector button[data-panel]", async ({ dataset: { panel } }) => {
  const isShown = await loadInspector({ e: inspectedEvent().eventName, panel });
  if (isShown) $("button[aria-current]", inspector).focus();
});

function resizeInspector(pixels) {
  const width = Math.round(clamp(pixels, MIN_WIDTH, MAX_WIDTH));
  panes.style.setProperty("--inspector", `${width}px`);
  $(".inspector .resizer").setAttribute("aria-valuenow", width);
  localStorage.setItem("inspector", width);
}

if (panes && localStorage.getItem("inspector")) resizeInspector(Number(localStorage.getItem("inspector")));
on("pointerdown", ".inspector .resizer", (handle, event) => {
  event.preventDefault();
  handle.setPointerCapture(event.pointerId);
});
on("pointermove", ".inspector .resizer", (handle, event) => {
  if (handle.hasPointerCapture(event.pointerId)) resizeInspector(innerWidth - event.clientX);
});
on("keydown", ".inspector .resizer", (handle, event) => {
  const step = { ArrowLeft: 24, ArrowRight: -24 }[event.key];
  if (step) resizeInspector($(".inspector").offsetWidth + step);
});
