// What the page knows of its document: the text in the file, and the user's unsaved draft.
import { $ } from "../dom.js";
import { callServer } from "./server.js";
import { taskQueue } from "./task-queue.js";

const STORE_DELAY_MS = 300;

export const pane = $("#document-pane");
const { outline, ...firstState } = JSON.parse(pane.dataset.state);
delete pane.dataset.state;

export const firstOutline = outline;
/** The file as it was last seen: its text, hash and anchors, and the problem if it cannot be read. */
export const saved = firstState;
/** Null, or the draft's text with the text and hash that it began from. */
export let draft = null;
/** This gets a "change" event when anything above changes, except through typing. */
export const fileEvents = new EventTarget();

const storageKey = `dshviz:draft:${pane.dataset.path}`;
const enqueue = taskQueue();
let storeTimer;

export const currentText = () => (draft ?? saved).text;
export const hasConflict = () => draft !== null && draft.baseHash !== saved.hash;

/** Call one of the pane's addresses. A failure is an error whose message is meant for the user. */
export async function askServer(url, body) {
  const answer = await callServer(url, { body, quiet: true }).catch(() => ({ error: pane.dataset.offline }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** Keep the draft in the browser. Return false if there is no room for it. */
function storeDraft() {
  try {
    if (draft) localStorage.setItem(storageKey, JSON.stringify(draft));
    else localStorage.removeItem(storageKey);
    return true;
  } catch {
    return false;
  }
}

/** Record what the user has typed. Text that equals the file's is no draft. */
export function setDraftText(text) {
  const base = draft ?? { baseText: saved.text, baseHash: saved.hash };
  draft = text === saved.text ? null : { ...base, text };
  clearTimeout(storeTimer);
  if (draft) storeTimer = setTimeout(storeDraft, STORE_DELAY_MS);
  else storeDraft();
}

/** Replace the draft with one that began from the file's present text. This ends a conflict. */
export function restartDraft(text) {
  draft = null;
  setDraftText(text);
  fileEvents.dispatchEvent(new Event("change"));
}

function takeState(state) {
  const isSame = (key) => JSON.stringify(state[key]) === JSON.stringify(saved[key]);
  if (["hash", "anchors", "problem"].every(isSame)) return;
  const hasNewText = state.hash !== saved.hash;
  Object.assign(saved, state);
  if (draft?.text === saved.text) setDraftText(saved.text);
  fileEvents.dispatchEvent(new Event("change"));
  if (hasNewText) document.dispatchEvent(new CustomEvent("workspace:document-changed"));
}

const fetchState = async () => takeState(await askServer(`${pane.dataset.stateUrl}?hash=${saved.hash}`));

/** Ask the server whether the file or its anchors have changed. */
export const checkFile = () => enqueue(fetchState);

async function write(url) {
  const text = currentText();
  let state;
  try {
    state = await askServer(url, text);
  } catch (error) {
    await fetchState(); // this shows the conflict, if that is the cause
    throw error;
  }
  // The user may have typed on, and that text began from what was just saved.
  const typed = currentText();
  if (state.text === text || typed === text) {
    draft = typed === text ? null : { text: typed, baseText: text, baseHash: state.hash };
    storeDraft();
  }
  takeState(state);
  fileEvents.dispatchEvent(new Event("change"));
}

/** Write the draft to the file, unless they conflict. */
export const saveFile = () =>
  enqueue(() => draft && !hasConflict() && write(`${pane.dataset.saveUrl}?hash=${draft.baseHash}`));

/** Write the shown text to a file that was deleted. */
export const restoreFile = () => enqueue(() => write(pane.dataset.restoreUrl));

/** Return how the draft differs from the file, and the text with the changes of both if they can be combined. */
export function compareDraft() {
  const form = new FormData();
  form.append("draft", new Blob([draft.text]));
  form.append("base", new Blob([draft.baseText]));
  return askServer(pane.dataset.compareUrl, form);
}

function loadDraft() {
  draft = JSON.parse(localStorage.getItem(storageKey));
  if (draft) setDraftText(draft.text);
}

loadDraft();
// Back can show this page from the browser's memory, and a later page may have changed the draft.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  loadDraft();
  fileEvents.dispatchEvent(new Event("change"));
});
addEventListener("pagehide", () => draft && storeDraft());
addEventListener("beforeunload", (event) => {
  if (draft && !storeDraft()) event.preventDefault();
});
