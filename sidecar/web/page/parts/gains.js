// What teaching has gained, and the latest answers, each of which can be undone.

import { h } from "../dom.js";
import { capitalize, countOf, percent } from "../words.js";
import { actionButton } from "./controls.js";
import { factList, mutedParagraph, section } from "./layout.js";

/**
 * @param {Akin.TeachingProgress} progress
 * @param {(id: number) => Promise<unknown>} undo
 */
export function gainsPanel(progress, undo) {
  const { answers, taught, protocols, taught_protocols, model, latest } = progress;
  const facts = factList([
    ["Answers", answers],
    ["Images labelled", taught],
    ["Unknown descriptions taught", protocols > 0 ? `${taught_protocols} of ${protocols}` : undefined],
  ]);
  const modelText = model
    ? `Model ${model} tags the other images. The next model learns from your answers.`
    : `The first model needs ${progress.min_images} labelled images.`;
  const gained = section(
    "Gained",
    undefined,
    mutedParagraph("Images with a known body part and view"),
    shareBar("From headers alone", progress.by_header, progress.sampled),
    shareBar("Sure now", progress.sure, progress.sampled),
    facts,
    mutedParagraph(modelText),
  );
  const rows = latest.map((answer) => answerRow(answer, undo));
  return [gained, rows.length > 0 && section("Latest answers", undefined, h("ol", { class: "answers" }, rows))];
}

/**
 * @param {string} name
 * @param {number} count
 * @param {number} total
 */
function shareBar(name, count, total) {
  const share = count / Math.max(total, 1);
  const bar = h("progress", { value: share, "aria-hidden": "true" });
  return h("p", { class: "row spread" }, name, h("span", { class: "confidence" }, bar, percent(share)));
}

/**
 * @param {Akin.GivenAnswer} answer
 * @param {(id: number) => Promise<unknown>} undo
 */
function answerRow({ id, meaning, images, by }, undo) {
  const text = h("div", { class: "grow" }, capitalize(meaning), mutedParagraph(`${countOf(images, "image")} · ${by}`));
  const button = actionButton("Undo", () => undo(id), { class: "quiet", "aria-label": `Undo answer ${id}` });
  return h("li", {}, text, button);
}
