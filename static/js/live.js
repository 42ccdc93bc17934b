// Keep an open page up to date. A cheap poll says when the store has changed; only then is anything fetched.
import { $, $$, address, changed, fragment, morph, param } from "./dom.js";
import { inspect, panes, part, reloadOpenCalls } from "./session.js";

const view = $("#view");
const news = $("#news");
let pulse = document.body.dataset.pulse;
let shown = $("#head")?.dataset.version;
let unseen = 0;
let catchingUp = false; // the reader was at the end, and the news did not fit in the last window

const atEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight < 60;
const rowCount = () => $$(".window [data-row]").length;

function morphLiveParts(fresh) {
  for (const element of $$("[data-live]")) morph(element, fresh.getElementById(element.id));
}

function showTitle(element) {
  if (element) document.title = `${element.dataset.title.trim()} · dshviz`;
}

async function refreshPage() {
  const fresh = await fragment(address());
  // The first sessions turn the welcome page into the list, with its filters.
  if ($("[data-live=all]") && !$("[data-live=all]", fresh)) location.reload();
  morphLiveParts(fresh);
  showTitle($("#listing"));
}

async function refreshView() {
  const windows = $$(".window");
  const last = windows.at(-1);
  const fresh = await fragment(last ? address({ at: last.dataset.first, until: null, tail: null }) : address());
  const [following, before] = [atEnd(), rowCount()];
  if (last && $(".window", fresh)) {
    const more = $(".load.later", fresh);
    morph(last, $(".window", fresh));
    if (more && !$(".load.later")) last.after(more);
    morphLiveParts(fresh);
  } else if (last || $(".window", fresh) || !$("[data-live]", view)) {
    view.replaceChildren(fresh);
  } else {
    morphLiveParts(fresh);
  }
  changed(view);
  for (const [at, earlier] of windows.slice(0, -1).entries()) {
    if (!$(".row [data-open]", earlier)) continue;
    const url = address({ at: earlier.dataset.first, until: windows[at + 1].dataset.first, rows: 1 });
    morph(earlier, $(".window", await fragment(url)));
  }
  reloadOpenCalls();
  if (!last) return;
  catchingUp = following && Boolean($(".load.later"));
  if (following) view.scrollTop = view.scrollHeight;
  else unseen += Math.max(rowCount() - before, 0);
  news.textContent = news.dataset.text.replace("#", unseen);
  news.hidden = !unseen;
}

async function refreshSession() {
  const [head, sidebar] = await Promise.all([fragment(part("head")), fragment(part("sidebar"))]);
  morph($("#sidebar"), $("#sidebar", sidebar));
  const { version } = $("#head", head).dataset;
  showTitle($("#head", head));
  if (version === shown) return;
  if ($(".rename").hidden) morph($("#head"), $("#head", head));
  await refreshView();
  if (!param("e") || $("#inspector [data-open]")) await inspect();
  shown = version;
}

async function poll() {
  try {
    const latest = await (await fetch("/pulse")).text();
    if (latest !== pulse) await (panes ? refreshSession() : refreshPage());
    pulse = latest;
    setTimeout(poll, document.hidden ? 2000 : 400);
  } catch {
    setTimeout(poll, 5000); // the server has stopped, and may come back
  }
}

function tick() {
  for (const timer of $$("[data-since]")) {
    const seconds = Math.max(Math.round((Date.now() - timer.dataset.since) / 1000), 0);
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    timer.textContent = hours ? `· ${hours}h ${minutes}m` : `· ${minutes}m ${seconds % 60}s`;
  }
}

if (panes) {
  news.addEventListener("click", () => {
    if ($(".load.later")) location.assign(address({ tail: 1, e: null, at: null, until: null }));
    else view.scrollTop = view.scrollHeight;
  });
  view.addEventListener("scroll", () => {
    if (!atEnd()) return;
    unseen = 0;
    news.hidden = true;
  });
  const opensAtEnd = param("tail") || ($("#head .status:is(.running, .waiting)") && !param("e") && !param("at"));
  if (opensAtEnd && $(".window") && ["story", "flow", "reasoning"].includes(panes.dataset.view)) view.scrollTop = view.scrollHeight;
  document.addEventListener("htmx:afterSettle", () => {
    if (catchingUp) view.scrollTop = view.scrollHeight;
    catchingUp &&= Boolean($(".load.later"));
  });
  setInterval(tick, 1000);
}
if (panes || $("[data-live]")) setTimeout(poll, 400);
