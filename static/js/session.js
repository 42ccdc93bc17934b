// What the scripts of a session's page share: its panes and its URLs.
import { $, currentUrl } from "./dom.js";

export const panes = $("#panes");
export const view = $("#view");

/** Return the URL of one part of this session's page, such as "inspector", with the current parameters. */
export function partUrl(name, changes = {}) {
  return currentUrl({ view: panes.dataset.view, line: null, seq: null, ...changes }, panes.dataset.session + name);
}

export const viewUrl = (name) => $(`[data-tab="${name}"]`).href;

/** Name an event by its current number. In a page's URL, a bare number is a link from an earlier release. */
export const currentName = (number) => `n${number}`;
