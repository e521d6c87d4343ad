// An image's IRMA tag, and what became of its report.

import { h } from "../dom.js";
import { site } from "../site.js";
import { capital, percent, sentence } from "../words.js";
import { prose, warning } from "./notice.js";

/** @type {Record<string, [text: string, tone: string]>} by a report's state, or the reason why there is none */
const states = {
  sent: ["Reported", "good"], pending: ["Sending", ""], failed: ["Report refused", "bad"], withdrawn: ["Withdrawn", ""],
  unsure: ["Unsure", "warn"], header_disagrees: ["Header disagrees", "warn"], no_model: ["No model", ""],
  reports_off: ["Reports off", ""], unreportable: ["Cannot be reported", ""], model_unapproved: ["Model not approved", ""], not_asked: ["In Akin only", ""],
};

/** @param {Akin.Reported} reported */
export function reportBadge({ report, held }) {
  const state = held?.reason ?? report?.state;
  const [text, tone] = states[state ?? ""] ?? [state, ""];
  return state && h("span", { class: `badge ${tone}` }, text);
}

/** @param {Akin.Reported} reported */
export function reportLine(reported) {
  const { report, held } = reported;
  const detail = held?.detail ?? report?.error;
  const outdated = held && report?.state === "sent" && " The archive holds an earlier report.";
  return (report || held) && h("p", { class: "report" }, reportBadge(reported), detail && h("span", { class: "muted" }, prose(sentence(detail)), outdated));
}

/** @param {number} value */
export const confidence = (value) =>
  h("span", { class: value < site.status.report_threshold ? "confidence low" : "confidence" },
    h("progress", { value, "aria-hidden": "true" }), percent(value));

/**
 * The model's confidence is only about what it stated itself.
 * @param {Akin.Annotation} tag
 * @param {number} n
 */
function axisConfidence({ axes, pixel_code }, n) {
  if (!pixel_code.split("-")[n].startsWith("*")) {
    return confidence(axes[n].confidence);
  }
  return !axes[n].code.startsWith("*") && h("span", { class: "muted" }, "header");
}

/** @param {Akin.Annotation} tag */
export const tagDetails = (tag) => [
  h("div", { class: "row spread" },
    h("div", {}, h("p", { class: "meaning" }, capital(tag.meaning)),
      h("p", { class: "muted" }, h("code", {}, tag.code), " · ", tag.corrected_by ? `corrected by ${tag.corrected_by}` : `model ${tag.model}`)),
    !tag.corrected_by && confidence(tag.confidence)),
  !tag.corrected_by && tag.unfamiliar && warning("This image is unlike those that the model learnt from."),
  tag.contradictions && h("div", { class: "notice warn" }, h("div", {},
    tag.contradictions.map((c) => h("p", {}, `${c.attribute} says “${c.header}”, but the pixels show “${c.pixels}”.`)))),
  h("table", { class: "axes" }, h("tbody", {}, tag.axes.map((axis, n) =>
    h("tr", {}, h("th", { scope: "row" }, capital(axis.name)), h("td", {}, h("code", {}, axis.code)), h("td", {}, capital(axis.meaning)),
      h("td", {}, !tag.corrected_by && axisConfidence(tag, n)))))),
];
