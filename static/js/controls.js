// Filters that apply as they change, menus and tips.
import { $, $$, address, changed, fragment, on } from "./dom.js";

let typing;
let latest = 0;

async function applyFilters(form, { replace = false } = {}) {
  const params = new URLSearchParams(location.search);
  for (const name of [...form.elements].map((field) => field.name)) params.delete(name);
  for (const name of ["page", "cursor", "at", "until"]) params.delete(name);
  for (const [name, value] of new FormData(form)) if (value) params.append(name, value);
  const url = params.size ? `${location.pathname}?${params}` : location.pathname;
  const request = ++latest;
  const fresh = $(form.dataset.filters, await fragment(url));
  if (request !== latest) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  $(form.dataset.filters).replaceWith(fresh);
  changed(fresh);
}

on("change", "[data-filters]", (form, event) => event.target.type === "search" || applyFilters(form));
on("submit", "[data-filters]", (form, event) => {
  event.preventDefault();
  clearTimeout(typing);
  applyFilters(form);
});
for (const type of ["input", "compositionend"]) {
  on(type, "[data-filters] [type=search]", (field, event) => {
    clearTimeout(typing);
    if (!event.isComposing) typing = setTimeout(() => applyFilters(field.form, { replace: true }), 150);
  });
}

// Every state is in the address, so going back to one is loading it.
addEventListener("popstate", () => location.replace(address()));

on("click", "body", (body, event) => {
  for (const menu of $$(".menu[open]")) {
    if (!menu.contains(event.target) || event.target.closest(".dropdown > button")) menu.open = false;
  }
});
on("click", ".sessions tr[data-row]", (row, event) => {
  if (!event.target.closest("a") && getSelection().isCollapsed) $("a", row).click();
});
on("click", "[data-folds]", (button) => {
  for (const fold of $$(".window details")) fold.open = Boolean(button.dataset.folds);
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
