// Zooms and pans the timeline, and picks a time range on it. This script changes the URL, and the server draws.
import { $, clamp, currentUrl, morph, on, setUrl, urlParam } from "./dom.js";
import { fetchFragment, fetchJson } from "./requests.js";
import { partUrl } from "./session.js";

const MOVE_BY_KEY = {
  w: { scale: 0.5 },
  s: { scale: 2 },
  a: { shift: -0.3 },
  d: { shift: 0.3 },
  f: { scale: Infinity },
};
const MIN_VISIBLE_MS = 20;
const MIN_DRAG_PIXELS = 5;
let pendingRange = null; // the range that the user has asked for and that is not drawn yet
let isRedrawing = false;
let drag = null;

/** Fetch the timeline for the current URL, and fetch it again if the URL changes in the meantime. */
async function redraw() {
  if (isRedrawing) return;
  isRedrawing = true;
  try {
    let drawnUrl = null;
    while (drawnUrl !== currentUrl()) {
      drawnUrl = currentUrl();
      morph($("#timeline"), $("#timeline", await fetchFragment(drawnUrl)));
    }
  } finally {
    isRedrawing = false;
    pendingRange = null;
  }
}

/** Scale the visible range around `centre`, then move it by `shift`. Both of these are fractions of its width. */
function zoomAndPan({ scale = 1, shift = 0, centre = 0.5 }) {
  const { left, right, length } = $("#drawing").dataset;
  const [from, to] = pendingRange ?? [Number(left), Number(right)];
  const span = clamp((to - from) * scale, MIN_VISIBLE_MS, length);
  const start = clamp(from + (to - from) * (centre + shift) - span * centre, 0, length - span);
  pendingRange = [start, start + span];
  const [z0, z1] = span >= length ? [null, null] : pendingRange.map(Math.round);
  setUrl(currentUrl({ z0, z1 }), { replace: true });
  redraw();
}

export function moveTimelineByKey(key) {
  if (!$("#drawing") || !MOVE_BY_KEY[key]) return;
  // The zoom is centred on the selected bar, if that is in view.
  const bar = $("#drawing .selected")?.getBoundingClientRect();
  const centre = bar ? fractionOfWidth($("#drawing"), bar.left + bar.width / 2) : 0.5;
  zoomAndPan({ ...MOVE_BY_KEY[key], centre });
}

/** Return where a screen position lies in the drawing, from 0 at its left edge to 1 at its right edge. */
function fractionOfWidth(svg, clientX) {
  const box = svg.getBoundingClientRect();
  return clamp((clientX - box.left) / box.width, 0, 1);
}

on("click", "[data-zoom]", (button) => moveTimelineByKey(button.dataset.zoom));
$("#view")?.addEventListener("wheel", (event) => {
  const svg = event.target.closest("#drawing");
  const zooms = event.ctrlKey || event.metaKey;
  if (!svg || !(zooms || Math.abs(event.deltaX) > Math.abs(event.deltaY))) return;
  event.preventDefault();
  if (zooms) zoomAndPan({ scale: 1.004 ** event.deltaY, centre: fractionOfWidth(svg, event.clientX) });
  else zoomAndPan({ shift: event.deltaX / svg.clientWidth });
}, { passive: false });

// Dragging picks a time range. With Shift, it pans the main timeline instead.
on("pointerdown", ".drawing", (svg, event) => {
  if (event.button !== 0) return;
  drag = { svg, from: fractionOfWidth(svg, event.clientX), pans: event.shiftKey && svg.id === "drawing" };
});

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const { svg, from } = drag;
  const to = fractionOfWidth(svg, event.clientX);
  if (drag.to === undefined && Math.abs(to - from) * svg.clientWidth < MIN_DRAG_PIXELS) return;
  svg.setPointerCapture(event.pointerId);
  if (drag.pans) {
    zoomAndPan({ shift: from - to });
    drag.from = to;
  } else {
    $(".brush", svg).setAttribute("x", `${100 * Math.min(from, to)}%`);
    $(".brush", svg).setAttribute("width", `${100 * Math.abs(to - from)}%`);
  }
  drag.to = to;
});

document.addEventListener("pointercancel", () => (drag = null));
document.addEventListener("pointerup", async () => {
  const { svg, from, to, pans } = drag ?? {};
  drag = null;
  if (to === undefined || pans) return;
  const [left, right] = [from, to].map((edge) => Math.round(edge * svg.dataset.width)).sort((a, b) => a - b);
  // The minimap always shows the whole session, so the zoom of the main timeline does not apply to it.
  const zoomParams = svg.id === "drawing" ? {} : { z0: null, z1: null, real: null };
  const range = await fetchJson(partUrl("range", { left, right, w: svg.dataset.width, ...zoomParams }));
  location.assign(currentUrl({ ...range, e: null, at: null, until: null }));
});

// The server guesses the width. If the guess is far off, it draws again so that labels and columns fit.
if ($("#drawing")) {
  new ResizeObserver(() => {
    const svg = $("#drawing");
    const width = clamp(svg.clientWidth, 240, 1600); // url_params.py has the same limits
    if (Math.abs(width / svg.dataset.width - 1) < 0.15 || urlParam("w") === String(width)) return;
    setUrl(currentUrl({ w: width }), { replace: true });
    redraw();
  }).observe($("#view"));
}
