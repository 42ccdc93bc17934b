// The form of the workspace's settings. Nothing is stored until the user saves it.
import { showToast } from "../copy.js";
import { $, on } from "../dom.js";

const form = $("#workspace-settings");

/** Offer only the efforts that the chosen model has. Nothing is known of a model that Codex does not list. */
function showEfforts() {
  const { model, effort } = form.elements;
  const known = model.selectedOptions[0].dataset.efforts?.split(" ");
  for (const option of effort.options) option.hidden = Boolean(option.value && known && !known.includes(option.value));
  if (effort.selectedOptions[0].hidden) effort.value = "";
}

on("change", "[name=model]", () => {
  form.elements.other_model.value = ""; // a typed name would be used in place of the chosen one
  showEfforts();
});
on("click", "[data-action=go-back]", () => history.back());
on("click", "[data-action=add-quick-action]", () => {
  $("#quick-action-rows").append($("#quick-action-row").content.cloneNode(true));
  $("#quick-action-rows > :last-child input").focus();
});
on("click", "[data-action=remove-quick-action]", (button) => button.parentElement.remove());
form.addEventListener("workspace:sent", () => showToast(form.dataset.saved));
$("[data-action=go-back]").hidden = history.length === 1;
showEfforts();
