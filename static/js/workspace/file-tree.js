// The file tree. It loads a subfolder when that is unfolded, and remembers which are unfolded.
import { $, $$, on } from "../dom.js";
import { fetchFragment } from "../requests.js";
import "./side-panes.js";

const tree = $("#file-tree");
const root = $(".tree-root", tree);
const storageKey = `dshviz:unfolded:${tree.dataset.url}`;
const unfolded = new Set(JSON.parse(sessionStorage.getItem(storageKey)));

function fetchLevel(path, start = 0) {
  return fetchFragment(`${tree.dataset.url}?${new URLSearchParams({ path, start, current: tree.dataset.current })}`);
}

/** Unfold the remembered subfolders among some rows, and load what they hold. */
async function unfoldRemembered(rows) {
  const folders = $$("details:not([open])", rows).filter((folder) => unfolded.has(folder.dataset.path));
  await Promise.all(folders.map(async (folder) => {
    await fill($("ul", folder), folder.dataset.path);
    folder.open = true;
  }));
}

async function fill(list, path) {
  const rows = await fetchLevel(path);
  await unfoldRemembered(rows);
  list.replaceChildren(rows);
}

on("toggle", ".tree-root details", (folder) => {
  unfolded[folder.open ? "add" : "delete"](folder.dataset.path);
  sessionStorage.setItem(storageKey, JSON.stringify([...unfolded]));
  if (folder.open && !$("li", folder)) fill($("ul", folder), folder.dataset.path);
}, { capture: true });
on("toggle", "#file-tree .menu[open]", (menu) => $("[name=name]", menu).focus(), { capture: true });
on("click", ".tree-root button", async (button) => {
  button.disabled = true;
  button.parentElement.replaceWith(await fetchLevel(button.dataset.path, button.dataset.start));
});

if (root) {
  await unfoldRemembered(root);
  $("[aria-current]", root)?.scrollIntoView({ block: "nearest" });
  // Another program may have added or removed files. Under the pointer, new rows could take a click from the user.
  addEventListener("focus", () => tree.matches(":hover") || fill(root, ""));
}
