// Cases as a grid of cards. A click on a card opens a dialog that shows the case beside the image being searched with.

import { h, setContent } from "../dom.js";
import { viewerLink } from "../viewer.js";
import {
  briefFindings,
  caseAddress,
  describeImage,
  findingFacts,
  findingsLine,
  humanize,
  joinWithDots,
  patientID,
  patientName,
  sexAndAge,
} from "../words.js";
import { actionButton, moveFocusWithArrows, openDialog } from "./controls.js";
import { factList, mutedParagraph } from "./layout.js";
import { picture, pictureSizes } from "./picture.js";
import { reportSentence } from "./report-text.js";

/**
 * @typedef {object} Reference the image that cases are compared with
 * @property {string} title
 * @property {() => Element} draw
 * @property {() => Akin.Case | undefined} [record] returns its present record, if it is stored
 */

/**
 * @param {Akin.Case[]} cases
 * @param {Reference} [reference] without one, the dialog shows a case alone
 */
export function caseCards(cases, reference) {
  const cards = cases.map((image, index) => caseCard(image, () => openComparison(reference, cases, index)));
  const list = h("ol", { class: "cards" }, cards);
  moveFocusWithArrows(list, ".card", { previous: "ArrowLeft", next: "ArrowRight" });
  return list;
}

/**
 * @param {Akin.Case} image
 * @param {() => void} onClick
 */
function caseCard(image, onClick) {
  const clinical = joinWithDots(briefFindings(image), proposalRemark(image));
  const distance = h("span", { title: "Distance: 0 is the same" }, image.distance?.toFixed(2));
  const button = h(
    "button",
    { type: "button", class: "card", onclick: onClick },
    h("span", { class: "stage" }, picture(image, pictureSizes.card)),
    h("strong", {}, describeImage(image)),
    clinical && h("span", { class: "clinical" }, clinical),
    reportSentence(image),
    image.caveat && h("span", { class: "caveat" }, image.caveat),
    h("bdi", { class: "muted" }, patientName(image)),
    sexAndAge(image) && h("span", { class: "muted" }, sexAndAge(image)),
    h("span", { class: "muted row spread" }, h("span", {}, image.study_date), distance),
  );
  return h("li", { class: image.kind, "data-uid": image.sop_instance_uid }, button, viewerLink(image, "Open study"));
}

/**
 * Says so if a cervigram's marking is only a proposal.
 * @param {Akin.Case} image
 */
function proposalRemark({ cervigram }) {
  return cervigram?.markings[0]?.proposal && "Unconfirmed proposal";
}

/**
 * Opens the dialog that shows the reference and one case side by side. Buttons and arrow keys go through the cases.
 * @param {Reference | undefined} reference
 * @param {Akin.Case[]} cases
 * @param {number} startIndex
 */
function openComparison(reference, cases, startIndex) {
  let index = startIndex;
  const caseFigure = h("figure");
  const position = h("span", { class: "muted", "aria-live": "polite" });

  function draw() {
    const image = cases[index];
    position.textContent = `${index + 1} of ${cases.length}`;
    setContent(caseFigure, h("div", { class: "stage" }, picture(image, pictureSizes.large)), caseCaption(image));
  }

  /** @param {number} step -1 or 1; the first case follows the last */
  function move(step) {
    index = (index + step + cases.length) % cases.length;
    draw();
  }

  draw();
  const pair = h("div", { class: "pair" }, reference && referenceFigure(reference), caseFigure);
  const previous = actionButton("← Previous", () => move(-1));
  const next = actionButton("Next →", () => move(1), { autofocus: true });
  const navigation = cases.length > 1 && h("div", { class: "row centre" }, previous, position, next);
  const dialog = openDialog("Side by side", "compare", pair, navigation);
  dialog.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") {
      move(-1);
    } else if (key === "ArrowRight") {
      move(1);
    }
  });
}

/** @param {Reference} reference */
function referenceFigure(reference) {
  const record = reference.record?.();
  const title = mutedParagraph(h("bdi", {}, joinWithDots(reference.title, record && sexAndAge(record))));
  const ownFindings = record?.cervigram && findingsLine(record.cervigram.findings);
  const facts = record && factList([["Findings", ownFindings], ...findingFacts(record)]);
  const caption = h("figcaption", {}, h("strong", {}, "This image"), title, facts);
  return h("figure", {}, h("div", { class: "stage" }, reference.draw()), caption);
}

/** @param {Akin.Case} image */
function caseCaption(image) {
  const { cervigram, cues = {} } = image;
  const caseLink = h("a", { class: "button", href: caseAddress(image) }, "Go to case");
  const links = h("div", { class: "row" }, viewerLink(image, "Open study"), caseLink);
  const identifiers = joinWithDots(patientID(image), sexAndAge(image), image.study_date, image.archive, image.code);
  const cueDistances = Object.entries(cues).map(([cue, distance]) => `${cue} ${distance.toFixed(2)}`);
  return h(
    "figcaption",
    {},
    h("div", { class: "row spread" }, h("strong", {}, describeImage(image)), links),
    mutedParagraph(h("bdi", {}, patientName(image)), " · ", identifiers),
    reportSentence(image),
    factList([
      ["As a prior", image.caveat],
      ["Findings", cervigram && joinWithDots(findingsLine(cervigram.findings), proposalRemark(image))],
      ...findingFacts(image),
      ["Stage", cervigram && humanize(cervigram.stage)],
      ["Marked by", cervigram?.markings[0]?.author],
      ["Note", cervigram?.findings.note],
      ["Distance", image.distance?.toFixed(3)],
      ["By cue", joinWithDots(...cueDistances)],
    ]),
  );
}
