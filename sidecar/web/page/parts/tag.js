// An image's IRMA tag, and what became of its report.

import { h } from "../dom.js";
import { site } from "../site.js";
import { capitalize, localTime, percent } from "../words.js";
import { mutedParagraph } from "./layout.js";
import { sentenceForUser, warningNotice, withCodeSpans } from "./notice.js";

/** @type {Record<string, {text: string, tone?: "good" | "warn" | "bad"}>} */
const badges = {
  // These are the states of a report.
  sent: { text: "Reported", tone: "good" },
  pending: { text: "Sending" },
  // The archive has refused a failed report, or has lost it.
  failed: { text: "Report not in the archive", tone: "bad" },
  withdrawn: { text: "Not reported" },

  // These are the states of a report that only takes an earlier one back.
  withdrawal_sent: { text: "Report withdrawn" },
  withdrawal_pending: { text: "Withdrawing the report" },
  withdrawal_failed: { text: "Withdrawal not in the archive", tone: "bad" },

  // These are the reasons why a pending report is not being sent.
  waiting_reports_off: { text: "Waits: reports off", tone: "warn" },
  waiting_archive_down: { text: "Waits: archive down", tone: "warn" },
  waiting_image_not_in_archive: { text: "Waits for its image", tone: "warn" },
  waiting_refused: { text: "Waits for a retry", tone: "warn" },

  // These are the reasons why a report is held back.
  unsure: { text: "Unsure", tone: "warn" },
  header_disagrees: { text: "Header disagrees", tone: "warn" },
  no_model: { text: "No model" },
  reports_off: { text: "Reports off" },
  unreportable: { text: "Cannot be reported" },
  model_unapproved: { text: "Model not approved" },
  not_asked: { text: "In Akin only" },
};

/** @type {Record<string, string>} these say what a reader finds in the archive, by the state of a withdrawal */
const withdrawalNotes = {
  withdrawal_sent: "The earlier report no longer holds, and the archive has a withdrawal of it.",
  withdrawal_pending: "The earlier report no longer holds, and its withdrawal is on the way to the archive.",
  withdrawal_failed: "The earlier report no longer holds, but the archive lacks its withdrawal.",
};

/** @param {Akin.Reported["report"]} report */
function stateOf(report) {
  const withdrawalState = `withdrawal_${report?.state}`;
  return report?.is_withdrawal && withdrawalState in badges ? withdrawalState : report?.state;
}

/**
 * Returns a badge that says why a report is held back, or else what state it is in.
 * @param {Akin.Reported} reported
 */
export function reportBadge({ report, held }) {
  const waitingState = report?.waiting && `waiting_${report.waiting.reason}`;
  const state = held?.reason ?? waitingState ?? stateOf(report);
  if (!state) {
    return undefined;
  }
  const { text, tone = "" } = badges[state] ?? { text: state };
  return h("span", { class: `badge ${tone}` }, text);
}

/**
 * Returns the report's badge with its explanation.
 * @param {Akin.Reported} reported
 */
export function reportLine(reported) {
  const { report, held } = reported;
  if (!report && !held) {
    return undefined;
  }
  const state = stateOf(report) ?? "";
  const earlierNote = held && state === "sent" ? "The archive holds an earlier report." : withdrawalNotes[state];
  const sentences = [held && sentenceForUser(held), earlierNote, report && whyNotSent(report)].filter(Boolean);
  const explanation = sentences.length > 0 && h("span", { class: "muted" }, withCodeSpans(sentences.join(" ")));
  return h("p", { class: "report" }, reportBadge(reported), explanation);
}

/**
 * Says why a report is not in the archive, and when Akin tries again. It returns nothing if all is well.
 * @param {NonNullable<Akin.Reported["report"]>} report
 */
function whyNotSent({ state, waiting, error }) {
  if (waiting) {
    const nextAttempt = waiting.next_attempt ? ` The next attempt is on ${localTime(waiting.next_attempt)}.` : "";
    return sentenceForUser(waiting) + nextAttempt;
  }
  if (state === "failed" && error) {
    const plain = "the archive has refused the report or has lost it; an administrator can send it again";
    return sentenceForUser({ detail: error, plain });
  }
  return undefined;
}

/**
 * Returns how sure a model is of a tag. For an image unlike those that it learnt from, that is a badge, since a
 * percentage would make a guess look like a finding.
 * @param {Akin.Annotation} tag
 */
export function modelConfidence(tag) {
  if (tag.unfamiliar || tag.unusual) {
    return h("span", { class: "badge warn" }, tag.unfamiliar ? "Unfamiliar image" : "Unusual image");
  }
  return confidenceMeter(tag.confidence);
}

/**
 * Returns a bar with a percentage, which has a warning colour below the report threshold.
 * @param {number} confidence from 0 to 1
 */
function confidenceMeter(confidence) {
  const isLow = confidence < site.status.report_threshold;
  const bar = h("progress", { value: confidence, "aria-hidden": "true" });
  return h("span", { class: isLow ? "confidence low" : "confidence" }, bar, percent(confidence));
}

/**
 * Returns a tag in words and as a code, with its warnings and a row for each axis.
 * A tag that a person corrected has no confidence to show.
 * @param {Akin.Annotation} tag
 */
export function tagDetails(tag) {
  const isFromModel = !tag.corrected_by;
  const origin = isFromModel ? `model ${tag.model}` : `corrected by ${tag.corrected_by}`;
  const summary = h(
    "div",
    {},
    h("p", { class: "meaning" }, capitalize(tag.meaning)),
    mutedParagraph(h("code", {}, tag.code), " · ", origin),
  );
  const axisRows = tag.axes.map((axis, index) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, capitalize(axis.name)),
      h("td", {}, h("code", {}, axis.code)),
      h("td", {}, capitalize(axis.meaning)),
      h("td", {}, isFromModel && axisConfidence(tag, index)),
    ),
  );
  return [
    h("div", { class: "row spread" }, summary, isFromModel && modelConfidence(tag)),
    isFromModel && unfamiliarNotice(tag),
    tag.turn > 0 && mutedParagraph(`This image is turned ${tag.turn}° clockwise. It is tagged and searched upright.`),
    tag.contradictions && contradictionsNotice(tag.contradictions),
    h("table", { class: "axes" }, h("tbody", {}, axisRows)),
    tag.witnesses && h("details", {}, h("summary", {}, "What the tag is based on"), tag.witnesses.map(witnessLine)),
  ];
}

/**
 * Returns a warning if the image is unlike those that the model learnt from.
 * @param {Akin.Annotation} tag
 */
function unfamiliarNotice(tag) {
  if (tag.test_pattern) {
    return warningNotice("This image looks like a drawing or a test pattern, so it gets no tag.");
  }
  if (tag.unfamiliar) {
    return warningNotice("This image is unlike those that the model learnt from, so its pixels give no tag.");
  }
  if (tag.unusual) {
    return warningNotice("This image is unlike most of those that the model learnt from, so its tag is only a guess.");
  }
  return undefined;
}

/**
 * Returns the confidence in an axis. An unknown axis gets nothing.
 * A tag from an earlier version has no confidence for an axis that the header gave, and gets the word "header".
 * @param {Akin.Annotation} tag
 * @param {number} index of the axis
 */
function axisConfidence(tag, index) {
  const axis = tag.axes[index];
  if (axis.confidence > 0 && !axis.code.startsWith("*")) {
    return confidenceMeter(axis.confidence);
  }
  if (!axis.code.startsWith("*")) {
    return h("span", { class: "muted" }, "header");
  }
  return undefined;
}

/** @param {NonNullable<Akin.Annotation["witnesses"]>[number]} witness */
function witnessLine({ name, text, meaning, learnt, overruled }) {
  const who = text ? `${capitalize(name)} “${text}”` : capitalize(name);
  const remarks = [learnt && ", as learnt at this site", overruled && " (overruled)"];
  return mutedParagraph(`${who}: ${meaning || "not understood"}`, remarks);
}

/** @param {NonNullable<Akin.Annotation["contradictions"]>} contradictions */
function contradictionsNotice(contradictions) {
  const lines = contradictions.map(({ attribute, header, pixels }) =>
    h("p", {}, `${attribute} says “${header}”, but the pixels show “${pixels}”.`),
  );
  return h("div", { class: "notice warn" }, h("div", {}, lines));
}
