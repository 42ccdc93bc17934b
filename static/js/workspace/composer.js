// The forms for questions: quick actions, the box for a first question, and the preview of what will be sent.
import { $, $$, clamp, currentUrl, on, setUrl, urlParam } from "../dom.js";
import { fetchFragment } from "../requests.js";
import { setText } from "./unsent-text.js";

const PREVIEW_DELAY_MS = 400;
const MARGIN_PX = 8;
const askBox = $("#ask-box");
let previewTimer;

/** Open the box for a first question `about` a "passage", the "document", or an "independent" subject. */
export function openAskBox(about, rect, selection = {}) {
  const { elements } = $("form", askBox);
  for (const name of ["hash", "start", "end"]) elements[name].value = selection[name] ?? "";
  elements.about.value = about;
  $(".quote", askBox).textContent = selection.quote ?? "";
  for (const part of $$("[data-about]", askBox)) part.hidden = part.dataset.about !== about;
  askBox.togglePopover(true);
  const top = clamp(rect.bottom + MARGIN_PX, MARGIN_PX, innerHeight - askBox.offsetHeight - MARGIN_PX);
  askBox.style.left = `${clamp(rect.left, MARGIN_PX, innerWidth - askBox.offsetWidth - MARGIN_PX)}px`;
  askBox.style.setProperty("--top", `${top}px`);
  elements.question.focus();
  updatePreviews();
}

/** Make the next question one about this part of the selected node. */
export function quoteInQuestion(text) {
  const { elements } = $("#next-question");
  setText(elements.quote, text);
  elements.question.focus();
}

function updatePreviews() {
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => $$(".sent-context[open]").forEach(loadPreview), PREVIEW_DELAY_MS);
}

async function loadPreview(fold) {
  const body = new FormData(fold.closest("form"));
  $(".item-body", fold).replaceChildren(await fetchFragment(fold.dataset.contextUrl, { method: "POST", body }));
}

on("toggle", ".sent-context[open]", loadPreview, { capture: true });
on("input", ".composer", updatePreviews);
for (const type of ["workspace:sent", "workspace:document-changed"]) document.addEventListener(type, updatePreviews);

on("click", "[data-fill]", (button) => {
  const field = button.form.elements.question;
  setText(field, [field.value.trim(), button.dataset.fill].filter(Boolean).join("\n\n"));
  field.focus();
});
on("click", "[data-action=remove-quote]", () => quoteInQuestion(""));
on("click", "[data-ask]", (button) => openAskBox(button.dataset.ask, button.getBoundingClientRect()));
on("workspace:sent", "#first-question", (form, event) => event.target === form && askBox.togglePopover(false));
on("workspace:sent", "#reference-picker .add", (button) => button.classList.add("added"));

if (urlParam("ask") === "independent") {
  setUrl(currentUrl({ ask: null }), { replace: true });
  $("[data-ask=independent]")?.click();
}
