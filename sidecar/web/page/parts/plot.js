// A plot of shares against shares.

import { h, svg } from "../dom.js";
import { path } from "./outlines.js";

const [width, height] = [320, 180];

/**
 * @param {object} plot
 * @param {string} plot.title
 * @param {string} plot.x the axis's label; it runs from 0 to 1
 * @param {string} plot.y the axis's label; it runs from floor to 1
 * @param {number} plot.floor
 * @param {Akin.Point[]} plot.line
 * @param {boolean} [plot.ideal] the line is not measured
 * @param {{at: Akin.Point, radius: number, text: string}[]} plot.dots
 */
export function plot({ title, x, y, floor, line, ideal, dots }) {
  /** @type {(point: Akin.Point) => Akin.Point} */
  const place = (point) => [point[0] * width, ((1 - point[1]) / (1 - floor)) * height];
  const fifths = [0, 1, 2, 3, 4, 5].map((n) => n / 5);
  return h("figure", { class: "plot" }, h("figcaption", {}, title),
    svg("svg", { viewBox: `-56 -12 ${width + 76} ${height + 54}`, role: "img", "aria-label": `${y}, by ${x.toLowerCase()}` },
      fifths.map((share) => [
        svg("path", { class: "grid", d: `M0,${share * height}H${width}` }),
        svg("text", { x: -8, y: share * height + 4, "text-anchor": "end" }, `${Math.round(100 * (1 - share * (1 - floor)))}%`),
        svg("text", { x: share * width, y: height + 18, "text-anchor": "middle" }, `${Math.round(100 * share)}%`),
      ]),
      svg("text", { x: width / 2, y: height + 38, "text-anchor": "middle" }, x),
      svg("text", { transform: `translate(-46,${height / 2}) rotate(-90)`, "text-anchor": "middle" }, y),
      line.length > 0 && svg("path", { class: ideal ? "ideal" : "curve", d: path(line.map(place)) }),
      dots.map(({ at, radius, text }) => svg("circle", { cx: place(at)[0], cy: place(at)[1], r: radius }, svg("title", {}, text)))));
}
