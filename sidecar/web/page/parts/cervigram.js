// A cervigram with its marking, and the lesions that are like it by four weighted cues.

import { callOn, followReports, search } from "../api.js";
import { fill, h } from "../dom.js";
import { may } from "../site.js";
import { label } from "../words.js";
import { cards } from "./cases.js";
import { checkbox, field, liveForm, section, select, values } from "./controls.js";
import { any, archiveField, countField, dateFields } from "./filters.js";
import { findingsPanel, stages } from "./findings.js";
import { markingPanel, regionTypes } from "./marking.js";
import { empty, region } from "./notice.js";
import { clockFace, outlines, photograph } from "./outlines.js";

const cues = ["location", "colour", "texture", "size"];

/** @param {string} cue */
function slider(cue) {
  const shown = h("output", {}, 5);
  const input = h("input", { type: "range", name: cue, min: 0, max: 10, value: 5, oninput: ({ target }) => (shown.value = target.value) });
  return h("label", { class: "slider" }, h("span", {}, label(cue)), input, shown);
}

const filterFields = () => [
  field("Region type", select({ name: "type" }, [any, ...regionTypes.map((type) => [type, label(type)])])),
  field("Stage", select({ name: "stage" }, [any, ...stages])),
  field("Histology", h("input", { name: "histology", placeholder: "CIN2, CIN3" })),
  field("HPV", h("input", { name: "hpv", placeholder: "positive, or 16" })),
  field("Swede score", h("input", { name: "swede", placeholder: "5-10" })),
  ...dateFields(), archiveField(), countField(),
  checkbox("Include this patient", "own_patient"), checkbox("Include proposals", "proposals"), checkbox("Compare colour across stages", "across_stages"),
];

/**
 * @param {Akin.Image} record
 * @param {import("./cases.js").Reference} reference
 * @param {AbortSignal} signal
 */
function earlierVisits(record, reference, signal) {
  const list = region(signal, async () => {
    /** @type {{visits: Akin.Visit[]}} */
    const { visits } = await callOn(record, "GET /visits", { signal });
    return visits.length ? cards(visits.flatMap(({ images }) => images), reference) : h("p", { class: "muted" }, "Akin has no earlier cervigram of this patient.");
  });
  list.load();
  return section("Earlier visits", undefined, list.element);
}

/**
 * Asks before a link, or the closing of the tab, takes an unsaved drawing away.
 * @param {() => boolean} unsaved
 * @param {AbortSignal} signal
 */
function guard(unsaved, signal) {
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault(), { signal });
  addEventListener("click", (event) => {
    const leaving = event.target instanceof Element && event.target.closest('a[href^="#"]');
    if (leaving && unsaved() && !confirm("The marking is not saved. Leave all the same?")) {
      event.preventDefault();
    }
  }, { signal });
}

/**
 * @param {Akin.Subject} subject
 * @param {Akin.Size} size
 * @param {AbortSignal} signal
 */
export function cervigram(subject, size, signal) {
  const marking = markingPanel(subject, size, () => refresh());
  const { sketch } = marking;
  const reference = {
    title: subject.title,
    draw: () => photograph(subject.picture, size, sketch.marking.os && clockFace(sketch.marking, size), outlines(sketch.marking, false)),
  };
  const searchable = () => sketch.marking.os !== undefined && sketch.marking.regions.length > 0;

  const similar = region(signal, async (latest) => {
    const { region: which, ...weight } = values(weighing);
    const weights = cues.map((cue) => `${cue}=${weight[cue]}`).join();
    if (searchable() && cues.every((cue) => weight[cue] === "0")) {
      return empty("Every weight is 0", h("p", {}, "Raise at least one."));
    }
    const query = { ...values(filters), kind: subject.file && "cervigram", ...(searchable() ? { weights, region: which } : { by: "look" }) };
    const found = await search(subject, query, latest, searchable() ? sketch.marking : undefined);
    marking.place(found.query?.marking?.regions ?? []);
    return found.results.length ? cards(found.results, reference) : empty("No similar cases", h("p", {}, "No other patient's cervigram passes the filters."));
  });
  const scope = h("div", { class: "row" });
  const sliders = h("fieldset", { class: "weights", "aria-label": "Weights" }, cues.map(slider));
  const weighing = liveForm("stack", similar.load, sliders, scope);
  const filters = liveForm("filters", similar.load, filterFields());

  function refresh() {
    const regions = sketch.marking.regions.map((_, n) => [String(n + 1), `Region ${n + 1}`]);
    sliders.disabled = !searchable();
    fill(scope, searchable()
      ? regions.length > 1 && field("Match", select({ name: "region" }, [["", "All regions"], ...regions], values(weighing).region))
      : h("p", { class: "muted" }, "These are alike in their overall look. Place the os and outline a lesion to search by it."));
    similar.load();
  }

  /** @param {Akin.Image} changed */
  const update = (changed) => {
    subject.record = changed;
    marking.draw();
  };
  const { record } = subject;
  if (record) {
    followReports(() => subject.record ?? record, update, signal);
  }
  if (record && may("annotator")) {
    guard(() => sketch.edited, signal);
  }
  refresh();
  return h("div", { class: "case cervigram" },
    h("div", { class: "own" }, marking.elements, record && findingsPanel(record, (changed) => {
      update(changed);
      refresh();
    })),
    h("div", { class: "others" },
      section("Similar cases", undefined, weighing, h("details", {}, h("summary", {}, "Filters"), filters), similar.element),
      record && earlierVisits(record, reference, signal)));
}
