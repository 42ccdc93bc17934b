import { copy } from "./copy.js";
import { $, $$, address, param } from "./dom.js";
import { goTo, panes, part, select, viewUrl } from "./session.js";
import { timelineKey } from "./timeline.js";

let stepped = null; // one event can have several rows, so the selection alone does not say where we are

function step(direction) {
  const rows = $$("main [data-row]").filter((row) => row.checkVisibility());
  const from = [stepped, ...rows].find((row) => rows.includes(row) && row.matches(".cursor, .selected, .chosen > *"));
  const top = ($("#view") ?? $("main")).getBoundingClientRect().top;
  const row = from ? rows[rows.indexOf(from) + direction] : rows.find((row) => row.getBoundingClientRect().top >= top);
  if (!row) return;
  $(".cursor")?.classList.remove("cursor");
  stepped = row;
  document.activeElement.blur();
  row.scrollIntoView({ block: "nearest" });
  if (row.dataset.e) select(row.dataset.e, { replace: true });
  else row.classList.add("cursor");
}

function open() {
  const row = $(".cursor") ?? $("main [data-row].selected");
  if (row?.matches("summary")) row.click();
  else if (row?.matches("a, tr")) location.assign((row.closest("a") ?? $("a", row)).href);
  else if (row) panes.classList.replace("no-inspector", "drawer-open") || panes.classList.add("drawer-open");
}

function back() {
  if ($(".menu[open]")) $(".menu[open]").open = false;
  else if ($(".drawer-open") && getComputedStyle($(".inspector")).position === "absolute") panes.classList.remove("drawer-open");
  else if (param("e")) location.assign(address({ e: null, line: null, seq: null }));
  else if ($("[data-clear-range]")) $("[data-clear-range]").click();
  else if (location.pathname !== "/") location.assign("/");
}

async function jump(target, backwards) {
  const { event } = await (await fetch(part("jump", { target, back: backwards ? 1 : null }))).json();
  if (event) goTo(event);
}

function otherSession(direction) {
  const links = $$("#sidebar a:not(.all)");
  links[links.findIndex((link) => link.ariaCurrent) + direction]?.click();
}

const search = () => ($("#content [name=q].grow") ?? $(".searchbox input")).select();
const EVERYWHERE = {
  "/": search,
  "?": () => $("#keys").togglePopover(),
  j: () => step(1),
  k: () => step(-1),
  y: () => copy(location.href),
  Enter: open,
  Escape: back,
};
const IN_SESSION = {
  J: () => jump("turn", false),
  K: () => jump("turn", true),
  e: () => jump("problem", false),
  E: () => jump("problem", true),
  "[": () => otherSession(-1),
  "]": () => otherSession(1),
  r: () => location.assign(viewUrl("raw")),
  g: () => ($("#go-seq") ? $("#go-seq").select() : location.assign(`${viewUrl("raw")}#go-seq`)),
  ...Object.fromEntries([..."wasdf"].map((key) => [key, () => timelineKey(key)])),
  ...Object.fromEntries([..."1234567890"].map((key, at) => [key, () => $$("[data-tab]")[at]?.click()])),
};

document.addEventListener("click", () => $(".cursor:not(summary)")?.classList.remove("cursor"));
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  let action = modified ? !event.altKey && event.key === "k" && search : EVERYWHERE[event.key] ?? (panes && IN_SESSION[event.key]);
  if (!modified && event.target.matches("input:not([type=checkbox]), select, textarea")) {
    action = event.key === "Escape" && (() => event.target.blur());
  }
  const browserHandlesIt = event.key === "Enter" ? event.target.matches("a, button, summary") : event.key === "Escape" && $("#keys:popover-open");
  if (!action || browserHandlesIt) return;
  event.preventDefault();
  action();
});
