// Keeps what the user has typed and not sent, across views, reloads and restarts.
import { $$, on, onNewContent } from "../dom.js";

const keyOf = (field) => `dshviz:draft:${field.dataset.keeps}`;

/** Put text into a field as if the user had typed it. */
export function setText(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function forgetDrafts(form) {
  for (const field of $$("[data-keeps]", form)) localStorage.removeItem(keyOf(field));
  for (const field of $$("[data-keeps]:not(.source)", form)) field.value = field.defaultValue;
}

on("input", "[data-keeps]", (field) => {
  if (field.value === field.defaultValue) localStorage.removeItem(keyOf(field));
  else localStorage.setItem(keyOf(field), field.value);
});
onNewContent(() => {
  for (const field of $$("[data-keeps]")) {
    const draft = localStorage.getItem(keyOf(field));
    if (draft !== null && field.value === field.defaultValue) field.value = draft;
  }
});
