// A marking, drawn over its photograph. All coordinates are the original's pixels.

import { svg } from "../dom.js";

/** @param {Akin.Point[]} points */
export const path = (points) => `M${points.join("L")}`;

/**
 * A dot of the same size on the screen at any scale: a line of no length, with round ends.
 * @param {Akin.Point} point
 * @param {string} className
 */
export const dot = (point, className) => svg("path", { class: `dot ${className}`, d: `M${point}h0` });

/**
 * @param {Akin.Outlines} marking with an os
 * @param {Akin.Size} size
 * @param {number} hour
 * @param {number} reach 1 on the clock's rim
 * @returns {Akin.Point}
 */
export function onClock({ os = [0, 0], axis_degrees }, size, hour, reach = 1) {
  const radius = 0.36 * Math.min(size.rows, size.columns) * reach;
  const angle = ((axis_degrees + 30 * hour) * Math.PI) / 180;
  return [os[0] + radius * Math.sin(angle), os[1] - radius * Math.cos(angle)];
}

/**
 * @param {Akin.Outlines} marking
 * @param {Akin.Size} size
 */
export function clockFace(marking, size) {
  const hours = Array.from({ length: 12 }, (_, n) => n + 1);
  return svg("g", { class: "clock", "font-size": Math.min(size.rows, size.columns) / 24 },
    svg("path", { d: hours.map((hour) => path([onClock(marking, size, hour, hour === 12 ? 0 : 0.93), onClock(marking, size, hour)])).join("") }),
    hours.filter((hour) => hour % 3 === 0).map((hour) => {
      const [x, y] = onClock(marking, size, hour, 1.15);
      return svg("text", { x, y }, hour);
    }));
}

/**
 * @param {Akin.Outlines} marking
 * @param {boolean} proposed
 */
export const outlines = (marking, proposed) =>
  svg("g", { class: proposed ? "outlines proposed" : "outlines" },
    marking.cervix && svg("path", { class: "cervix", d: `${path(marking.cervix)}Z` }),
    (marking.regions ?? []).map(({ polygon, holes = [] }) => svg("path", { class: "lesion", d: [polygon, ...holes].map((ring) => `${path(ring)}Z`).join("") })),
    marking.os && [dot(marking.os, "halo"), dot(marking.os, "os")]);

/**
 * @param {string} picture its address
 * @param {Akin.Size} size
 * @param {import("../dom.js").Child[]} layers
 */
export const photograph = (picture, { rows, columns }, ...layers) =>
  svg("svg", { class: "photograph", viewBox: `0 0 ${columns} ${rows}`, role: "img", "aria-label": "Cervigram" },
    svg("image", { href: picture, width: columns, height: rows, preserveAspectRatio: "none" }), ...layers);
