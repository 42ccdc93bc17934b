// Sends the workspace's forms and buttons, and shows what came of them.
import { $, on } from "../dom.js";
import { callServer } from "./server.js";
import { forgetUnsentText } from "./unsent-text.js";
import { goTo, refresh } from "./updates.js";

const pageError = $("#workspace-error");
const sending = new Set();

// crypto.randomUUID is missing on a page that comes from another machine over plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Show a message in the form that it is about, or else above the page. An empty one removes it. */
function showError(form, message) {
  const formError = form && $(".form-error[role=alert]", form);
  (formError ?? $("span", pageError)).textContent = message;
  (formError ?? pageError).hidden = !message;
  if (message) formError?.scrollIntoView({ block: "nearest" });
}

function formDataOf(fields) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) body.append(name, value);
  return body;
}

/**
 * Send a request that changes something, and return whether it was carried out.
 *
 * A retry after a lost connection has the same key, so the server acts once. `sender` is a form or a button.
 */
export async function send(sender, url, fields) {
  if (sending.has(sender)) return false;
  sending.add(sender);
  const form = sender.matches("form") ? sender : null;
  const body = fields instanceof FormData ? fields : formDataOf(fields);
  body.set("key", newKey());
  let isLeaving = false;
  try {
    // Codex reads the file, so it must have what the user sees in the editor.
    const isSaved = !form || !$("#document-pane") || (await (await import("./document-pane.js")).saveDraft());
    if (!isSaved && form.matches(".composer")) {
      showError(form, pageError.dataset.unsaved);
      return false;
    }
    const answer = await callServer(url, { body });
    showError(form, answer.error ?? "");
    if (form && !answer.error) forgetUnsentText(form);
    if (!answer.error) sender.dispatchEvent(new Event("workspace:sent", { bubbles: true }));
    isLeaving = Boolean(answer.url) && new URL(answer.url, location).pathname !== location.pathname;
    await (answer.url ? goTo(answer.url) : refresh());
    return !answer.error;
  } finally {
    if (!isLeaving) sending.delete(sender);
  }
}

on("submit", "form[data-sends]", (form, event) => {
  event.preventDefault();
  send(form, event.submitter?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form));
});
on("click", "button[data-post]", (button, event) => {
  const isDoubleClick = event.detail > 1;
  if (!isDoubleClick) send(button, button.dataset.post, JSON.parse(button.dataset.fields));
});
on("change", "select[data-post]", (menu) => send(menu, menu.dataset.post, { [menu.name]: menu.value }));
on("keydown", "form[data-sends] textarea:not(.source)", (field, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) field.form.requestSubmit();
});
on("click", "[data-action=close-error]", () => showError(null, ""));
// Back can show this page from the browser's memory, where the form that left it still counts as sending.
addEventListener("pageshow", () => sending.clear());
