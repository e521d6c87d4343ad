// The worklist's search box, which takes a patient ID, an accession number, a name or the tag in words.

import { h, setContent } from "../dom.js";
import { maySeeNames } from "../site.js";
import { countOf } from "../words.js";
import { actionButton } from "./controls.js";
import { warningNotice } from "./notice.js";

/** @type {Record<string, string>} what a text can be read as, by the API's parameter for it */
const readingNames = {
  patient: "a patient ID",
  accession: "an accession number",
  study: "a study's UID",
  shows: "what the image shows",
  name: "a patient's name",
};

/** @typedef {{text: string, chosenReading?: string, readings: string[]}} Lookup */

/**
 * A new visit to the worklist starts with the last look-up. It is kept here and not in the address, because the
 * browser keeps addresses in its history.
 * @type {Lookup | undefined}
 */
let lastLookup;

/** Clears the last look-up, so that the next visit to the worklist starts without one. */
export function forgetLookup() {
  lastLookup = undefined;
}

/**
 * @param {Akin.Route} route remembers the look-up for Back
 * @param {() => unknown} onChange
 */
export function lookupBox(route, onChange) {
  route.memory.lookup ??= { text: "", readings: [], ...lastLookup };
  const { lookup } = route.memory;
  lastLookup = lookup;

  const placeholder = maySeeNames()
    ? "Patient ID, accession number, name, or words such as left knee"
    : "Patient ID, accession number, or words such as left knee";
  const box = h("input", {
    type: "search",
    "aria-label": "Look up",
    placeholder,
    value: lookup.text,
    // The browser must not remember a name, or send it to a spelling service.
    autocomplete: "off",
    spellcheck: "false",
  });
  const readingsArea = h("div", { class: "row muted", "aria-live": "polite" });
  const controls = h("div", { class: "row" }, box, h("button", {}, "Look up"));
  const element = h("form", { class: "lookup", role: "search" }, controls, readingsArea);

  function start() {
    lookup.text = box.value.trim();
    lookup.chosenReading = undefined;
    lookup.readings = [];
    onChange();
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    start();
  });
  box.addEventListener("input", () => {
    if (box.value === "") {
      start();
    }
  });

  /** Returns the look-up as a parameter of the API. */
  function query() {
    return { [lookup.chosenReading ?? "q"]: lookup.text };
  }

  /**
   * Says how the text was read, and offers the other readings that find something.
   * @param {string[]} [readings] as the API gave them; it gives none once the user has chosen one
   */
  function showReadings(readings) {
    if (!lookup.chosenReading) {
      lookup.readings = readings ?? [];
    }
    const used = lookup.chosenReading ?? lookup.readings[0];
    const buttons = lookup.readings.filter((reading) => reading !== used).map(readingButton);
    setContent(readingsArea, used && h("span", {}, `Read as ${readingNames[used]}.`), buttons);
  }

  /** @param {string} reading */
  function readingButton(reading) {
    return actionButton(`Read as ${readingNames[reading]} instead`, () => {
      lookup.chosenReading = reading;
      return onChange();
    });
  }

  return { element, query, showReadings };
}

/**
 * Warns that an answer may lack images which an earlier version of Akin stored.
 * @param {Akin.Status} status
 */
export function incompleteNotice(status) {
  const unfilled = status.archives.reduce((sum, archive) => sum + archive.unfilled, 0);
  const images = countOf(unfilled, "older image");
  return warningNotice(`This may be incomplete. Akin is still preparing ${images} for look-up.`);
}
