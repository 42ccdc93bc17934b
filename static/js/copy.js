import { $, $$, on, onContent } from "./dom.js";

let hiding;

// A page served over plain HTTP from another machine has no navigator.clipboard.
function copyByCommand(text) {
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

export async function copy(text) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else if (!copyByCommand(text)) return;
  $("#toast").textContent = document.body.dataset.copied;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("#toast").textContent = ""), 1500);
}

on("click", "[data-copy]", (button) => copy(button.dataset.copy));
on("click", "[data-copy-link]", (button) => copy(new URL(button.dataset.copyLink, location).href));
on("click", "[data-copy-from]", async (button) => {
  const response = await fetch(button.dataset.copyFrom);
  if (response.ok) copy(await response.text());
});
on("click", "[data-action=link]", () => copy(location.href));
on("click", "pre > .copy", (button) => {
  const block = button.parentElement.cloneNode(true);
  $(".copy", block).remove();
  copy(block.textContent);
});

// A block with a gap in it is not all there to copy; it has a download link.
onContent(() => {
  for (const block of $$("pre:not(:has(> .copy, > .gap))")) {
    const button = Object.assign(document.createElement("button"), { className: "copy", textContent: document.body.dataset.copyLabel });
    block.append(button);
  }
});
