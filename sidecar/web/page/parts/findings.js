// What is known of an examination besides its photographs.

import { callOn } from "../api.js";
import { fill, h } from "../dom.js";
import { may } from "../site.js";
import { label } from "../words.js";
import { action, ask, facts, field, section, select } from "./controls.js";

export const stages = ["unknown", "saline", "acetic_acid", "green_filter", "iodine"].map((stage) => [stage, label(stage)]);

/**
 * @param {Akin.Image} record
 * @param {(record: Akin.Image) => void} changed
 */
export function findingsPanel(record, changed) {
  const panel = h("div", { class: "findings" });

  /** @param {Akin.Cervigram} known */
  const edit = ({ stage: before, findings }) => ask("Findings", "Save", async ({ stage, swede, ...texts }) => {
    record = await callOn(record, "PUT /findings", { body: { ...texts, swede_score: swede ? Number(swede) : undefined } });
    if (stage !== before) {
      record = await callOn(record, "PUT /stage", { body: { stage } });
    }
    draw();
    changed(record);
  },
  field("Histology", h("input", { name: "histology", value: findings.histology, maxlength: 64, placeholder: "CIN2", autofocus: true })),
  field("HPV", h("input", { name: "hpv", value: findings.hpv, placeholder: "negative, positive, or 16 18" })),
  field("Swede score", h("input", { name: "swede", type: "number", min: 0, max: 10, value: findings.swede_score })),
  field("Stage of this photograph", select({ name: "stage" }, stages, before)),
  field("Note", h("textarea", { name: "note", rows: 3, maxlength: 2000 }, findings.note)));

  function draw() {
    const known = record.cervigram;
    fill(panel, known && section("Findings", may("annotator") && action("Edit", () => edit(known)), facts([
      ["Stage", label(known.stage)], ["Histology", known.findings.histology], ["HPV", known.findings.hpv],
      ["Swede score", known.findings.swede_score], ["Note", known.findings.note],
    ])));
  }

  draw();
  return panel;
}
