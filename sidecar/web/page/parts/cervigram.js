// The view of a cervigram: the patient's visits, and below them its marking and findings beside similar cases.

import { search } from "../api.js";
import { h, setContent } from "../dom.js";
import { openDrafts } from "../drafts.js";
import { followReports } from "../polling.js";
import { humanize } from "../words.js";
import { caseCards } from "./cases.js";
import { collectionField } from "./collections.js";
import { checkbox, field, formValues, liveForm, select } from "./controls.js";
import {
  anyOption,
  archiveField,
  cervigramFindingFields,
  dateFields,
  findingsField,
  onePerPatientField,
  patientFields,
  resultCountField,
  searchFilters,
} from "./filters.js";
import { findingsPanel, stageOptions } from "./findings.js";
import { keepForm } from "./kept-form.js";
import { mutedParagraph, section } from "./layout.js";
import { loadingArea } from "./loading.js";
import { regionTypes } from "./marking-controls.js";
import { markingPanel } from "./marking.js";
import { emptyState } from "./notice.js";
import { clockFace, outlines, photograph } from "./outlines.js";
import { saysField } from "./report-text.js";
import { timeline } from "./timeline.js";
import { whyEmpty } from "./why-empty.js";

/** @typedef {import("./cases.js").Reference} Reference */
/** @typedef {import("./marking.js").MarkingPanel} MarkingPanel */

/** Two lesions are compared by these cues, and the user gives each a weight. */
const cues = ["location", "colour", "texture", "size"];
const defaultWeight = 5;
const maxWeight = 10;

/**
 * @param {Akin.Subject} subject
 * @param {Akin.Size} size of the photograph
 * @param {Akin.Route} route keeps the search in the address
 */
export async function cervigramView(subject, size, route) {
  const { signal } = route;
  const marking = markingPanel(subject, size, {
    drafts: await openDrafts(subject, signal),
    onChange: () => similar.refresh(),
    onStored: () => visits?.load(),
    route,
  });
  const { sketch } = marking.work;
  /** @type {Reference} */
  const reference = {
    title: subject.title,
    record: () => subject.record,
    draw() {
      const clock = sketch.marking.os && clockFace(sketch.marking, size);
      return photograph(subject.picture, size, clock, outlines(sketch.marking, { proposed: false }));
    },
  };
  const similar = similarCases(subject, marking, reference, route);
  // A dropped file has no record, and so no reports, findings or visits.
  const { record } = subject;
  const visits = record && timeline(record, reference, route);

  /** @param {Akin.Image} changed */
  function showRecord(changed) {
    subject.record = changed;
    marking.draw();
  }

  /** @param {Akin.Image} changed */
  function onFindingsSaved(changed) {
    showRecord(changed);
    similar.refresh();
    visits?.load();
  }

  if (record) {
    followReports(() => subject.record ?? record, showRecord, signal);
  }
  marking.work.openNextDraft();
  // The time line is loaded before anything is shown, so that it does not push the photograph away under a pen.
  await visits?.load();
  return h(
    "div",
    { class: "case cervigram" },
    visits?.element,
    h("div", { class: "own" }, marking.elements, record && findingsPanel(record, onFindingsSaved)),
    h("div", { class: "others" }, similar.element),
  );
}

/**
 * Returns the section of similar cases, and a function that searches again after the marking has changed.
 * With an os and a region it searches by the lesion's cues. Until then it searches by the photograph's overall look.
 * @param {Akin.Subject} subject
 * @param {MarkingPanel} marking
 * @param {Reference} reference
 * @param {Akin.Route} route
 */
function similarCases(subject, marking, reference, route) {
  const { sketch } = marking.work;
  const results = loadingArea(route.signal, loadResults);
  const sliders = h("fieldset", { class: "weights", "aria-label": "Weights" }, cues.map(weightSlider));
  const regionChoice = h("div", { class: "row" });
  const weightsForm = liveForm("stack", results.load, sliders, regionChoice);
  const filtersForm = liveForm("filters", results.load, filterFields());
  keepForm(route, weightsForm);
  const filtersArea = searchFilters(route, filtersForm);

  function hasLesion() {
    return sketch.marking.os !== undefined && sketch.marking.regions.length > 0;
  }

  /** @param {AbortSignal} signal */
  async function loadResults(signal) {
    const filters = { ...formValues(filtersForm), kind: subject.file && "cervigram" };
    let found;
    if (hasLesion()) {
      const chosen = formValues(weightsForm);
      if (cues.every((cue) => chosen[cue] === "0")) {
        return emptyState("Every weight is 0", h("p", {}, "Raise at least one."));
      }
      const weights = cues.map((cue) => `${cue}=${chosen[cue]}`).join(",");
      found = await search(subject, { ...filters, weights, region: chosen.region }, signal, sketch.marking);
    } else {
      found = await search(subject, { ...filters, by: "look" }, signal);
    }
    marking.work.offerPositions(found.query?.marking?.regions ?? []);
    if (found.results.length === 0) {
      return whyEmpty(found.why_empty, filtersForm);
    }
    return caseCards(found.results, { route, list: "similar", reference });
  }

  /** Returns the choice of which region to match, if there is more than one. */
  function regionField() {
    const { regions } = sketch.marking;
    if (regions.length < 2) {
      return undefined;
    }
    const regionOptions = regions.map((_, index) => [String(index + 1), `Region ${index + 1}`]);
    return field("Match", select({ name: "region" }, [["", "All regions"], ...regionOptions], route.get("region")));
  }

  function refresh() {
    const byLookHint = "These are alike in their overall look. Place the os and outline a lesion to search by it.";
    sliders.disabled = !hasLesion();
    setContent(regionChoice, hasLesion() ? regionField() : mutedParagraph(byLookHint));
    route.set({ region: formValues(weightsForm).region });
    results.load();
  }

  const element = section("Similar cases", undefined, weightsForm, filtersArea, results.element);
  return { element, refresh };
}

/** @param {string} cue */
function weightSlider(cue) {
  const input = h("input", { type: "range", name: cue, min: 0, max: maxWeight, value: defaultWeight });
  const output = h("output", {}, defaultWeight);
  input.addEventListener("input", () => {
    output.value = input.value;
  });
  return h("label", { class: "slider" }, h("span", {}, humanize(cue)), input, output);
}

function filterFields() {
  const typeOptions = regionTypes.map((type) => [type, humanize(type)]);
  return [
    field("Region type", select({ name: "type" }, [anyOption, ...typeOptions])),
    field("Stage", select({ name: "stage" }, [anyOption, ...stageOptions])),
    ...cervigramFindingFields(),
    findingsField(),
    saysField(),
    ...patientFields(),
    ...dateFields(),
    archiveField(),
    collectionField(),
    resultCountField(),
    onePerPatientField(),
    checkbox("Include this patient", "own_patient"),
    checkbox("Include proposals", "proposals"),
    checkbox("Compare colour across stages", "across_stages"),
  ];
}
