// Filter forms that apply at once, menus, clickable rows and tooltips.
import { $, $$, announceNewContent, currentUrl, morph, on } from "./dom.js";
import { fetchFragment } from "./requests.js";

const TYPING_DELAY_MS = 150;
const PAGING_PARAMS = ["page", "cursor", "at", "until"];
let typingTimer;
let latestRequest = 0;

/** Load the results for the form's values, and put them in the element that its data-filters attribute names. */
async function applyFilters(form, { replace = false } = {}) {
  const params = new URLSearchParams(location.search);
  for (const name of [...form.elements].map((field) => field.name)) params.delete(name);
  for (const name of PAGING_PARAMS) params.delete(name);
  for (const [name, value] of new FormData(form)) if (value) params.append(name, value);
  const url = params.size ? `${location.pathname}?${params}` : location.pathname;
  const request = ++latestRequest;
  const page = await fetchFragment(url);
  const fresh = $(form.dataset.filters, page);
  if (request !== latestRequest) return; // the filters have changed again
  history[replace ? "replaceState" : "pushState"](null, "", url);
  $(form.dataset.filters).replaceWith(fresh);
  announceNewContent(fresh);
  // The counts in a menu depend on the other filters.
  for (const part of $$("[data-live]", form)) morph(part, page.getElementById(part.id));
  // A menu's button shows how many of its filters are set.
  const freshButtons = page.querySelectorAll("[data-filters] .menu > summary");
  form.querySelectorAll(".menu > summary").forEach((button, index) => {
    if (freshButtons[index]) button.replaceChildren(...freshButtons[index].childNodes);
  });
}

on("change", "[data-filters]", (form, event) => {
  if (event.target.type !== "search") applyFilters(form);
});
on("submit", "[data-filters]", (form, event) => {
  event.preventDefault();
  clearTimeout(typingTimer);
  applyFilters(form);
});
for (const type of ["input", "compositionend"]) {
  on(type, "[data-filters] [type=search]", (field, event) => {
    clearTimeout(typingTimer);
    if (event.isComposing) return; // an input method, such as pinyin, has not finished the word yet
    typingTimer = setTimeout(() => applyFilters(field.form, { replace: true }), TYPING_DELAY_MS);
  });
}

// The URL holds the page's whole state, so Back and Forward only need to load it.
addEventListener("popstate", () => location.replace(currentUrl()));
// A link to a place on the same page would cause a popstate too, and so a reload.
on("click", "a[href^='#']", (link, event) => {
  event.preventDefault();
  document.getElementById(link.hash.slice(1))?.scrollIntoView();
});

// A click outside a menu, or on one of its buttons, closes the menu.
on("click", "body", (body, event) => {
  for (const menu of $$(".menu[open]")) {
    if (!menu.contains(event.target) || event.target.closest(".dropdown > button")) menu.open = false;
  }
});
on("click", ".sessions tr[data-row]", (row, event) => {
  if (!event.target.closest("a") && getSelection().isCollapsed) $("a", row).click();
});

const tip = $("#tip");
document.addEventListener("pointermove", (event) => {
  const text = event.target.closest?.("[data-tip]")?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
});
