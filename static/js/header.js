// A session's header: the star, the name, and the button for the sidebar.
import { $, morph, on } from "./dom.js";
import { savePreference } from "./preferences.js";
import { fetchFragment } from "./requests.js";
import { keepInPlace } from "./scrolling.js";
import { panes, partUrl } from "./session.js";

export const isRenaming = () => !$("#head .rename").hidden;

async function saveStarOrName(changes) {
  const fresh = await fetchFragment(partUrl("mark"), { method: "POST", body: new URLSearchParams(changes) });
  morph($("#head"), $("#head", fresh));
}

function showNameField(isShown) {
  $("#head h1").hidden = isShown;
  $("#head .rename").hidden = !isShown;
}

function cancelRename() {
  $("#head .rename").reset();
  showNameField(false);
  $("#actions > summary").focus();
}

const scrollSidebarToSession = () => $(".sidebar [aria-current]")?.scrollIntoView({ block: "center" });

on("click", "[data-action=star]", (button) => saveStarOrName({ starred: button.ariaPressed === "true" ? 0 : 1 }));
on("click", "[data-action=rename]", () => {
  showNameField(true);
  $("#head .rename input").select();
});
on("submit", "#head .rename", (form, event) => {
  event.preventDefault();
  saveStarOrName({ name: form.elements.name.value });
});
on("click", "[data-action=cancel-rename]", cancelRename);
on("keydown", "#head .rename", (form, event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  cancelRename();
});

on("click", "[data-action=sidebar]", () => {
  keepInPlace(() => panes.classList.toggle("no-sidebar"));
  savePreference("closed", panes.classList.contains("no-sidebar") ? "sidebar" : "");
  scrollSidebarToSession();
});
scrollSidebarToSession();
