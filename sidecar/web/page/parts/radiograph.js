// The view of a radiograph: its picture, tag and header on one side, and priors and similar cases on the other.

import { search } from "../api.js";
import { h, setContent } from "../dom.js";
import { about, Edit } from "../edit.js";
import { followReports } from "../polling.js";
import { hasRole, takesReports } from "../site.js";
import { capitalize } from "../words.js";
import { boxEditor, boxOutline, boxParameter, parseBox } from "./box.js";
import { cardActions, caseCards } from "./cases.js";
import { collectionField } from "./collections.js";
import { editDialog } from "./conflict.js";
import { actionButton, checkbox, formValues, liveForm } from "./controls.js";
import {
  archiveField,
  dateFields,
  filterQuery,
  findingsField,
  onePerPatientField,
  patientFields,
  radiographFields,
  resultCountField,
  searchFilters,
} from "./filters.js";
import { findingsPanel } from "./findings.js";
import { factList, mutedParagraph, section } from "./layout.js";
import { loadingArea } from "./loading.js";
import { emptyState, showToast } from "./notice.js";
import { openTagPicker } from "./picker.js";
import { priorsArea } from "./priors.js";
import { feedbackMarks, rankingChoice } from "./relevance.js";
import { saysField } from "./report-text.js";
import { reportLine, tagDetails } from "./tag.js";

/** @typedef {import("./cases.js").Reference} Reference */

/**
 * @param {Akin.Subject} subject its record is replaced when the tag or its report changes
 * @param {Akin.Size} size of the original
 * @param {Akin.Route} route keeps the search in the address
 * @param {() => unknown} [onTagChange]
 */
export function radiographView(subject, size, route, onTagChange) {
  /** This is the part of the image that is searched with. */
  let box = parseBox(route.get("box"), size);
  const editor = boxEditor(subject.picture, size, box, (drawn) => {
    box = drawn;
    route.set({ box: boxParameter(box) });
    results.load();
  });
  const tagArea = h("div", { class: "tagged" });
  const neighboursArea = h("div", { class: "support" });
  const results = loadingArea(route.signal, loadResults);
  const priors = subject.record && priorsArea(subject.record, referenceOf(subject), route);
  const ranking = rankingChoice(results.load, route);
  const marks = feedbackMarks(results.load, route);
  const filtersForm = liveForm(
    "filters",
    results.load,
    radiographFields(),
    patientFields(),
    findingsField(),
    saysField(),
    dateFields(),
    archiveField(),
    collectionField(),
    resultCountField(),
    onePerPatientField(),
    checkbox("Include this patient", "own_patient"),
  );
  const filtersArea = searchFilters(route, filtersForm);

  /** @param {Akin.Image} corrected */
  function onCorrected(corrected) {
    showRecord(corrected);
    showToast("The tag is saved.", route.signal);
  }

  /** @param {Akin.Image} record */
  function openWithdrawalDialog(record) {
    const edit = new Edit(record, about("correction"));
    const author = h("bdi", {}, record.annotation?.corrected_by);
    const reportNote = takesReports(record.archive) && " Its report in the archive is superseded.";
    editDialog({
      title: "Withdraw the correction?",
      content: h("p", {}, "The correction by ", author, " is taken back, and stays in the history.", reportNote),
      submitText: "Withdraw",
      overruleText: "Withdraw theirs",
      async onSubmit() {
        showRecord(await edit.send("DELETE /correction"));
        showToast("The correction is withdrawn.", route.signal);
      },
      onTheirs: showRecord,
    });
  }

  /** @param {Akin.Image} record */
  function tagButtons(record) {
    const tag = record.annotation;
    return [
      tag?.corrected_by && actionButton("Withdraw", () => openWithdrawalDialog(record)),
      actionButton(tag ? "Correct" : "Tag", () => openTagPicker(record, onCorrected, showRecord)),
    ];
  }

  /** @param {Akin.Annotation | undefined} tag */
  function showTag(tag) {
    const { record } = subject;
    const buttons = record && hasRole("annotator") && tagButtons(record);
    const details = tag ? tagDetails(tag) : mutedParagraph("This image has no tag.");
    const tagSection = section("Tag", buttons, details, record && reportLine(record));
    setContent(tagArea, tagSection, record && headerSection(record.header));
    const comparison = { route, list: "neighbours", reference: referenceOf(subject) };
    setContent(neighboursArea, neighboursSection(tag?.neighbours ?? [], comparison));
  }

  /** @param {Akin.Image} record */
  function showRecord(record) {
    const tagChanged = record.code !== subject.record?.code;
    const correctionChanged = record.annotation?.corrected_by !== subject.record?.annotation?.corrected_by;
    subject.record = record;
    showTag(record.annotation);
    if (tagChanged) {
      priors?.load();
    }
    if (tagChanged || correctionChanged) {
      onTagChange?.();
    }
  }

  /** @param {AbortSignal} signal */
  async function loadResults(signal) {
    const reference = referenceOf(subject, box);
    const filters = filterQuery(formValues(filtersForm));
    const query = { ...filters, box: boxParameter(box), ...ranking.query(), ...marks.query() };
    let found;
    try {
      found = await search(subject, query, signal);
    } catch (error) {
      if (ranking.waitsForLearning(error)) {
        return emptyState("The ranking is being learnt", h("p", {}, "The results appear here by themselves."));
      }
      throw error;
    }
    if (subject.file) {
      // A dropped file has no record, so its tag comes with the results.
      showTag(found.annotation);
    }
    if (found.results.length === 0) {
      return emptyState("No similar cases", h("p", {}, "No other patient's radiograph passes the filters."));
    }
    const comparison = { route, list: "similar", reference };
    return caseCards(found.results, comparison, (image) => cardActions(image, marks.buttonsOf(image)));
  }

  const { record } = subject;
  if (record) {
    showRecord(record);
    followReports(() => subject.record ?? record, showRecord, route.signal);
  }
  const findings = record && findingsPanel(record, showRecord);
  priors?.load();
  results.load();
  const controls = [ranking.element, filtersArea, marks.element];
  const similarSection = section("Similar cases", undefined, controls, results.element);
  return h(
    "div",
    { class: "case radiograph" },
    h("div", { class: "own" }, editor, tagArea, findings),
    h("div", { class: "others" }, priors?.element, similarSection, neighboursArea),
  );
}

/**
 * @param {Akin.Subject} subject
 * @param {Akin.Box} [box]
 * @returns {Reference}
 */
function referenceOf(subject, box) {
  return {
    title: subject.title,
    box,
    draw: () => [h("img", { src: subject.picture, alt: "Radiograph" }), box && boxOutline(box)],
    record: () => subject.record,
  };
}

/**
 * Returns what the DICOM header says that the image shows, or nothing if it is silent.
 * @param {Akin.Image["header"]} header
 */
function headerSection(header) {
  const facts = factList([
    ["Body part", header.body_part_examined],
    ["View", header.view_position],
    ["Side", header.laterality],
    ["Study", header.study_description],
    ["Series", header.series_description],
  ]);
  return facts.hasChildNodes() && section("The header says", undefined, facts);
}

/**
 * Returns the training images that are nearest to this one, and so explain its tag.
 * Those that Akin stores are shown as cards. If it stores none of them, only their labels are listed.
 * @param {Akin.Neighbour[]} neighbours
 * @param {import("./cases.js").Comparison} comparison
 */
function neighboursSection(neighbours, comparison) {
  if (neighbours.length === 0) {
    return undefined;
  }
  /** @type {Akin.Case[]} */
  const stored = [];
  for (const { instance, code, meaning, distance } of neighbours) {
    if (instance) {
      // The card shows the label that the model learnt from, in place of the image's present tag.
      stored.push({ ...instance, code, meaning, distance });
    }
  }
  const explanation = h("span", { class: "muted" }, "Training images, with their labels");
  const content = stored.length > 0 ? caseCards(stored, comparison) : labelTable(neighbours);
  return section("Supporting neighbours", explanation, content);
}

/** @param {Akin.Neighbour[]} neighbours */
function labelTable(neighbours) {
  const rows = neighbours.map(({ meaning, code, distance }) =>
    h(
      "tr",
      {},
      h("td", {}, capitalize(meaning)),
      h("td", {}, h("code", {}, code)),
      h("td", { class: "muted" }, distance.toFixed(2)),
    ),
  );
  return h("table", { class: "axes" }, h("tbody", {}, rows));
}
