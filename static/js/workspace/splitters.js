// Lets the user resize the three panes, with the pointer or the arrow keys.
import { $, $$, clamp } from "../dom.js";

const STORAGE_KEY = "dshviz:splitters";
const FIRST_POSITIONS = [30, 80]; // in percent of the width, which makes the panes 3:5:2
const MIN_PANE_PERCENT = 12;
const KEY_STEP_PERCENT = { ArrowLeft: -2, ArrowRight: 2 };

const panes = $(".work-panes");
const positions = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [...FIRST_POSITIONS];

function move(index, percent) {
  const [min, max] = [positions[index - 1] ?? 0, positions[index + 1] ?? 100];
  positions[index] = clamp(percent, min + MIN_PANE_PERCENT, max - MIN_PANE_PERCENT);
  panes.style.setProperty("--left-pane", `${positions[0]}%`);
  panes.style.setProperty("--right-pane", `${100 - positions[1]}%`);
  $$(".splitter")[index].ariaValueNow = Math.round(positions[index]);
  localStorage.setItem(STORAGE_KEY, JSON.stringify(positions));
}

for (const [index, splitter] of $$(".splitter").entries()) {
  move(index, positions[index]);
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) move(index, (100 * event.x) / panes.offsetWidth);
  });
  splitter.addEventListener("keydown", ({ key }) => move(index, positions[index] + (KEY_STEP_PERCENT[key] ?? 0)));
  splitter.addEventListener("dblclick", () => move(index, FIRST_POSITIONS[index]));
}
