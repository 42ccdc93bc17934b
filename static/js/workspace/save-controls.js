// The Save button, and the banners for a conflict, a file that cannot be read and a request that failed.
import { $, on } from "../dom.js";
import {
  compareDraft, currentText, draft, fileEvents, hasConflict, restartDraft, restoreFile, saved, saveFile,
} from "./document-file.js";

const SAVED_NOTE_MS = 2000;

const conflictBanner = $("#document-conflict");
const combineButton = $("[data-draft=combine]");
const savedNote = $("#document-saved");
let savedNoteTimer;

export function showError(message) {
  $("#document-error").hidden = !message;
  $("#document-error > p").textContent = message;
}

export function showSaveState() {
  $("#draft-actions").hidden = !draft || hasConflict() || Boolean(saved.problem);
  conflictBanner.hidden = !hasConflict() || Boolean(saved.problem);
  $("#document-problem").hidden = !saved.problem;
  $("#document-problem b").textContent = saved.problem?.message;
  $("[data-draft=restore]").hidden = !saved.problem?.isMissing;
  if (draft) savedNote.textContent = "";
}

/** Save the draft, if there is one. Resolve to false if it stays unsaved; the pane then says why. */
export async function saveDraft() {
  if (!draft) return true;
  showError("");
  await saveFile().catch((error) => hasConflict() || saved.problem || showError(error.message));
  if (draft) return false;
  savedNote.textContent = savedNote.dataset.text;
  clearTimeout(savedNoteTimer);
  savedNoteTimer = setTimeout(() => (savedNote.textContent = ""), SAVED_NOTE_MS);
  return true;
}

/** Show how the draft and the file differ. Return the text with the changes of both, or null if there is none. */
async function showComparison() {
  if (!hasConflict()) return null;
  const text = currentText();
  const { hash, diff, merged } = await compareDraft();
  if (hash !== saved.hash || text !== currentText()) return null;
  $(".diff", conflictBanner).innerHTML = diff;
  combineButton.hidden = merged === null;
  return merged;
}

function saveInstead(text) {
  restartDraft(text);
  return saveDraft();
}

const ACTIONS = {
  save: saveDraft,
  restore: restoreFile,
  discard: () => restartDraft(saved.text),
  overwrite: () => saveInstead(currentText()),
  combine: async () => {
    const merged = await showComparison();
    if (merged !== null) await saveInstead(merged);
  },
};

async function reportingErrors(action) {
  try {
    await action();
  } catch (error) {
    showError(error.message);
  }
}

function showFileState() {
  showSaveState();
  reportingErrors(showComparison);
}

on("click", "[data-draft]", (button) => {
  showError("");
  reportingErrors(ACTIONS[button.dataset.draft]);
});
$("details", conflictBanner).addEventListener("toggle", showFileState);
fileEvents.addEventListener("change", showFileState);
// This listens on the way down, because the editor keeps its keys from the rest of the page.
document.addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  saveDraft();
}, { capture: true });
showFileState();
