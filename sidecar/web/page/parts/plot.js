// A small plot in SVG, whose axes both show shares as percentages.

import { h, svg } from "../dom.js";
import { linePath } from "./outlines.js";

/** @typedef {{at: Akin.Point, radius: number, text: string}} Dot its text is a tooltip */

// These lengths are in SVG units. The margins hold the axes' labels.
const width = 320;
const height = 180;
const margin = { top: 12, right: 20, bottom: 42, left: 56 };

/** The ticks of each axis, as shares of its length. */
const ticks = [0, 0.2, 0.4, 0.6, 0.8, 1];

/**
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.xLabel the x axis runs from 0 to 1
 * @param {string} options.yLabel the y axis runs from yMin to 1
 * @param {number} options.yMin
 * @param {Akin.Point[]} options.line
 * @param {boolean} [options.lineIsIdeal] the line is a target and not a measurement, so it is dashed
 * @param {Dot[]} options.dots
 */
export function plot({ title, xLabel, yLabel, yMin, line, lineIsIdeal, dots }) {
  /**
   * @param {Akin.Point} point
   * @returns {Akin.Point}
   */
  function toSVG([x, y]) {
    const shareFromTop = (1 - y) / (1 - yMin);
    return [x * width, shareFromTop * height];
  }

  const curve =
    line.length > 0 && svg("path", { class: lineIsIdeal ? "ideal" : "curve", d: linePath(line.map(toSVG)) });
  const circles = dots.map(({ at, radius, text }) => {
    const [cx, cy] = toSVG(at);
    return svg("circle", { cx, cy, r: radius }, svg("title", {}, text));
  });
  const outerWidth = margin.left + width + margin.right;
  const outerHeight = margin.top + height + margin.bottom;
  const attributes = {
    viewBox: `${-margin.left} ${-margin.top} ${outerWidth} ${outerHeight}`,
    role: "img",
    "aria-label": `${yLabel}, by ${xLabel.toLowerCase()}`,
  };
  const drawing = svg("svg", attributes, grid(yMin), axisLabels(xLabel, yLabel), curve, circles);
  return h("figure", { class: "plot" }, h("figcaption", {}, title), drawing);
}

/**
 * Returns the horizontal grid lines, and the percentages along both axes.
 * @param {number} yMin
 */
function grid(yMin) {
  return ticks.map((tick) => {
    const x = tick * width;
    const y = tick * height;
    const yValue = 1 - tick * (1 - yMin);
    return [
      svg("path", { class: "grid", d: `M0,${y}H${width}` }),
      svg("text", { x: -8, y: y + 4, "text-anchor": "end" }, `${Math.round(100 * yValue)}%`),
      svg("text", { x, y: height + 18, "text-anchor": "middle" }, `${Math.round(100 * tick)}%`),
    ];
  });
}

/**
 * @param {string} xLabel
 * @param {string} yLabel
 */
function axisLabels(xLabel, yLabel) {
  return [
    svg("text", { x: width / 2, y: height + 38, "text-anchor": "middle" }, xLabel),
    svg("text", { transform: `translate(-46,${height / 2}) rotate(-90)`, "text-anchor": "middle" }, yLabel),
  ];
}
