// The user's language, theme, time zone and panes.
import { $, clamp, on } from "./dom.js";

const root = document.documentElement;

/** Save a preference in a cookie, so that the server can use it when it renders the next page. */
function savePreference(name, value) {
  document.cookie = `dshviz_${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const zoneCookie = `dshviz_zone=${encodeURIComponent(zone)}`;
if (!document.cookie.includes(zoneCookie)) {
  savePreference("zone", zone);
  const showsWrongZone = Number(root.dataset.utcOffset) !== -new Date().getTimezoneOffset();
  // The cookie is checked again, because the page would reload forever if cookies are blocked.
  if (showsWrongZone && document.cookie.includes(zoneCookie)) location.reload();
}

on("click", "[data-language]", (button) => {
  savePreference("language", button.dataset.language);
  location.reload();
});

on("click", "[data-action=theme]", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  savePreference("theme", root.dataset.theme);
});

const panes = $("#panes");
/** In a narrow window, the inspector opens on top of the view and not beside it. */
export const inspectorIsDrawer = () => matchMedia("(max-width: 1100px)").matches;

on("click", "[data-pane]", ({ dataset: { pane } }) => {
  if (pane === "inspector" && inspectorIsDrawer()) {
    panes.classList.toggle("drawer-open");
    return;
  }
  panes.classList.toggle(`no-${pane}`);
  const closedPanes = ["sidebar", "inspector"].filter((name) => panes.classList.contains(`no-${name}`));
  savePreference("closed", closedPanes.join("-"));
});

function resizeInspector(pixels) {
  const width = Math.round(clamp(pixels, 280, 1200));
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
