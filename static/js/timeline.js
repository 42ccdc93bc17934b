// Zooming, panning and picking a range. The server draws; the address says what.
import { $, address, fragment, morph, on, param } from "./dom.js";
import { part } from "./session.js";

const KEYS = { w: [0.5, 0], s: [2, 0], a: [1, -0.3], d: [1, 0.3], f: [Infinity, 0] };
let wanted = null; // the view that was asked for and is not yet drawn
let drawing = false;
let drag = null;

async function redraw() {
  if (drawing) return;
  drawing = true;
  try {
    for (let drawn = null; drawn !== address(); ) {
      drawn = address();
      morph($("#timeline"), $("#timeline", await fragment(drawn)));
    }
  } finally {
    drawing = false;
    wanted = null;
  }
}

/** Scale the view about a point and then shift it; both are given as fractions of its width. */
function move(scale, shift, about = 0.5) {
  const { left, right, length } = $("#drawing").dataset;
  const [from, to] = wanted ?? [Number(left), Number(right)];
  const span = Math.min(Math.max((to - from) * scale, 20), length);
  const start = Math.min(Math.max(from + (to - from) * (about + shift) - span * about, 0), length - span);
  wanted = [start, start + span];
  const [z0, z1] = span >= length ? [null, null] : wanted.map(Math.round);
  history.replaceState(null, "", address({ z0, z1 }));
  redraw();
}

export function timelineKey(key) {
  if (!$("#drawing") || !KEYS[key]) return;
  // Zoom towards the selection, if it is in view.
  const bar = $("#drawing .selected")?.getBoundingClientRect();
  move(...KEYS[key], bar ? fraction($("#drawing"), bar.left + bar.width / 2) : 0.5);
}

function fraction(svg, clientX) {
  const box = svg.getBoundingClientRect();
  return Math.min(Math.max((clientX - box.left) / box.width, 0), 1);
}

on("click", "[data-zoom]", (button) => timelineKey(button.dataset.zoom));
$("#view")?.addEventListener("wheel", (event) => {
  const svg = event.target.closest("#drawing");
  const zooms = event.ctrlKey || event.metaKey;
  if (!svg || !(zooms || Math.abs(event.deltaX) > Math.abs(event.deltaY))) return;
  event.preventDefault();
  if (zooms) move(1.004 ** event.deltaY, 0, fraction(svg, event.clientX));
  else move(1, event.deltaX / svg.clientWidth);
}, { passive: false });

on("pointerdown", ".drawing", (svg, event) => {
  if (event.button === 0) drag = { svg, from: fraction(svg, event.clientX), pans: event.shiftKey && svg.id === "drawing" };
});

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const { svg, from } = drag;
  const to = fraction(svg, event.clientX);
  if (drag.to === undefined && Math.abs(to - from) * svg.clientWidth < 5) return;
  svg.setPointerCapture(event.pointerId);
  if (drag.pans) {
    move(1, from - to);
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
  const whole = svg.id === "drawing" ? {} : { z0: null, z1: null, real: null };
  const range = await (await fetch(part("range", { left, right, w: svg.dataset.width, ...whole }))).json();
  location.assign(address({ ...range, e: null, at: null, until: null }));
});

// The server draws for a guessed width. Where that is far off, labels and columns need the real one.
if ($("#drawing")) {
  new ResizeObserver(() => {
    const svg = $("#drawing");
    const width = Math.min(Math.max(svg.clientWidth, 240), 1600);
    if (Math.abs(width / svg.dataset.width - 1) < 0.15 || param("w") === String(width)) return;
    history.replaceState(null, "", address({ w: width }));
    redraw();
  }).observe($("#view"));
}
