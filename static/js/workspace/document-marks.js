// Shows in the document what the page is about: a discussion's passage, or the target of a proposal.
import { $, on, onNewContent } from "../dom.js";
import { reloadDocument, showAnchor, showRange } from "./document-pane.js";

let shownRange = "";

async function showProposalTarget() {
  const range = $("#outcome")?.dataset.range ?? "";
  if (range === shownRange) return;
  shownRange = range;
  if (!range) return;
  await reloadDocument(); // the range may be in a text that was just applied
  showRange(...range.split(":"));
}

on("change", "#target-menu", ({ value }) => showRange(...value.split(":").slice(1)));
onNewContent(showProposalTarget);
if ($("#work").dataset.anchor) showAnchor($("#work").dataset.anchor);
