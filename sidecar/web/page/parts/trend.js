// A plot in SVG of a share by month, with a line for each of several series.

import { h, svg } from "../dom.js";
import { isWideScreen } from "./layout.js";
import { linePath } from "./outlines.js";

/** @typedef {{month: string, share: number, text: string, href: string}} TrendPoint its text is a tooltip */
/** @typedef {{name: string, points: TrendPoint[]}} Series */

// These lengths are in SVG units. The margins hold the axes' labels.
const height = 190;
const margin = { top: 12, right: 32, bottom: 26, left: 44 };

/** In a side panel the plot is drawn narrower, so that it shows every month without its text getting too small. */
const layouts = { wide: { width: 860, mostMonthLabels: 12 }, narrow: { width: 240, mostMonthLabels: 4 } };

/** quality.css has a colour for so many series. Any others are grey. */
const colouredSeries = 6;
const gridSteps = 4;

/** The y axis ends at the first of these that no share is above. Each gives whole percentages at the grid lines. */
const axisEnds = [0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1];

/**
 * @param {string} title
 * @param {string[]} months in order, as YYYY-MM
 * @param {Series[]} series the most notable first
 */
export function trendPlot(title, months, series) {
  const { width, mostMonthLabels } = isWideScreen() ? layouts.wide : layouts.narrow;
  const greatest = Math.max(...series.flatMap(({ points }) => points.map(({ share }) => share)));
  const axisEnd = axisEnds.find((end) => end >= greatest) ?? 1;

  /** @param {string} month */
  const xOf = (month) => ((months.indexOf(month) + 0.5) / months.length) * width;
  /** @param {number} share */
  const yOf = (share) => (1 - share / axisEnd) * height;

  const grid = Array.from({ length: gridSteps + 1 }, (_, step) => {
    const share = (axisEnd * step) / gridSteps;
    const label = svg("text", { x: -8, y: yOf(share) + 4, "text-anchor": "end" }, `${Math.round(100 * share)}%`);
    return [svg("path", { class: "grid", d: `M0,${yOf(share)}H${width}` }), label];
  });
  const labelEvery = Math.ceil(months.length / mostMonthLabels);
  const monthLabels = months
    .filter((_, index) => index % labelEvery === 0)
    .map((month) => svg("text", { x: xOf(month), y: height + 20, "text-anchor": "middle" }, month));

  const lines = series.map(({ points }, index) => {
    const path = svg("path", { d: linePath(points.map(({ month, share }) => [xOf(month), yOf(share)])) });
    const dots = points.map(({ month, share, text, href }) => {
      const dot = svg("circle", { cx: xOf(month), cy: yOf(share), r: 3.5 }, svg("title", {}, text));
      // The table has the same links, so the keyboard need not go through these.
      return svg("a", { href, tabindex: -1, "aria-label": text }, dot);
    });
    return svg("g", { class: seriesClass(index) }, path, dots);
  });

  const outerWidth = margin.left + width + margin.right;
  const outerHeight = margin.top + height + margin.bottom;
  const viewBox = `${-margin.left} ${-margin.top} ${outerWidth} ${outerHeight}`;
  // The most notable line is drawn last, and so on top.
  const drawing = svg("svg", { viewBox, role: "group", "aria-label": title }, grid, monthLabels, lines.reverse());
  return h("figure", { class: "plot trend" }, h("figcaption", {}, title), drawing, legend(series));
}

/** @param {number} index */
function seriesClass(index) {
  return index < colouredSeries ? `series series-${index}` : "series";
}

/** @param {Series[]} series */
function legend(series) {
  const names = series.slice(0, colouredSeries).map(({ name }) => name);
  if (series.length > colouredSeries) {
    names.push("Others");
  }
  const entries = names.map((name, index) => h("bdi", { class: seriesClass(index) }, name));
  return h("div", { class: "row centre legend" }, entries);
}
