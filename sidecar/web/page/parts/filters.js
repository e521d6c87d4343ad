// The filters that the worklist and a search have in common.

import { h } from "../dom.js";
import { site } from "../site.js";
import { capital } from "../words.js";
import { field, select } from "./controls.js";

export const any = ["", "Any"];

/** @param {string} axis */
const termsOf = (axis) => [
  any,
  ...site.terms.filter((t) => t.axis === axis && t.prefix !== "0").map((t) => [t.prefix, "\u2003".repeat(t.prefix.length - 1) + capital(t.meaning)]),
];

/** @param {URLSearchParams} given */
export const radiographFields = (given = new URLSearchParams()) => [
  field("Body region", select({ name: "anatomy" }, termsOf("anatomy"), given.get("anatomy"))),
  field("View", select({ name: "direction" }, termsOf("direction"), given.get("direction"))),
  field("Modality", select({ name: "modality" }, [any, ...["CR", "DX", "MG", "RG"].map((m) => [m, m])], given.get("modality"))),
];

/** @param {URLSearchParams} given */
export const dateFields = (given = new URLSearchParams()) => [
  field("Studies from", h("input", { type: "date", name: "from", value: given.get("from") ?? "" })),
  field("To", h("input", { type: "date", name: "to", value: given.get("to") ?? "" })),
];

/** @param {URLSearchParams} given */
export function archiveField(given = new URLSearchParams()) {
  const names = site.status.archives.map(({ name }) => [name, name]);
  return names.length > 1 && field("Archive", select({ name: "archive" }, [any, ...names], given.get("archive")));
}

export const countField = () => field("Results", select({ name: "k" }, ["12", "24", "48"].map((k) => [k, k])));

/**
 * @param {Record<string, string>} values of a form
 * @returns {Record<string, string>} the API's parameters
 */
export const toQuery = ({ anatomy, direction, ...rest }) => ({ ...rest, code: anatomy || direction ? `*-${direction || "*"}-${anatomy || "*"}` : "" });
