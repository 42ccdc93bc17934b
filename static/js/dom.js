// Small helpers that the other modules share.

const TYPING_DELAY_MS = 150;

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

export function parseHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Return whether the page is dark, by the user's choice or else by the system's. */
export function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : systemIsDark.matches;
}

/** Handle an event on every element that matches the selector, including elements that are added later. */
export function on(type, selector, handle, options) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, options);
}

/** Handle the typing in a field when it pauses. */
export function onTyped(selector, handle) {
  let timer;
  for (const type of ["input", "compositionend"]) {
    on(type, selector, (field, event) => {
      clearTimeout(timer);
      if (event.isComposing) return; // an input method, such as pinyin, has not finished the word yet
      timer = setTimeout(() => handle(field), TYPING_DELAY_MS);
    });
  }
}

/** Return this page's URL with some parameters changed. A value of null removes a parameter. */
export function currentUrl(changes = {}, path = location.pathname) {
  const params = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) params.delete(name);
    else params.set(name, value);
  }
  return params.size ? `${path}?${params}` : path;
}

let urlOfContent = currentUrl();
/** Return the URL that the page's content belongs to. After Back or Forward, the address bar has another one. */
export const shownUrl = () => urlOfContent;

/** Put a new state of the page into the address bar. With `replace`, Back does not return to the state before it. */
export function setUrl(url, { replace = false } = {}) {
  if (!replace) document.dispatchEvent(new Event("dshviz:leaving"));
  history[replace ? "replaceState" : "pushState"](null, "", url);
  urlOfContent = currentUrl();
}

export const urlParam = (name) => new URLSearchParams(location.search).get(name);

/** Update an element to match a newer copy of it, and keep what the user has opened, loaded, typed or selected. */
export function morph(element, fresh) {
  if (!element || !fresh) return;
  Idiomorph.morph(element, fresh, {
    // Idiomorph would also skip the options of a menu that has the focus.
    ignoreActiveValue: !document.activeElement?.matches("select"),
    callbacks: {
      beforeAttributeUpdated: (name) => name !== "open",
      beforeNodeMorphed: (node) => !node.matches?.(".body[data-loaded]"),
    },
  });
  announceNewContent(element.isConnected ? element : document.body);
}

/** Update every element that has data-live from a newer copy of the page. */
export function morphLiveParts(fresh, selector = "[data-live]") {
  for (const element of $$(selector)) morph(element, fresh.getElementById(element.id));
}

/** Tell htmx and the handlers of onNewContent that the element has new content. */
export function announceNewContent(element) {
  htmx.process(element);
  document.dispatchEvent(new Event("dshviz:changed"));
}

/** Call the handler now, and again whenever content is added to the page. */
export function onNewContent(handle) {
  handle();
  for (const type of ["dshviz:changed", "htmx:afterSettle"]) document.addEventListener(type, handle);
}
