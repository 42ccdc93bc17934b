// Draws a discussion's tree on a canvas that pans and zooms, and moves through it with the arrow keys.
import { $, $$, clamp, on, onNewContent } from "../dom.js";
import { NODE_HEIGHT_PX, NODE_WIDTH_PX, lineToParent, placeNodes } from "./tree-layout.js";
import { goTo } from "./updates.js";

const MARGIN_PX = 12;
const MIN_ZOOM = 0.1;
const MAX_ZOOM = 2;
const ZOOM_STEP = 1.25;

const viewport = $("#tree-viewport");
const canvas = $("#tree-canvas");
const previewNode = $("#preview-node");
const storageKey = `dshviz:canvas:${viewport.dataset.discussion}`;
const view = JSON.parse(sessionStorage.getItem(storageKey)) ?? { x: MARGIN_PX, y: MARGIN_PX, zoom: 1 };
let places = new Map();

const nodes = () => $$("#tree-nodes > a");
const currentNode = () => $("#tree-nodes > [aria-current]");
const childrenOf = (parentId) => nodes().filter((node) => node.dataset.parent === parentId);

function draw() {
  const question = $("#next-question")?.elements.question.value.trim();
  previewNode.hidden = !question;
  previewNode.dataset.parent = currentNode()?.id;
  $(".title", previewNode).textContent = question?.slice(0, 100);
  places = placeNodes(question ? [...nodes(), previewNode] : nodes());
  for (const { node, x, y } of places.values()) node.style.translate = `${x}px ${y}px`;
  const [lines, previewLine] = $$("svg:not(.icon) > path", canvas);
  lines.setAttribute("d", nodes().map((node) => lineToParent(places.get(node.id))).join(""));
  previewLine.setAttribute("d", question ? lineToParent(places.get(previewNode.id)) : "");
  // The canvas moves only to a node that is new to the user, so a pan of their own stays.
  const wanted = question ? previewNode : currentNode();
  if (wanted && wanted.id !== view.shown && viewport.offsetWidth) bringIntoView(wanted);
}

function moveView(changes) {
  Object.assign(view, changes);
  canvas.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
  sessionStorage.setItem(storageKey, JSON.stringify(view));
}

function bringIntoView(node) {
  const { x, y } = places.get(node.id);
  const within = (offset, start, size, room) =>
    clamp(offset, MARGIN_PX - start * view.zoom, room - MARGIN_PX - (start + size) * view.zoom);
  moveView({
    x: within(view.x, x, NODE_WIDTH_PX, viewport.offsetWidth),
    y: within(view.y, y, NODE_HEIGHT_PX, viewport.offsetHeight),
    shown: node.id,
  });
}

/** Zoom, and keep the given point of the viewport where it is. */
function zoomBy(factor, x = viewport.offsetWidth / 2, y = viewport.offsetHeight / 4) {
  const zoom = clamp(view.zoom * factor, MIN_ZOOM, MAX_ZOOM);
  const change = zoom / view.zoom;
  moveView({ zoom, x: x - (x - view.x) * change, y: y - (y - view.y) * change });
}

function showWholeTree() {
  const width = Math.max(...[...places.values()].map((place) => place.x)) + NODE_WIDTH_PX;
  const height = Math.max(...[...places.values()].map((place) => place.y)) + NODE_HEIGHT_PX;
  const room = (size) => size - 2 * MARGIN_PX;
  const zoom = Math.min(room(viewport.offsetWidth) / width, room(viewport.offsetHeight) / height);
  moveView({ x: MARGIN_PX, y: MARGIN_PX, zoom: clamp(zoom, MIN_ZOOM, 1) });
}

function nodeInDirection(key) {
  const node = currentNode();
  const siblings = childrenOf(node.dataset.parent);
  return {
    ArrowUp: document.getElementById(node.dataset.parent),
    ArrowDown: childrenOf(node.id)[0],
    ArrowLeft: siblings[siblings.indexOf(node) - 1],
    ArrowRight: siblings[siblings.indexOf(node) + 1],
  }[key];
}

viewport.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = viewport.getBoundingClientRect();
  if (event.ctrlKey || event.metaKey) zoomBy(ZOOM_STEP ** -Math.sign(event.deltaY), event.x - left, event.y - top);
  else moveView({ x: view.x - event.deltaX, y: view.y - event.deltaY });
}, { passive: false });
viewport.addEventListener("pointerdown", (event) => {
  if (!event.target.closest("a")) viewport.setPointerCapture(event.pointerId);
});
viewport.addEventListener("pointermove", (event) => {
  if (!viewport.hasPointerCapture(event.pointerId)) return;
  moveView({ x: view.x + event.movementX, y: view.y + event.movementY });
});
on("focusin", "#tree-nodes > a:focus-visible", bringIntoView);
on("click", "[data-zoom]", ({ dataset: { zoom } }) => {
  if (zoom === "fit") showWholeTree();
  else zoomBy(zoom === "in" ? ZOOM_STEP : 1 / ZOOM_STEP);
});
on("click", ".tree-node[data-compare-url]", (link, event) => {
  if (!(event.shiftKey || event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  goTo(link.dataset.compareUrl);
});
// Elsewhere the arrow keys scroll, or move the text cursor.
on("keydown", "body", (body, event) => {
  const isForTree = event.target === body || event.target.closest(".tree-pane, .work-bar");
  if (!event.key.startsWith("Arrow") || event.altKey || !isForTree || !$("#next-question")) return;
  event.preventDefault();
  event.stopPropagation();
  const next = nodeInDirection(event.key);
  if (!next) return;
  // The mark moves at once, so that a second key press goes on from there.
  currentNode().ariaCurrent = null;
  next.ariaCurrent = "true";
  goTo(next.href, { replace: true });
}, { capture: true });
on("input", "#next-question", draw);
moveView({});
onNewContent(draw);
