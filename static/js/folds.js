// Rows that unfold. A row's body is fetched the first time that it is unfolded.
import { $, $$, announceNewContent, on } from "./dom.js";
import { fetchFragment } from "./requests.js";
import { panes, partUrl } from "./session.js";

/** Fetch the body of an open fold, unless it has one. */
export async function loadFold(fold) {
  const body = $(":scope > .body", fold);
  if (!panes || !body || !fold.open || "loaded" in body.dataset) return;
  body.dataset.loaded = "";
  const { line } = fold.dataset;
  const url = line ? partUrl("line", { line }) : partUrl("body", { e: $("summary", fold).dataset.e });
  try {
    body.replaceChildren(await fetchFragment(url));
    announceNewContent(body);
  } catch {
    // The user has given up the request. The next click on the row tries again.
    delete body.dataset.loaded;
    fold.open = false;
  }
}

/** Reload the unfolded calls that had no result yet. */
export function reloadUnfinishedCalls() {
  for (const body of $$(".body[data-loaded]:has([data-open])")) {
    delete body.dataset.loaded;
    loadFold(body.parentElement);
  }
}

on("toggle", ".fold", (fold, event) => event.target === fold && loadFold(fold), { capture: true });
on("click", "[data-folds]", (button) => {
  for (const fold of $$(".window details")) fold.open = Boolean(button.dataset.folds);
});
