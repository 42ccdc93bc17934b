// Filter forms that apply at once.
import { $, $$, announceNewContent, morph, on, onTyped, setUrl } from "./dom.js";
import { fetchFragment } from "./requests.js";

const PAGING_PARAMS = ["page", "cursor", "at", "until"];
const TYPED_FIELDS = "[type=search], [type=date], [type=time]";
let latestRequest = 0;
let fieldInHistory = null; // the field whose typing made the newest entry of the history

function urlWithFilters(form) {
  const params = new URLSearchParams(location.search);
  for (const name of [...form.elements].map((field) => field.name)) params.delete(name);
  for (const name of PAGING_PARAMS) params.delete(name);
  for (const [name, value] of new FormData(form)) if (value) params.append(name, value);
  return params.size ? `${location.pathname}?${params}` : location.pathname;
}

function updateMenus(form, page) {
  // The counts in a menu depend on the other filters.
  for (const part of $$("[data-live]", form)) morph(part, page.getElementById(part.id));
  // A menu's button shows how many of its filters are set.
  const freshButtons = $$("[data-filters] .menu > summary", page);
  for (const [index, button] of $$(".menu > summary", form).entries()) {
    if (freshButtons[index]) button.replaceChildren(...freshButtons[index].childNodes);
  }
}

/** Load the results for the form's values, and put them in the element that its data-filters attribute names. */
async function applyFilters(form, typedField = null) {
  const url = urlWithFilters(form);
  const request = ++latestRequest;
  $(form.dataset.filters).ariaBusy = "true"; // the old results are dimmed until the new ones arrive
  const page = await fetchFragment(url);
  if (request !== latestRequest) return; // the filters have changed again
  // All the typing in one field makes one entry in the history.
  const isSameEntry = url === location.pathname + location.search || (typedField && typedField === fieldInHistory);
  setUrl(url, { replace: isSameEntry });
  if (!isSameEntry) fieldInHistory = typedField;
  const fresh = $(form.dataset.filters, page);
  $(form.dataset.filters).replaceWith(fresh);
  announceNewContent(fresh);
  updateMenus(form, page);
}

/** While the user types the year 2026, a date field holds the years 0002, 0020 and 0202. */
const hasUnfinishedDate = (field) => field.type === "date" && field.value.startsWith("0");

on("change", "[data-filters]", (form, event) => event.target.matches(TYPED_FIELDS) || applyFilters(form));
on("submit", "[data-filters]", (form, event) => {
  event.preventDefault();
  applyFilters(form, document.activeElement.closest(TYPED_FIELDS));
});
onTyped(`[data-filters] :is(${TYPED_FIELDS})`, (field) => hasUnfinishedDate(field) || applyFilters(field.form, field));
