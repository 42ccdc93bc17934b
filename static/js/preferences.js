// Language, theme, time zone and panes. Cookies carry them, so that the server draws pages right the first time.
import { $, on, remember } from "./dom.js";

const root = document.documentElement;

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const zoneCookie = `dshviz_zone=${encodeURIComponent(zone)}`;
if (!document.cookie.includes(zoneCookie)) {
  remember("zone", zone);
  const drawnWrong = Number(root.dataset.utcOffset) !== -new Date().getTimezoneOffset();
  if (drawnWrong && document.cookie.includes(zoneCookie)) location.reload();
}

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language);
  location.reload();
});

on("click", "[data-action=theme]", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (root.dataset.theme = dark ? "light" : "dark"));
});

const panes = $("#panes");
export const inspectorIsDrawer = () => matchMedia("(max-width: 1100px)").matches;

on("click", "[data-pane]", ({ dataset: { pane } }) => {
  if (pane === "inspector" && inspectorIsDrawer()) {
    panes.classList.toggle("drawer-open");
    return;
  }
  panes.classList.toggle(`no-${pane}`);
  remember("closed", ["sidebar", "inspector"].filter((name) => panes.classList.contains(`no-${name}`)).join("-"));
});

function resizeInspector(pixels) {
  const width = Math.round(Math.min(Math.max(pixels, 280), 1200));
  panes.style.setProperty("--inspector", `${width}px`);
  $(".resizer").setAttribute("aria-valuenow", width);
  localStorage.setItem("inspector", width);
}

if (panes && localStorage.getItem("inspector")) resizeInspector(Number(localStorage.getItem("inspector")));
on("pointerdown", ".resizer", (handle, event) => {
  event.preventDefault();
  handle.setPointerCapture(event.pointerId);
});
on("pointermove", ".resizer", (handle, event) => {
  if (handle.hasPointerCapture(event.pointerId)) resizeInspector(innerWidth - event.clientX);
});
on("keydown", ".resizer", (handle, event) => {
  const step = { ArrowLeft: 24, ArrowRight: -24 }[event.key];
  if (step) resizeInspector($(".inspector").offsetWidth + step);
});
