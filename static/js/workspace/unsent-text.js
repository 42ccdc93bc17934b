// Keeps what the user has typed and not sent, across views, reloads and restarts.
import { $$, on, onNewContent } from "../dom.js";

const keyOf = (field) => `dshviz:unsent:${field.dataset.storageKey}`;

/** Put text into a field as if the user had typed it. */
export function setText(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function forgetUnsentText(form) {
  for (const field of $$("[data-storage-key]", form)) localStorage.removeItem(keyOf(field));
  for (const field of $$("[data-storage-key]:not(.source)", form)) field.value = field.defaultValue;
}

on("input", "[data-storage-key]", (field) => {
  if (field.value === field.defaultValue) localStorage.removeItem(keyOf(field));
  else localStorage.setItem(keyOf(field), field.value);
});
onNewContent(() => {
  for (const field of $$("[data-storage-key]")) {
    const text = localStorage.getItem(keyOf(field));
    if (text !== null && field.value === field.defaultValue) field.value = text;
  }
});
