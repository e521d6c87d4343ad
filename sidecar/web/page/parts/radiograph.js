// A radiograph with its tag and its similar cases.

import { followReports, search } from "../api.js";
import { fill, h } from "../dom.js";
import { may } from "../site.js";
import { capital } from "../words.js";
import { cards } from "./cases.js";
import { action, checkbox, facts, liveForm, section, values } from "./controls.js";
import { archiveField, countField, dateFields, radiographFields, toQuery } from "./filters.js";
import { empty, region, toast } from "./notice.js";
import { openPicker } from "./picker.js";
import { reportLine, tagDetails } from "./tag.js";

/**
 * @param {Akin.Annotation | undefined} tag
 * @param {import("./cases.js").Reference} reference
 */
function support(tag, reference) {
  const neighbours = tag?.neighbours ?? [];
  const stored = neighbours.flatMap(({ instance, ...label }) => (instance ? [{ ...instance, ...label }] : []));
  return neighbours.length > 0 && section("Supporting neighbours", h("span", { class: "muted" }, "Training images, with their labels"),
    stored.length ? cards(stored, reference) : h("table", { class: "axes" }, h("tbody", {}, neighbours.map((n) =>
      h("tr", {}, h("td", {}, capital(n.meaning)), h("td", {}, h("code", {}, n.code)), h("td", { class: "muted" }, n.distance.toFixed(2)))))));
}

/** @param {Akin.Image["header"]} header */
const headerFacts = (header) => facts([
  ["Body part", header.body_part_examined], ["View", header.view_position], ["Side", header.laterality],
  ["Study", header.study_description], ["Series", header.series_description],
]);

/**
 * @param {Akin.Subject} subject
 * @param {AbortSignal} signal
 */
export function radiograph(subject, signal) {
  const reference = { title: subject.title, draw: () => h("img", { src: subject.picture, alt: "Radiograph" }) };
  const tagged = h("div", { class: "tagged" });
  const supported = h("div", { class: "support" });

  /** @param {Akin.Annotation | undefined} tag */
  function showTag(tag) {
    const { record } = subject;
    const correct = record && may("annotator") && action(tag ? "Correct" : "Tag", () => openPicker(record, (corrected) => {
      showRecord(corrected);
      toast("The tag is saved.");
    }));
    const header = record && headerFacts(record.header);
    fill(tagged,
      section("Tag", correct, tag ? tagDetails(tag) : h("p", { class: "muted" }, "This image has no tag."), record && reportLine(record)),
      header?.hasChildNodes() && section("The header says", undefined, header));
    fill(supported, support(tag, reference));
  }

  /** @param {Akin.Image} record */
  function showRecord(record) {
    subject.record = record;
    showTag(record.annotation);
  }

  const similar = region(signal, async (latest) => {
    const found = await search(subject, toQuery(values(filters)), latest);
    if (subject.file) {
      showTag(found.annotation);
    }
    return found.results.length ? cards(found.results, reference) : empty("No similar cases", h("p", {}, "No other patient's radiograph passes the filters."));
  });
  const filters = liveForm("filters", similar.load, radiographFields(), dateFields(), archiveField(), countField(), checkbox("Include this patient", "own_patient"));

  const { record } = subject;
  if (record) {
    showRecord(record);
    followReports(() => subject.record ?? record, showRecord, signal);
  }
  similar.load();
  return h("div", { class: "case radiograph" },
    h("div", { class: "own" }, h("div", { class: "stage" }, reference.draw()), tagged),
    h("div", { class: "others" }, section("Similar cases", undefined, h("details", {}, h("summary", {}, "Filters"), filters), similar.element), supported));
}
