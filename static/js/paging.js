// A long view is loaded in windows of rows. A link before or after them loads the next window in its place.
import { $, $$, announceNewContent, on, onNewContent } from "./dom.js";
import { fetchFragment } from "./requests.js";
import { isInView, keepInPlace } from "./scrolling.js";
import { view } from "./session.js";

const loadingByLink = new Map();
let latestViewRequest = 0;

export const earlierLink = () => $("#view .load.earlier");
export const laterLink = () => $("#view .load.later");

async function replaceLinkWithRows(link, options) {
  const fresh = await fetchFragment(link.dataset.rows, options);
  if (!link.isConnected) return; // a filter has replaced the list
  const list = link.parentElement;
  const isAboveReader = link.matches(".earlier") && isInView(link);
  const firstRow = isAboveReader ? link.nextElementSibling.firstElementChild : null;
  keepInPlace(() => link.replaceWith(fresh), firstRow ?? undefined);
  announceNewContent(list);
}

/** Load the rows that a link offers. Callers that ask at the same time share one request. */
export function loadRows(link, options) {
  if (!loadingByLink.has(link)) {
    loadingByLink.set(link, replaceLinkWithRows(link, options).finally(() => loadingByLink.delete(link)));
  }
  return loadingByLink.get(link);
}

export const whenRowsAreLoaded = () => Promise.allSettled(loadingByLink.values());

/** Show the view at another URL without loading the page. Return false if a later request has replaced this one. */
export async function replaceView(url) {
  const request = ++latestViewRequest;
  const fresh = await fetchFragment(url);
  if (request !== latestViewRequest) return false;
  view.replaceChildren(fresh);
  announceNewContent(view);
  return true;
}

on("click", "#view [data-rows]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  loadRows(link);
});

// Later rows load by themselves, shortly before the reader reaches them.
const laterLinks = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) loadRows(entry.target);
}, { root: view, rootMargin: "200px" });
onNewContent(() => {
  for (const link of $$("#view .load.later")) laterLinks.observe(link);
});
