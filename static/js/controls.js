// Menus, clickable rows and tooltips.
import { $, $$, on } from "./dom.js";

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
