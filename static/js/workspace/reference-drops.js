// Selected text, or the link of a session's event, can be dropped on a form to become a reference.
import { on } from "../dom.js";
import { addReference, readSelection, unselect } from "./selection-tools.js";

let dragged = null;

document.addEventListener("dragstart", ({ target }) => {
  const element = target instanceof Text ? target.parentElement : target;
  if (element.closest("[data-message], #document-scroller") && !element.matches("a")) dragged = readSelection();
});
document.addEventListener("dragend", () => (dragged = null));
on("dragover", "[data-takes-references]", (form, event) => dragged && event.preventDefault());
on("drop", "[data-takes-references]", async (form, event) => {
  const link = event.dataTransfer.getData("text/uri-list");
  if (!dragged && !link.startsWith(`${location.origin}/s/`)) return;
  event.preventDefault();
  const selection = await dragged;
  unselect();
  addReference(selection?.source ?? { kind: "event", link });
});
