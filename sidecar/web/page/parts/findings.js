// The findings of a colposcopy, such as histology and HPV status, and the dialog that edits them.

import { callOnImage } from "../api.js";
import { h, setContent } from "../dom.js";
import { hasRole } from "../site.js";
import { humanize } from "../words.js";
import { actionButton, field, formDialog, select } from "./controls.js";
import { factList, section } from "./layout.js";

/** The stages of an examination, at any of which a photograph may be taken. */
const stages = ["unknown", "saline", "acetic_acid", "green_filter", "iodine"];

export const stageOptions = stages.map((stage) => [stage, humanize(stage)]);

/**
 * @param {Akin.Image} initialRecord
 * @param {(record: Akin.Image) => void} onSaved
 */
export function findingsPanel(initialRecord, onSaved) {
  let record = initialRecord;
  const panel = h("div", { class: "findings" });

  /** @param {Akin.Cervigram} cervigram */
  function openEditDialog(cervigram) {
    formDialog({
      title: "Findings",
      content: findingsFields(cervigram),
      submitText: "Save",
      async onSubmit({ histology, hpv, note, swede, stage }) {
        const findings = { histology, hpv, note, swede_score: swede ? Number(swede) : undefined };
        record = await callOnImage(record, "PUT /findings", { body: findings });
        if (stage !== cervigram.stage) {
          record = await callOnImage(record, "PUT /stage", { body: { stage } });
        }
        draw();
        onSaved(record);
      },
    });
  }

  function draw() {
    const { cervigram } = record;
    if (!cervigram) {
      setContent(panel);
      return;
    }
    const { findings } = cervigram;
    const editButton = hasRole("annotator") && actionButton("Edit", () => openEditDialog(cervigram));
    const facts = factList([
      ["Stage", humanize(cervigram.stage)],
      ["Histology", findings.histology],
      ["HPV", findings.hpv],
      ["Swede score", findings.swede_score],
      ["Note", findings.note],
    ]);
    setContent(panel, section("Findings", editButton, facts));
  }

  draw();
  return panel;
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
