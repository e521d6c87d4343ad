// Sections, tables and lists, which arrange content and take no input.

import { h } from "../dom.js";

/** @typedef {import("../dom.js").Child} Child */

/**
 * @param {string} title
 * @param {Child} aside what stands at the end of the heading's line
 * @param {Child[]} children
 */
export function section(title, aside, ...children) {
  const header = h("header", {}, h("h2", {}, title), h("div", { class: "row" }, aside));
  return h("section", { "aria-label": title }, header, ...children);
}

/**
 * @param {string} className
 * @param {string[]} headings
 * @param {HTMLTableRowElement[]} rows
 */
export function table(className, headings, rows) {
  const headingCells = headings.map((text) => h("th", { scope: "col" }, text));
  return h("table", { class: className }, h("thead", {}, h("tr", {}, headingCells)), h("tbody", {}, rows));
}

/**
 * Returns a list of names with their values. A name that has no value is left out.
 * @param {[name: string, value: string | number | undefined][]} facts
 */
export function factList(facts) {
  const items = facts
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, items);
}

/**
 * Returns some details with dots between them. A line breaks between two details, and not within a date or a code.
 * @param {(string | false | undefined)[]} details those that are empty are left out
 */
export function detailsLine(...details) {
  const present = details.filter(Boolean);
  return present.flatMap((text, index) => [index > 0 && " · ", h("span", { class: "whole" }, text)]);
}

/**
 * Returns a paragraph of secondary text.
 * @param {Child[]} children
 */
export function mutedParagraph(...children) {
  return h("p", { class: "muted" }, ...children);
}

/** Tells whether the window is wider than a side panel. screens.css has the same breakpoint. */
export function isWideScreen() {
  return matchMedia("(min-width: 720px)").matches;
}
