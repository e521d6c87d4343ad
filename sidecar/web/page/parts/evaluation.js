// How well a model tags images that it has not seen: the figures, two plots and the commonest confusions.

import { h } from "../dom.js";
import { countOf, percent } from "../words.js";
import { factList, table } from "./layout.js";
import { plot } from "./plot.js";

const caveat =
  "Scored on patients that the model had not seen, " +
  "against labels from headers and corrections, which can be wrong themselves.";

/** @param {Akin.Evaluation} evaluation */
export function evaluationDetails(evaluation) {
  const { at_threshold: atThreshold } = evaluation;
  const confusions = evaluation.confusions ?? [];
  return [
    factList([
      ["Held-out images", evaluation.images.toLocaleString("en")],
      ["IRMA error per 1,000", evaluation.error_per_1000.toFixed(1)],
      ["Exact code", percent(evaluation.exact_accuracy)],
      [`Reported at ${percent(atThreshold.threshold)} confidence`, percent(atThreshold.coverage)],
      ["Of those, nothing wrong", atThreshold.reported ? percent(atThreshold.precision) : undefined],
    ]),
    h("div", { class: "plots" }, coveragePlot(evaluation), calibrationPlot(evaluation)),
    confusions.length > 0 && confusionTable(confusions),
    h("p", { class: "hint" }, caveat),
  ];
}

/**
 * Plots how the precision of reports falls as a lower threshold lets more images be reported.
 * @param {Akin.Evaluation} evaluation
 */
function coveragePlot({ curve, at_threshold: atThreshold }) {
  const points = curve ?? [];
  // The y axis starts at the whole tenth below the lowest point, and at 90% at most.
  const tenthsBelow = points.map((point) => Math.floor(10 * point.precision) / 10);
  /** @type {import("./plot.js").Dot} */
  const thresholdDot = { at: [atThreshold.coverage, atThreshold.precision], radius: 4, text: "The report threshold" };
  return plot({
    title: "Coverage",
    xLabel: "Images reported",
    yLabel: "Reports with nothing wrong",
    yMin: Math.min(0.9, ...tenthsBelow),
    line: points.map((point) => [point.coverage, point.precision]),
    dots: atThreshold.reported ? [thresholdDot] : [],
  });
}

/**
 * Plots how often answers of each confidence were right. A perfectly calibrated model's dots lie on the diagonal.
 * @param {Akin.Evaluation} evaluation
 */
function calibrationPlot({ calibration, images }) {
  const minRadius = 2;
  const maxRadius = 9;
  const bins = calibration.bins ?? [];
  return plot({
    title: "Calibration",
    xLabel: "Confidence",
    yLabel: "Answers with nothing wrong",
    yMin: 0,
    line: [
      [0, 0],
      [1, 1],
    ],
    lineIsIdeal: true,
    dots: bins.map((bin) => ({
      at: [bin.confidence, bin.precision],
      // The square root makes a dot's area, and not its radius, grow with its share of the answers.
      radius: minRadius + (maxRadius - minRadius) * Math.sqrt(bin.answers / images),
      text: countOf(bin.answers, "answer"),
    })),
  });
}

/** @param {NonNullable<Akin.Evaluation["confusions"]>} confusions */
function confusionTable(confusions) {
  const rows = confusions.map(({ axis, truth_meaning, answer_meaning, images }) => {
    const cells = [axis, truth_meaning, answer_meaning, images].map((value) => h("td", {}, value));
    return h("tr", {}, cells);
  });
  const headings = ["Axis", "Label", "Taken for", "Images"];
  return h("details", {}, h("summary", {}, "Commonest confusions"), table("list", headings, rows));
}
