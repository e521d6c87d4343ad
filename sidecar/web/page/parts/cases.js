// Cases as cards, and any of them side by side with the image in hand.

import { fill, h } from "../dom.js";
import { viewerLink } from "../viewer.js";
import { caseAddress, dotted, findingsLine, label, patientID, patientName, shows } from "../words.js";
import { action, dialog, facts, rove } from "./controls.js";
import { clockFace, outlines, photograph } from "./outlines.js";

/** @typedef {{title: string, draw: () => Element}} Reference the image that cases are compared with */

export const large = 1024;

/**
 * @param {Akin.Case} image
 * @param {number} size of the longer side, in pixels
 */
export function picture({ thumbnail, cervigram }, size) {
  const src = `${thumbnail}&size=${size}`;
  if (!cervigram) {
    return h("img", { src, alt: "", loading: "lazy" });
  }
  const [first] = cervigram.markings;
  return photograph(src, cervigram, first && [size === large && clockFace(first.marking, cervigram), outlines(first.marking, first.proposal)]);
}

/** @param {Akin.Case} image */
const clinical = ({ cervigram }) =>
  cervigram && dotted(findingsLine(cervigram.findings), cervigram.markings[0]?.proposal && "Unconfirmed proposal");

/**
 * @param {Reference | undefined} reference
 * @param {Akin.Case[]} cases
 * @param {number} at
 */
function compare(reference, cases, at) {
  const other = h("figure");
  const position = h("span", { class: "muted", "aria-live": "polite" });
  /** @param {number} by */
  function step(by) {
    at = (at + by + cases.length) % cases.length;
    const image = cases[at];
    const { cervigram, cues = {} } = image;
    position.textContent = `${at + 1} of ${cases.length}`;
    fill(other, h("div", { class: "stage" }, picture(image, large)),
      h("figcaption", {},
        h("div", { class: "row spread" }, h("strong", {}, shows(image)),
          h("div", { class: "row" }, viewerLink(image, "Open study"), h("a", { class: "button", href: caseAddress(image) }, "Go to case"))),
        h("p", { class: "muted" }, h("bdi", {}, patientName(image)), " · ", dotted(patientID(image), image.study_date, image.archive, image.code)),
        facts([
          ["Findings", clinical(image)], ["Stage", cervigram && label(cervigram.stage)], ["Marked by", cervigram?.markings[0]?.author], ["Note", cervigram?.findings.note],
          ["Distance", image.distance?.toFixed(3)], ["By cue", dotted(...Object.entries(cues).map(([cue, d]) => `${cue} ${d.toFixed(2)}`))],
        ])));
  }
  step(0);
  const own = reference && h("figure", {}, h("div", { class: "stage" }, reference.draw()),
    h("figcaption", {}, h("strong", {}, "This image"), h("p", { class: "muted" }, h("bdi", {}, reference.title))));
  const pair = dialog("Side by side", "compare", h("div", { class: "pair" }, own, other),
    cases.length > 1 && h("div", { class: "row centre" }, action("← Previous", () => step(-1)), position, action("Next →", () => step(1), { autofocus: true })),
  );
  pair.addEventListener("keydown", ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) {
      step(by);
    }
  });
}

/**
 * @param {Akin.Case[]} cases
 * @param {Reference} [reference]
 */
export const cards = (cases, reference) =>
  rove(h("ol", { class: "cards" }, cases.map((image, n) =>
    h("li", { class: image.kind, "data-uid": image.sop_instance_uid },
      h("button", { type: "button", class: "card", onclick: () => compare(reference, cases, n) },
        h("span", { class: "stage" }, picture(image, 320)),
        h("strong", {}, shows(image)),
        clinical(image) && h("span", { class: "clinical" }, clinical(image)),
        h("bdi", { class: "muted" }, patientName(image)),
        h("span", { class: "muted row spread" }, h("span", {}, image.study_date), h("span", { title: "Distance: 0 is the same" }, image.distance?.toFixed(2)))),
      viewerLink(image, "Open study")))), ".card", ["ArrowLeft", "ArrowRight"]);
