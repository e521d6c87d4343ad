// The filters that the worklist and a search have in common.

import { h } from "../dom.js";
import { site } from "../site.js";
import { capitalize } from "../words.js";
import { checkbox, field, select } from "./controls.js";
import { keepForm } from "./kept-form.js";

/** The option that turns a filter off. */
export const anyOption = ["", "Any"];

const modalityOptions = ["CR", "DX", "MG", "RG"].map((modality) => [modality, modality]);
const sexOptions = [anyOption, ["F", "Female"], ["M", "Male"], ["O", "Other"]];
const confidenceOptions = [anyOption, ["0.5", "50% or more"], ["0.9", "90% or more"], ["0.99", "99% or more"]];
const flawOptions = [
  anyOption,
  ["wrong_header", "Wrong header"],
  ["empty_header", "Empty header"],
  ["turned", "Turned"],
];
const resultCountOptions = ["12", "24", "48"].map((count) => [count, count]);

/** In the IRMA code, this prefix means that an axis is unspecified. */
const unspecifiedPrefix = "0";
const emSpace = "\u2003";

/**
 * Returns an option for each term of an axis, indented by its depth in the axis's tree.
 * @param {string} axis
 */
function termOptions(axis) {
  const terms = site.terms.filter((term) => term.axis === axis && term.prefix !== unspecifiedPrefix);
  const options = terms.map((term) => {
    const indent = emSpace.repeat(term.prefix.length - 1);
    return [term.prefix, indent + capitalize(term.meaning)];
  });
  return [anyOption, ...options];
}

export function radiographFields() {
  const showsBox = h("input", { type: "search", name: "shows", placeholder: "left knee lateral" });
  return [
    field("Shows", showsBox),
    field("Body region", select({ name: "anatomy" }, termOptions("anatomy"))),
    field("View", select({ name: "direction" }, termOptions("direction"))),
    field("Modality", select({ name: "modality" }, [anyOption, ...modalityOptions])),
  ];
}

/** @param {URLSearchParams} [initial] the fields' values, for a form that the router does not keep */
export function dateFields(initial) {
  return [
    field("Studies from", h("input", { type: "date", name: "from", value: initial?.get("from") ?? "" })),
    field("To", h("input", { type: "date", name: "to", value: initial?.get("to") ?? "" })),
  ];
}

export function patientFields() {
  const ageBox = h("input", { type: "search", name: "age", placeholder: "40-60" });
  return [field("Sex", select({ name: "sex" }, sexOptions)), field("Age", ageBox)];
}

export function findingsField() {
  const termsBox = h("input", {
    type: "search",
    name: "finding",
    placeholder: "grade>=2, side=left",
    title: "A name alone, or with =, >= or <= and a value. Write a|b for either value, and commas between terms.",
  });
  return field("Findings", termsBox);
}

export function cervigramFindingFields() {
  /** @type {(name: string, placeholder: string) => HTMLElement} */
  const box = (name, placeholder) => h("input", { name, placeholder });
  return [
    field("Histology", box("histology", "CIN2, CIN3")),
    field("HPV", box("hpv", "positive, or 16")),
    field("Swede score", box("swede", "5-10")),
  ];
}

export function onePerPatientField() {
  return checkbox("One per patient", "one_per_patient", { checked: true });
}

export function stationField() {
  return field("Station", h("input", { type: "search", name: "station" }));
}

export function confidenceField() {
  return field("Confidence", select({ name: "min_confidence" }, confidenceOptions));
}

/**
 * Returns the choice of a flaw. The filters that only the quality screen's links set have a box that turns them off.
 * @param {URLSearchParams} query of the address
 */
export function flawFields(query) {
  /**
   * @param {string} name
   * @param {string} text
   */
  function boxIfSet(name, text) {
    const value = query.get(name);
    return value && h("label", { class: "check" }, h("input", { type: "checkbox", name, value }), text);
  }

  // A confusion has the attribute, what the image shows and what the header says, with a | between them.
  const [, shown, said] = (query.get("confusion") ?? "").split("|");
  return [
    field("Flaw", select({ name: "flaw" }, flawOptions)),
    boxIfSet("confusion", `Says ${said}, shows ${shown}`),
    boxIfSet("undated", "No study date"),
  ];
}

/** Returns the choice of an archive, if there is more than one. */
export function archiveField() {
  const options = site.status.archives.map(({ name }) => [name, name]);
  if (options.length < 2) {
    return undefined;
  }
  return field("Archive", select({ name: "archive" }, [anyOption, ...options]));
}

export function resultCountField() {
  return field("Results", select({ name: "k" }, resultCountOptions));
}

/**
 * Keeps the filters of a search in the address, and puts them under a heading that opens and closes them.
 * They start open if any is set.
 * @param {Akin.Route} route
 * @param {HTMLFormElement} form
 */
export function searchFilters(route, form) {
  // In a case's address, "archive" names the archive of the case itself.
  const isFiltered = keepForm(route, form, { archive: "in_archive" });
  return h("details", { open: isFiltered }, h("summary", {}, "Filters"), form);
}

/**
 * Turns a form's values into the API's parameters. The body region and the view become one pattern of the IRMA code.
 * @param {Record<string, string>} values
 * @returns {Record<string, string>}
 */
export function filterQuery({ anatomy, direction, ...others }) {
  if (!anatomy && !direction) {
    return others;
  }
  // The code's axes are technique, direction and anatomy, in that order.
  return { ...others, code: `*-${direction || "*"}-${anatomy || "*"}` };
}
