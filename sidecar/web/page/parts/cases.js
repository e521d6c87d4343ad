// Cases as a grid of cards. A click on a card opens a dialog that shows the case beside the image being searched with.

import { h, setContent } from "../dom.js";
import { hasLeftViewersImage } from "../panel.js";
import { viewerLink } from "../viewer.js";
import {
  authorsOf,
  briefFindings,
  caseAddress,
  describeImage,
  findingFacts,
  findingsLine,
  joinWithDots,
  patientID,
  patientName,
  proposalRemark,
  sexAndAge,
} from "../words.js";
import { collectButton } from "./collections.js";
import { actionButton, moveFocusWithArrows, openDialog } from "./controls.js";
import { describeStage } from "./findings.js";
import { detailsLine, factList, mutedParagraph } from "./layout.js";
import { picture, pictureSizes } from "./picture.js";
import { reportSentence } from "./report-text.js";
import { linkedViewports } from "./viewports.js";

/**
 * @typedef {object} Reference the image that cases are compared with
 * @property {string} title
 * @property {() => import("../dom.js").Child} draw
 * @property {Akin.Box} [box] the part of it that was searched with
 * @property {() => Akin.Case | undefined} [record] returns its present record, if it is stored
 */

/**
 * @typedef {object} Comparison how the cases of one list are opened side by side
 * @property {Akin.Route} route keeps the open case in the address
 * @property {string} list tells the list from the screen's others
 * @property {Reference} [reference] without one, the dialog shows a case alone
 */

/**
 * @param {Akin.Case[]} cases
 * @param {Comparison} comparison
 * @param {(image: Akin.Case) => import("../dom.js").Child} [footerOf] returns what stands under a card
 */
export function caseCards(cases, comparison, footerOf = cardActions) {
  const compare = defineComparison(cases, comparison);
  const cards = cases.map((image) => caseCard(image, () => compare(image), footerOf(image)));
  const list = h("ol", { class: "cards" }, cards);
  moveFocusWithArrows(list, ".card", { previous: "ArrowLeft", next: "ArrowRight" });
  return list;
}

/**
 * Returns the buttons under a card: any that are given, and the one that saves the case to a collection.
 * @param {Akin.Case} image
 * @param {HTMLElement[]} buttons
 */
export function cardActions(image, buttons = []) {
  return h("div", { class: "actions" }, buttons, collectButton("Save to a collection", image));
}

/**
 * @param {Akin.Case} image
 * @param {() => void} onClick
 * @param {import("../dom.js").Child} footer
 */
function caseCard(image, onClick, footer) {
  const clinical = briefFindings(image);
  const distance = h("span", { title: "Distance: 0 is the same" }, image.distance?.toFixed(2));
  const button = h(
    "button",
    { type: "button", class: "card", onclick: onClick },
    h("span", { class: "stage" }, picture(image, pictureSizes.card)),
    h("strong", {}, describeImage(image)),
    clinical && h("span", { class: "clinical" }, detailsLine(...clinical.split(" · "))),
    reportSentence(image),
    image.caveat && h("span", { class: "caveat" }, image.caveat),
    h("bdi", { class: "muted" }, patientName(image)),
    sexAndAge(image) && h("span", { class: "muted" }, sexAndAge(image)),
    h("span", { class: "muted row spread" }, h("span", {}, image.study_date), distance),
  );
  const attributes = { class: image.kind, "data-uid": image.sop_instance_uid };
  return h("li", attributes, button, footer, viewerLink(image, "Open study"));
}

/**
 * Lets the address name the comparison with any case of a list, and returns the function that opens it.
 * @param {Akin.Case[]} cases
 * @param {Comparison} comparison
 * @returns {(image: Akin.Case) => void}
 */
export function defineComparison(cases, comparison) {
  const { route, list } = comparison;
  route.defineDialog(list, (item) => {
    const index = cases.findIndex((image) => itemOf(image) === item);
    return index < 0 ? undefined : openComparison(comparison, cases, index);
  });
  return (image) => route.openDialog(list, itemOf(image));
}

/**
 * Returns what names a case in the address of a comparison.
 * @param {Akin.Case} image
 */
function itemOf(image) {
  return `${image.archive}_${image.sop_instance_uid}`;
}

/**
 * Opens the dialog that shows the reference and one case side by side. Buttons and arrow keys go through the cases.
 * @param {Comparison} comparison
 * @param {Akin.Case[]} cases
 * @param {number} startIndex
 */
function openComparison({ route, reference }, cases, startIndex) {
  let index = startIndex;
  const viewports = linkedViewports();
  const caseViewport = viewports.add();
  const caseFigure = h("figure");
  const position = h("span", { class: "muted", "aria-live": "polite" });

  function draw() {
    const image = cases[index];
    position.textContent = `${index + 1} of ${cases.length}`;
    setContent(caseFigure, caseViewport.stage, caseCaption(image));
    caseViewport.show(picture(image, pictureSizes.large), image.box);
  }

  /** @param {number} step -1 or 1; the first case follows the last */
  function move(step) {
    index = (index + step + cases.length) % cases.length;
    route.set({ item: itemOf(cases[index]) });
    draw();
  }

  draw();
  const pair = h("div", { class: "pair" }, reference && referenceFigure(reference, viewports), caseFigure);
  const previous = actionButton("← Previous", () => move(-1));
  const next = actionButton("Next →", () => move(1), { autofocus: true });
  const navigation = cases.length > 1 && h("div", { class: "row centre case-steps" }, previous, position, next);
  const dialog = openDialog("Side by side", "compare", viewports.controls, pair, navigation);
  dialog.addEventListener("keydown", (event) => {
    // With Alt, the arrows belong to the browser's history.
    if (event.altKey || viewports.takesKey(event)) {
      return;
    }
    if (event.key === "ArrowLeft") {
      move(-1);
    } else if (event.key === "ArrowRight") {
      move(1);
    }
  });
  return dialog;
}

/**
 * @param {Reference} reference
 * @param {ReturnType<typeof linkedViewports>} viewports
 */
function referenceFigure(reference, viewports) {
  const viewport = viewports.add();
  viewport.show(reference.draw(), reference.box);
  const record = reference.record?.();
  const title = mutedParagraph(h("bdi", {}, joinWithDots(reference.title, record && sexAndAge(record))));
  const ownFindings = record?.cervigram && findingsLine(record.cervigram.findings);
  const facts = record && factList([["Findings", ownFindings], ...findingFacts(record)]);
  const label = hasLeftViewersImage() ? "The panel’s case, not the image in the viewer" : "This image";
  const caption = h("figcaption", {}, h("strong", {}, label), title, facts);
  return h("figure", {}, viewport.stage, caption);
}

/** @param {Akin.Case} image */
function caseCaption(image) {
  const { cervigram, cues = {} } = image;
  const caseLink = h("a", { class: "button", href: caseAddress(image) }, "Go to case");
  const links = h("div", { class: "row" }, viewerLink(image, "Open study"), caseLink);
  const identifiers = detailsLine(patientID(image), sexAndAge(image), image.study_date, image.archive, image.code);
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
      ["Collections", image.collections?.map(({ name, note }) => (note ? `${name}: ${note}` : name)).join("; ")],
      ["Stage", cervigram && describeStage(cervigram)],
      ["Marked by", cervigram && authorsOf(cervigram)],
      ["Note", cervigram?.findings.note],
      ["Distance", image.distance?.toFixed(3)],
      ["Box", image.box?.mirrored ? "Fits as a mirror image" : undefined],
      ["By cue", joinWithDots(...cueDistances)],
    ]),
  );
}
