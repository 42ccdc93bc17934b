// Every request to the server goes through this module. If one fails, the page says so and offers to try again.
// The caller's promise waits until a try succeeds, so callers need no error handling of their own.
import { $, on, parseHtml } from "./dom.js";

const AUTOMATIC_RETRY_MS = 3000;
const alertBox = $("#request-failed");
let waiting = []; // the failed requests, each with a function that retries it and one that gives it up

/** A request that the user has given up, or a quiet one that has failed. */
export class RequestFailed extends Error {}

/** Show the message, and wait until the request should be sent again. A status of 0 means that nothing answered. */
function waitForRetry(status, method) {
  const { noAnswer, badAnswer } = alertBox.dataset;
  $("span", alertBox).textContent = status ? badAnswer.replace("#", status) : noAnswer;
  alertBox.hidden = false;
  return new Promise((resolve, reject) => {
    const entry = { retry: resolve, giveUp: () => reject(new RequestFailed(`Status ${status}`)) };
    waiting.push(entry);
    // A request that changes something may have arrived, so only the user may send it again.
    if (!status && method.toUpperCase() === "GET") setTimeout(() => retry([entry]), AUTOMATIC_RETRY_MS);
  });
}

function retry(entries) {
  waiting = waiting.filter((entry) => !entries.includes(entry));
  for (const entry of entries) entry.retry();
}

function hideSettledMessage() {
  alertBox.hidden = !waiting.length;
}

/**
 * Like fetch, but with the CSRF token, and with a message and a retry if the request fails.
 *
 * `accept` lists the error statuses that the caller handles itself, such as 409.
 * With `quiet`, a failure shows nothing and throws RequestFailed. That is for requests that the user did not ask for.
 */
export async function request(url, { accept = [], quiet = false, ...options } = {}) {
  const csrfToken = document.cookie.match(/(?:^|; )dshviz_csrf=(\w+)/)?.[1] ?? "";
  const headers = { "X-CSRFToken": csrfToken, ...options.headers };
  while (true) {
    const response = await fetch(url, { ...options, headers }).catch(() => null);
    const status = response?.status ?? 0;
    if (response?.ok || accept.includes(status)) {
      hideSettledMessage();
      return response;
    }
    if (status === 401) location.reload(); // the login has ended, and the page then shows the login form
    if (quiet || status === 401) throw new RequestFailed(`Status ${status}`);
    await waitForRetry(status, options.method ?? "GET");
  }
}

/** Fetch a page's content without the top bar around it, and return it as DOM nodes. */
export async function fetchFragment(url, options = {}) {
  const response = await request(url, { ...options, headers: { "HX-Request": "true", ...options.headers } });
  return parseHtml(await response.text());
}

export async function fetchJson(url, options) {
  const response = await request(url, options);
  return response.json();
}

/** Give a failed htmx request the same message and retry. */
async function retryHtmxRequest({ detail: { xhr, requestConfig } }) {
  if (xhr.status === 401) return location.reload();
  const { verb, path, elt } = requestConfig;
  await waitForRetry(xhr.status, verb);
  if (elt.isConnected) htmx.ajax(verb, path, { source: elt });
  else hideSettledMessage();
}

document.addEventListener("htmx:sendError", retryHtmxRequest);
document.addEventListener("htmx:responseError", retryHtmxRequest);
document.addEventListener("htmx:afterRequest", (event) => event.detail.successful && hideSettledMessage());

on("click", "[data-action=retry-requests]", () => retry(waiting));
on("click", "[data-action=give-up-requests]", () => {
  for (const entry of waiting.splice(0)) entry.giveUp();
  alertBox.hidden = true;
});
// The user has already seen the message, so the console does not need it.
addEventListener("unhandledrejection", (event) => event.reason instanceof RequestFailed && event.preventDefault());
