// A patient's visits from left to right, each with its stages side by side, and below them a row for each lesion.

import { callOnImage } from "../api.js";
import { h } from "../dom.js";
import { authorsOf, caseAddress, clockPosition, findingsLine, humanize, joinWithDots, personName } from "../words.js";
import { defineComparison } from "./cases.js";
import { moveFocusWithArrows } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { loadingArea } from "./loading.js";
import { picture, pictureSizes } from "./picture.js";

/** @typedef {import("./cases.js").Reference} Reference */

/**
 * Returns the time line, and a function that loads it. Load it again when a marking, a stage or a finding has changed.
 * @param {Akin.Image} present
 * @param {Reference} reference
 * @param {Akin.Route} route
 */
export function timeline(present, reference, route) {
  const area = loadingArea(route.signal, async (signal) => {
    /** @type {Akin.Visits} */
    const { visits, lesions } = await callOnImage(present, "GET /visits", {
      query: { own: true, later: true },
      signal,
    });
    const images = visits.flatMap((visit) => visit.images);
    if (images.length < 2) {
      const noIDText = "This photograph has no patient ID, so Akin cannot find the patient’s other visits.";
      return mutedParagraph(present.patient.id ? "Akin finds no other cervigram with this patient ID." : noIDText);
    }
    return visitsTable(visits.toReversed(), lesions, present, { route, list: "visits", reference });
  });
  return { element: h("section", { class: "timeline", "aria-label": "Visits" }, area.element), load: area.load };
}

/**
 * @param {Akin.Visit[]} visits oldest first
 * @param {Akin.Lesion[]} lesions
 * @param {Akin.Image} present
 * @param {import("./cases.js").Comparison} comparison
 */
function visitsTable(visits, lesions, present, comparison) {
  const images = visits.flatMap((visit) => visit.images);
  const compare = defineComparison(images, comparison);

  /** @param {Akin.Image} image */
  function photographButton(image) {
    const isPresent = image.sop_instance_uid === present.sop_instance_uid;
    const stage = image.cervigram?.stage ?? "unknown";
    const authors = image.cervigram && authorsOf(image.cervigram);
    const attributes = {
      type: "button",
      class: "shot",
      "data-uid": image.sop_instance_uid,
      "aria-current": isPresent && "true",
      title: authors && `Marked by ${authors}`,
      onclick: () => compare(image),
    };
    const caption = stage === "unknown" ? "Stage unknown" : humanize(stage);
    return h("button", attributes, h("span", { class: "stage" }, picture(image, pictureSizes.card)), caption);
  }

  const photographCells = visits.map((visit) => h("td", {}, h("div", {}, visit.images.map(photographButton))));
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, h("td"), visits.map(visitHeading))),
    h(
      "tbody",
      {},
      h("tr", { class: "shots" }, h("th", { scope: "row" }, "Visits"), photographCells),
      lesions.map((lesion) => lesionRow(lesion, visits)),
    ),
  );
  moveFocusWithArrows(table, ".shot", { previous: "ArrowLeft", next: "ArrowRight" });
  const scroller = h("div", { class: "scroller" }, table);
  keepPresentInView(scroller);
  return scroller;
}

/**
 * Scrolls sideways to the present photograph once the time line is on the screen, and whenever its width changes.
 * @param {HTMLElement} scroller
 */
function keepPresentInView(scroller) {
  const observer = new ResizeObserver(() => {
    const present = scroller.querySelector("[aria-current]");
    // The last photograph of a visit brings the whole of its column, which may be wider, into view.
    const shown = present?.nextElementSibling ? present : present?.closest("td");
    if (shown) {
      scroller.scrollLeft += shown.getBoundingClientRect().right - scroller.getBoundingClientRect().right;
    }
  });
  observer.observe(scroller);
}

/** @param {Akin.Visit} visit */
function visitHeading(visit) {
  const [first] = visit.images;
  const when = [visit.study_date || "No date", visit.study_time].filter(Boolean).join(" ");
  const title = visit.own || !first ? h("strong", {}, when) : h("a", { href: caseAddress(first) }, when);
  const details = joinWithDots(visit.own && "This visit", first?.cervigram && findingsLine(first.cervigram.findings));
  return h("th", { scope: "col", class: visit.own && "own-visit" }, title, " ", h("span", {}, details));
}

/**
 * @param {Akin.Lesion} lesion
 * @param {Akin.Visit[]} visits
 */
function lesionRow(lesion, visits) {
  const cells = visits.map((visit) => {
    const sightings = lesion.sightings.filter((seen) => seen.study_instance_uid === visit.study_instance_uid);
    if (sightings.length === 0) {
      return h("td", { class: "muted" }, "Not marked");
    }
    const hasSeveralStages = new Set(sightings.map((seen) => seen.stage)).size > 1;
    return h(
      "td",
      {},
      sightings.map((seen) => sightingLine(seen, hasSeveralStages)),
    );
  });
  return h("tr", { class: "lesion-row" }, h("th", { scope: "row" }, humanize(lesion.type)), cells);
}

/**
 * @param {Akin.Sighting} seen
 * @param {boolean} namesStage
 */
function sightingLine(seen, namesStage) {
  const measures = `${humanize(clockPosition(seen))}, ${shareOfCervix(seen.share_of_cervix)}`;
  const source = joinWithDots(personName(seen.author), namesStage && humanize(seen.stage));
  return h("p", {}, measures, " ", h("bdi", { class: "muted" }, source));
}

/** @param {number | undefined} share */
function shareOfCervix(share) {
  if (share === undefined) {
    return "cervix not outlined";
  }
  const percentage = Math.round(100 * share);
  return percentage === 0 ? "under 1% of the cervix" : `${percentage}% of the cervix`;
}
