// The history of an image: all that people have said of its picture.

import { callOnImage } from "../api.js";
import { h } from "../dom.js";
import { whileOnScreen } from "../router.js";
import { findingsLine, humanize, joinWithDots, localTime, namedFindingsLine, personName } from "../words.js";
import { openDialog } from "./controls.js";
import { mutedParagraph } from "./layout.js";

/** @param {Akin.Summary} image */
export async function openHistory(image) {
  /** @type {Akin.History} */
  const { entries } = await whileOnScreen(callOnImage(image, "GET /history"));
  if (entries.length === 0) {
    openDialog("History", "ask", mutedParagraph("No one has corrected, marked or described this image."));
    return;
  }
  const items = entries.map((entry) => {
    const who = h("bdi", {}, personName(entry.by ?? "") || "Name not kept");
    return h("li", {}, h("p", {}, describeEntry(entry)), mutedParagraph(who, " · ", localTime(entry.at)));
  });
  openDialog("History", "ask", h("ol", { class: "history" }, items));
}

/**
 * Puts what a person has said in words, with the code of a tag.
 * @param {Akin.HistoryEntry} entry
 */
export function describeEntry(entry) {
  const code = !entry.withdrawn && entry.code;
  return [entryInWords(entry), code && " ", code && h("code", { class: "whole" }, code)];
}

/** @param {Akin.HistoryEntry} entry */
function entryInWords(entry) {
  if (entry.subject === "collection") {
    const verb = entry.withdrawn ? "Taken out of" : "Saved to";
    return joinWithDots(`${verb} the collection ${entry.collection}`, entry.note);
  }
  if (entry.subject === "dismissal") {
    return "A marking from the archive was set aside";
  }
  if (entry.elsewhere) {
    return `Not of this examination, but of another in which the picture was filed: ${describeValue(entry)}`;
  }
  const author = personName(entry.author ?? "") || "no name";
  const subject = entry.subject === "marking" ? `Marking by ${author}` : humanize(entry.subject);
  return entry.withdrawn ? `${subject} withdrawn` : `${subject}: ${describeValue(entry)}`;
}

/** @param {Akin.HistoryEntry} entry */
function describeValue({ subject, meaning, marking, stage, findings = {}, named = {} }) {
  if (marking) {
    const types = (marking.regions ?? []).map((region) => region.type.replaceAll("_", " "));
    return types.join(", ") || "no region";
  }
  if (subject === "findings" || subject === "image_findings") {
    return joinWithDots(findingsLine(findings), findings.note, namedFindingsLine(Object.entries(named))) || "none";
  }
  if (stage) {
    return stage.replaceAll("_", " ");
  }
  return meaning ?? "";
}
