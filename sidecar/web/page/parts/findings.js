// The panel of an image's findings, and the dialog that edits a cervigram's own, such as histology and HPV status.

import { h, setContent } from "../dom.js";
import { about, Edit } from "../edit.js";
import { hasRole } from "../site.js";
import { findingFacts, humanize } from "../words.js";
import { editDialog } from "./conflict.js";
import { actionButton, field, select } from "./controls.js";
import { factList, mutedParagraph, section } from "./layout.js";
import { openFindingsDialog } from "./named-findings.js";

/** The stages of an examination, at any of which a photograph may be taken. */
const stages = ["unknown", "saline", "acetic_acid", "green_filter", "iodine"];

export const stageOptions = stages.map((stage) => [stage, humanize(stage)]);

/**
 * Names a photograph's stage, or the one that its colours suggest.
 * @param {Akin.Cervigram} cervigram
 */
export function describeStage({ stage, suggested_stage: suggested }) {
  return suggested ? `${humanize(suggested)}? Suggested by the colours, not confirmed` : humanize(stage);
}

/**
 * @param {Akin.Image} initialRecord
 * @param {(record: Akin.Image) => void} onSaved
 */
export function findingsPanel(initialRecord, onSaved) {
  let record = initialRecord;
  const panel = h("div", { class: "findings" });

  /** @param {Akin.Image} changed */
  function showRecord(changed) {
    record = changed;
    draw();
    onSaved(record);
  }

  /** @param {Akin.Cervigram} cervigram */
  function openEditDialog(cervigram) {
    // The findings and the stage are saved apart, and each only if the user has changed it.
    const findingsEdit = new Edit(record, about("findings"));
    const stageEdit = new Edit(record, about("stage"));
    const saved = { findings: cervigram.findings, stage: cervigram.stage };
    editDialog({
      title: "Findings",
      content: findingsFields(cervigram),
      submitText: "Save",
      async onSubmit({ histology, hpv, note, swede, stage }) {
        const findings = { histology, hpv, note, swede_score: swede ? Number(swede) : undefined };
        if (!sameFindings(findings, saved.findings)) {
          showRecord(await findingsEdit.send("PUT /findings", findings));
          saved.findings = findings;
        }
        if (stage !== saved.stage) {
          showRecord(await stageEdit.send("PUT /stage", { stage }));
        }
      },
      onTheirs: showRecord,
    });
  }

  /** @param {string} text */
  function namedButton(text) {
    return hasRole("annotator") && actionButton(text, () => openFindingsDialog(record, showRecord));
  }

  function draw() {
    const { cervigram } = record;
    const named = findingFacts(record);
    if (!cervigram) {
      const hasAny = named.length > 0;
      const content = hasAny ? factList(named) : mutedParagraph("No one has given any.");
      setContent(panel, section("Findings", namedButton(hasAny ? "Edit" : "Add"), content));
      return;
    }
    const { findings } = cervigram;
    const editButton = hasRole("annotator") && actionButton("Edit", () => openEditDialog(cervigram));
    const facts = factList([
      ["Stage", describeStage(cervigram)],
      ["Histology", findings.histology],
      ["HPV", findings.hpv],
      ["Swede score", findings.swede_score],
      ["Note", findings.note],
      ...named,
    ]);
    setContent(panel, section("Findings", [namedButton("Others"), editButton], facts));
  }

  draw();
  return panel;
}

/**
 * @param {Akin.Findings} a
 * @param {Akin.Findings} b
 */
function sameFindings(a, b) {
  const names = /** @type {const} */ (["histology", "hpv", "swede_score", "note"]);
  return names.every((name) => (a[name] ?? "") === (b[name] ?? ""));
}

/** @param {Akin.Cervigram} cervigram */
function findingsFields({ stage, findings }) {
  const histologyInput = h("input", {
    name: "histology",
    value: findings.histology,
    maxlength: 64,
    placeholder: "CIN2",
    autofocus: true,
  });
  return [
    field("Histology", histologyInput),
    field("HPV", h("input", { name: "hpv", value: findings.hpv, placeholder: "negative, positive, or 16 18" })),
    field("Swede score", h("input", { name: "swede", type: "number", min: 0, max: 10, value: findings.swede_score })),
    field("Stage of this photograph", select({ name: "stage" }, stageOptions, stage)),
    field("Note", h("textarea", { name: "note", rows: 3, maxlength: 2000 }, findings.note)),
  ];
}
