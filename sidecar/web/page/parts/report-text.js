// The radiologists' own reports: the box that searches them, a sentence beside an image, and the whole text.

import { h } from "../dom.js";
import { site } from "../site.js";
import { capitalize, joinWithDots } from "../words.js";
import { field } from "./controls.js";
import { mutedParagraph, section } from "./layout.js";

/**
 * The sentence that was last shown beside each image, by its UID. The case page marks it in the whole report.
 * It is kept here because an address would put it in the browser's history.
 * @type {Map<string, string>}
 */
const shownSentences = new Map();

/** Forgets the sentences, which would show the next user what this one searched for. */
export function forgetSentences() {
  shownSentences.clear();
}

/** Returns the box for words of the report, if the user may see reports and Akin has or takes any. */
export function saysField() {
  if (!site.status.report_text) {
    return undefined;
  }
  const wordsBox = h("input", {
    type: "search",
    name: "says",
    placeholder: "effusion",
    title: 'The report must mention every word. A negated mention, such as "no effusion", does not count.',
  });
  return field("Report says", wordsBox);
}

/**
 * Returns the sentence of an image's report as a quotation, if there is one.
 * @param {Akin.Summary} image
 */
export function reportSentence({ sop_instance_uid: uid, report_sentence: sentence }) {
  if (!sentence) {
    return undefined;
  }
  shownSentences.set(uid, sentence);
  return h("q", { class: "report-sentence", dir: "auto", title: sentence }, sentence);
}

/**
 * Returns a section with the whole reports on an image, if there are any.
 * @param {Akin.Image} record
 */
export function reportTextSection({ sop_instance_uid: uid, report_texts: reports }) {
  if (!reports) {
    return undefined;
  }
  const sentence = shownSentences.get(uid)?.replace(/…$/, "");
  const parts = reports.map((report) => [
    mutedParagraph(joinWithDots(capitalize(report.status), report.author, report.written_at?.split("T")[0])),
    h("p", { class: "report-text", dir: "auto" }, withMark(report.text, sentence)),
  ]);
  return section("Radiologist's report", undefined, ...parts.flat());
}

/**
 * @param {string} text
 * @param {string | undefined} sentence is marked, if the text has it
 */
function withMark(text, sentence) {
  if (!sentence || !text.includes(sentence)) {
    return text;
  }
  const start = text.indexOf(sentence);
  return [text.slice(0, start), h("mark", {}, sentence), text.slice(start + sentence.length)];
}
