// Copy buttons and the clipboard.
import { $, $$, on, onNewContent } from "./dom.js";
import { request } from "./requests.js";

let toastTimer;

/** Copy without navigator.clipboard, which a page does not have when it comes from another machine over plain HTTP. */
function copyWithExecCommand(text) {
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

/** Show a short message for a moment. */
export function showToast(message) {
  $("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 2000);
}

/** Put the text on the clipboard, and say so. */
export async function copyText(text) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else if (!copyWithExecCommand(text)) return;
  showToast(document.body.dataset.copied);
}

on("click", "[data-copy]", (button) => copyText(button.dataset.copy));
on("click", "[data-copy-link]", (button) => copyText(new URL(button.dataset.copyLink, location).href));
on("click", "[data-copy-from]", async (button) => {
  const response = await request(button.dataset.copyFrom);
  copyText(await response.text());
});
on("click", "pre > .copy", (button) => {
  const block = button.parentElement.cloneNode(true);
  $(".copy", block).remove();
  copyText(block.textContent);
});

// Each code block gets a copy button, unless part of its text is left out. Such a block has a download link instead.
onNewContent(() => {
  for (const block of $$("pre:not(:has(> .copy, > .gap))")) {
    const button = document.createElement("button");
    button.className = "copy";
    button.textContent = document.body.dataset.copyLabel;
    block.append(button);
  }
});
