// Reports a selection when it is finished, so that nothing appears under the pointer while it drags.
import { on } from "../dom.js";

let isDragging = false;

export const isSelecting = () => isDragging;

/** Call the handler when the selection changes, and when a drag that may have changed it ends. */
export function onSelectionChange(handle) {
  for (const type of ["selectionchange", "pointerup", "pointercancel"]) document.addEventListener(type, handle);
}

on("pointerdown", "#document-scroller, [data-message]", () => (isDragging = true));
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => (isDragging = false));
