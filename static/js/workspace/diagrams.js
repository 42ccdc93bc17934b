// Mermaid diagrams in the preview and in answers, and the viewer that enlarges one.
import { $, $$, clamp, isDark, on, onNewContent, systemIsDark } from "../dom.js";
import { taskQueue } from "./task-queue.js";

const MERMAID_URL = new URL("../../vendor/mermaid/mermaid.min.js", import.meta.url);
const STAGE_PADDING = 40;

const viewer = $("#diagram-viewer");
const stage = $(".diagram-stage");
const enqueue = taskQueue();
let mermaidLoaded;

/** Load Mermaid, which is large, when the first diagram needs it. */
function loadMermaid() {
  mermaidLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: MERMAID_URL, onload, onerror }));
  });
  return mermaidLoaded;
}

/** Return a diagram as an image. The content security policy forbids its styles inline, and an image runs no script. */
async function drawImage(source, theme) {
  await loadMermaid();
  mermaid.initialize({ startOnLoad: false, securityLevel: "strict", theme });
  const { svg } = await mermaid.render("diagram", source);
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  image.alt = source;
  image.draggable = false;
  const [, width, height] = svg.match(/viewBox="\S+ \S+ (\S+) (\S+)"/);
  Object.assign(image.style, { width: `${width}px`, aspectRatio: `${width} / ${height}` });
  await image.decode();
  return image;
}

async function draw(figure, theme) {
  let result;
  try {
    const image = await drawImage($("code", figure).textContent, theme);
    result = document.createElement("button");
    result.title = result.ariaLabel = viewer.dataset.enlarge;
    result.append(image);
  } catch (error) {
    result = document.createElement("figcaption");
    result.textContent = `${viewer.dataset.badDiagram} ${error.message ?? MERMAID_URL.pathname}`;
  }
  URL.revokeObjectURL($("img", figure)?.src);
  $(":scope > :not(pre)", figure)?.remove();
  figure.append(result);
}

/** Draw each diagram that is not yet drawn in the present theme. */
function drawDiagrams() {
  const theme = isDark() ? "dark" : "default";
  for (const figure of $$(`.diagram:not([data-drawn-in="${theme}"])`)) {
    figure.dataset.drawnIn = theme;
    enqueue(() => draw(figure, theme));
  }
}

/** Zoom the enlarged diagram, and keep its middle where it is. */
function zoomBy(factor) {
  const image = $("img", stage);
  const before = image.getBoundingClientRect();
  const box = stage.getBoundingClientRect();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  image.style.width = `${clamp(before.width * factor, 100, 20_000)}px`;
  const after = image.getBoundingClientRect();
  const scale = after.width / before.width;
  stage.scrollBy(after.x + (x - before.x) * scale - x, after.y + (y - before.y) * scale - y);
}

on("click", ".diagram > button", (button) => {
  const image = $("img", button).cloneNode();
  stage.replaceChildren(image);
  viewer.showModal();
  const { width, height } = image.getBoundingClientRect();
  zoomBy(Math.min((stage.clientWidth - STAGE_PADDING) / width, (stage.clientHeight - STAGE_PADDING) / height, 3));
});
on("click", "[data-zoom-by]", (button) => zoomBy(Number(button.dataset.zoomBy)));
viewer.addEventListener("click", (event) => event.target === viewer && viewer.close());
// The site's shortcuts would take Esc from the dialog.
viewer.addEventListener("keydown", (event) => event.stopPropagation());
stage.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 300));
});
stage.addEventListener("pointermove", (event) => {
  const dragsImage = event.buttons === 1 && event.pointerType === "mouse" && event.target !== stage;
  if (dragsImage) stage.scrollBy(-event.movementX, -event.movementY);
});
onNewContent(drawDiagrams);
systemIsDark.addEventListener("change", drawDiagrams);
new MutationObserver(drawDiagrams).observe(document.documentElement, { attributeFilter: ["data-theme"] });
