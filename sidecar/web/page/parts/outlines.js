// A marking, drawn in SVG over its photograph. All coordinates are in the original photograph's pixels.

import { svg } from "../dom.js";

const hours = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const numberedHours = [3, 6, 9, 12];
const degreesPerHour = 30;

// These are shares of the photograph's shorter side.
const clockRadiusShare = 0.36;
const fontSizeShare = 1 / 24;

// These are shares of the clock's radius.
const tickStart = 0.93;
const numberDistance = 1.15;

/**
 * Returns SVG path data for a line through some points.
 * @param {Akin.Point[]} points
 */
export function linePath(points) {
  return `M${points.join("L")}`;
}

/** @param {Akin.Point[]} polygon */
function closedPath(polygon) {
  return `${linePath(polygon)}Z`;
}

/**
 * Returns SVG path data for a line of no length. With round ends, that is a dot of the same size at any scale.
 * @param {Akin.Point} point
 */
export function dotPath(point) {
  return `M${point}h0`;
}

/**
 * @param {Akin.Point} point
 * @param {string} className
 */
export function dot(point, className) {
  return svg("path", { class: `dot ${className}`, d: dotPath(point) });
}

/**
 * Returns the place of an hour on the clock face, which is centred on the os and turned by the marking's axis.
 * @param {Akin.Outlines} marking one that has an os
 * @param {Akin.Size} size of the photograph
 * @param {number} hour
 * @param {number} fromCentre 0 at the os, and 1 on the clock's rim
 * @returns {Akin.Point}
 */
export function pointOnClock({ os = [0, 0], axis_degrees }, size, hour, fromCentre = 1) {
  const radius = clockRadiusShare * Math.min(size.rows, size.columns) * fromCentre;
  const degrees = axis_degrees + degreesPerHour * hour;
  const radians = (degrees * Math.PI) / 180;
  return [os[0] + radius * Math.sin(radians), os[1] - radius * Math.cos(radians)];
}

/**
 * Returns a tick for each hour and a number for every third. The tick at 12 starts at the os, to show the axis.
 * @param {Akin.Outlines} marking
 * @param {Akin.Size} size of the photograph
 */
export function clockFace(marking, size) {
  const ticks = hours.map((hour) => {
    const innerEnd = pointOnClock(marking, size, hour, hour === 12 ? 0 : tickStart);
    const outerEnd = pointOnClock(marking, size, hour);
    return linePath([innerEnd, outerEnd]);
  });
  const numbers = numberedHours.map((hour) => {
    const [x, y] = pointOnClock(marking, size, hour, numberDistance);
    return svg("text", { x, y }, hour);
  });
  const fontSize = fontSizeShare * Math.min(size.rows, size.columns);
  return svg("g", { class: "clock", "font-size": fontSize }, svg("path", { d: ticks.join("") }), numbers);
}

/**
 * Returns a marking's cervix, regions and os.
 * @param {Akin.Outlines} marking
 * @param {{proposed: boolean}} style a proposal is drawn dashed, and in another colour
 */
export function outlines(marking, { proposed }) {
  const cervix = marking.cervix && svg("path", { class: "cervix", d: closedPath(marking.cervix) });
  const regions = (marking.regions ?? []).map(({ polygon, holes = [] }) => {
    const paths = [polygon, ...holes].map(closedPath);
    return svg("path", { class: "lesion", d: paths.join("") });
  });
  const os = marking.os && [dot(marking.os, "halo"), dot(marking.os, "os")];
  return svg("g", { class: proposed ? "outlines proposed" : "outlines" }, cervix, regions, os);
}

/**
 * Returns a photograph with layers over it.
 * @param {string} url of the picture, which may have fewer pixels than the original
 * @param {Akin.Size} size of the original
 * @param {import("../dom.js").Child[]} layers
 */
export function photograph(url, { rows, columns }, ...layers) {
  const attributes = { class: "photograph", viewBox: `0 0 ${columns} ${rows}`, role: "img", "aria-label": "Cervigram" };
  const image = svg("image", { href: url, width: columns, height: rows, preserveAspectRatio: "none" });
  return svg("svg", attributes, image, ...layers);
}
