// The site's models: how each fared, and which one tags.

import { call } from "../api.js";
import { h } from "../dom.js";
import { count, moment, percent, sentence } from "../words.js";
import { action, ask, facts, section, table } from "./controls.js";
import { prose, region, toast } from "./notice.js";
import { plot } from "./plot.js";

/** @param {Akin.Evaluation} evaluation */
function plots({ images, error_per_1000, exact_accuracy, at_threshold: at, curve, calibration, confusions }) {
  const points = curve ?? [];
  return [
    facts([
      ["Held-out images", images.toLocaleString("en")], ["IRMA error per 1,000", error_per_1000.toFixed(1)], ["Exact code", percent(exact_accuracy)],
      [`Reported at ${percent(at.threshold)} confidence`, percent(at.coverage)], ["Of those, nothing wrong", at.reported ? percent(at.precision) : undefined],
    ]),
    h("div", { class: "plots" },
      plot({
        title: "Coverage", x: "Images reported", y: "Reports with nothing wrong", line: points.map((p) => [p.coverage, p.precision]),
        floor: Math.min(0.9, ...points.map((p) => Math.floor(10 * p.precision) / 10)),
        dots: at.reported ? [{ at: [at.coverage, at.precision], radius: 4, text: "The report threshold" }] : [],
      }),
      plot({
        title: "Calibration", x: "Confidence", y: "Answers with nothing wrong", floor: 0, line: [[0, 0], [1, 1]], ideal: true,
        dots: (calibration.bins ?? []).map((bin) => ({
          at: [bin.confidence, bin.precision], radius: 2 + 7 * Math.sqrt(bin.answers / images), text: count(bin.answers, "answer"),
        })),
      })),
    confusions && confusions.length > 0 && h("details", {}, h("summary", {}, "Commonest confusions"),
      table("list", ["Axis", "Label", "Taken for", "Images"], confusions.map((c) =>
        h("tr", {}, [c.axis, c.truth_meaning, c.answer_meaning, c.images].map((cell) => h("td", {}, cell)))))),
    h("p", { class: "hint" }, "Scored on patients that the model had not seen, against labels from headers and corrections, which can be wrong themselves."),
  ];
}

/**
 * @param {() => Akin.Status} status the latest
 * @param {() => Promise<void>} refreshStatus
 * @param {AbortSignal} signal
 */
export function modelsPanel(status, refreshStatus, signal) {
  let inspected = 0;
  const evaluation = region(signal, async (latest) =>
    [h("h3", {}, `Evaluation of version ${inspected}`), plots(await call(`GET /models/${inspected}/evaluation`, { signal: latest }))]);

  /** @param {number} version */
  function inspect(version) {
    inspected = version;
    return evaluation.load();
  }

  /** @param {string} route */
  async function change(route) {
    /** @type {Akin.Model} */
    const model = await call(route);
    await refreshStatus();
    await list.load();
    return model;
  }

  /** @type {(model: Akin.Model, active: number) => HTMLTableRowElement} */
  function row({ version, check, ...model }, active) {
    const verb = version < active ? "Roll back" : "Use";
    const use = () => ask(`Tag with version ${version}?`, verb, () => change(`POST /models/${version}/use`),
      h("p", {}, "Stored images are tagged again in Akin. No report changes."), !check.passed && h("p", {}, `This version was ${check.verdict}.`));
    const approve = () => ask(`Approve version ${version} for reports?`, "Approve", () => change(`POST /models/${version}/approve`),
      h("p", {}, "Its tags, and those of the versions that succeed it, will enter patients' records in archives that take reports."));
    return h("tr", {},
      h("td", {}, h("strong", {}, `Version ${version} `), model.active && h("span", { class: "badge good" }, "Active"), " ",
        model.approved && h("span", { class: "badge" }, "Approved"), h("p", { class: "muted" }, moment(model.trained_at))),
      h("td", {}, count(model.images, "image"), h("p", { class: "muted" }, `${model.classes} classes`)),
      h("td", {}, `Error ${check.error.toFixed(1)} per 1,000`, h("p", { class: "muted" }, sentence(check.verdict))),
      h("td", {}, h("div", { class: "row end" },
        action("Plots", () => inspect(version), { class: "quiet", "aria-label": `Plots of version ${version}` }),
        !model.approved && action("Approve", approve, { "aria-label": `Approve version ${version}` }),
        !model.active && action(verb, use, { "aria-label": `${verb}: version ${version}` }))));
  }

  const list = region(signal, async (latest) => {
    /** @type {Akin.Model[]} */
    const models = (await call("GET /models", { signal: latest })).models ?? [];
    const active = models.find((model) => model.active)?.version ?? 0;
    if (models.length) {
      inspect(active || models.length);
    }
    return [
      h("p", { class: "muted" }, prose(sentence(status().tagging))),
      models.length > 0 && [table("list models", ["Model", "Learnt from", "Check", ""], models.toReversed().map((model) => row(model, active))), evaluation.element],
    ];
  });

  const train = action("Train now", async () => {
    toast("Training. It may take minutes; keep this page open.");
    const { version, check } = await change("POST /models");
    toast(`Version ${version} was ${check.verdict}.`);
  });
  list.load();
  return { element: section("Model", train, list.element), load: list.load };
}
