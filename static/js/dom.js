// Small helpers that the other modules share.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Listen on the document, so that replaced content needs no new listeners. */
export function on(type, selector, handle, options) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, options);
}

/** This page's address with some parameters changed; null removes one. */
export function address(changes = {}, path = location.pathname) {
  const params = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) params.delete(name);
    else params.set(name, value);
  }
  return params.size ? `${path}?${params}` : path;
}

export const param = (name) => new URLSearchParams(location.search).get(name);

export async function fragment(url, options = {}) {
  const token = document.cookie.match(/(?:^|; )dshviz_csrf=(\w+)/)?.[1] ?? "";
  const response = await fetch(url, { ...options, headers: { "HX-Request": "true", "X-CSRFToken": token } });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

/** Make an element like a fresh copy of it, keeping what the reader has opened, loaded, typed or selected. */
export function morph(element, fresh) {
  if (!element || !fresh) return;
  Idiomorph.morph(element, fresh, {
    ignoreActiveValue: true,
    callbacks: {
      beforeAttributeUpdated: (name) => name !== "open",
      beforeNodeMorphed: (node) => !node.matches?.(".body[data-loaded]"),
    },
  });
  changed(element.isConnected ? element : document.body);
}

export function changed(element) {
  htmx.process(element);
  document.dispatchEvent(new Event("dshviz:changed"));
}

/** Run now and whenever content has been added. */
export function onContent(handle) {
  handle();
  for (const type of ["dshviz:changed", "htmx:afterSettle"]) document.addEventListener(type, handle);
}

export function remember(name, value) {
  document.cookie = `dshviz_${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}
