// The dialog in which a person corrects a tag: one search box over the terms of all four axes.

import { callOn } from "../api.js";
import { fill, h } from "../dom.js";
import { site, takesReports } from "../site.js";
import { capital, patientName } from "../words.js";
import { ask } from "./controls.js";

const axes = ["technique", "direction", "anatomy", "biosystem"];
const unknown = ["****", "***", "***", "***"];
const wholeCode = /^[\da-z*]{4}(-[\da-z*]{3}){3}$/;

/**
 * @param {string} text
 * @returns {Akin.Term[]} the terms that have every word, the plainest first
 */
function matching(text) {
  const words = text.split(/\s+/);
  const unknowns = axes.map((axis, n) => ({ axis, prefix: "", code: unknown[n], meaning: "unknown" }));
  /** @param {Akin.Term} term */
  const fits = (term) => {
    const own = `${term.meaning} ${term.axis} ${term.code}`.toLowerCase().split(/[\s,()]+/);
    return words.every((word) => own.some((candidate) => candidate.startsWith(word)));
  };
  return [...site.terms, ...unknowns].filter(fits).sort((a, b) => a.meaning.length - b.meaning.length);
}

/**
 * @param {number} axis
 * @param {string} value
 */
function meaningOf(axis, value) {
  const stated = value.split("*")[0];
  const prefix = stated && (stated.replace(/0+$/, "") || "0");
  return prefix ? (site.terms.find((term) => term.axis === axes[axis] && term.prefix === prefix)?.meaning ?? "not a known term") : "unknown";
}

/**
 * @param {Akin.Image} record
 * @param {(record: Akin.Image) => void} corrected
 */
export function openPicker(record, corrected) {
  let code = record.annotation?.code.split("-") ?? [...unknown];
  /** @type {Akin.Term[]} */
  let found = [];
  let active = 0;
  const chosen = h("tbody");
  const list = h("ul", { id: "terms", role: "listbox", "aria-label": "Terms" });
  const box = h("input", {
    form: "none", // so that one Enter too many does not write to a patient's record
    type: "text", role: "combobox", autofocus: true, autocomplete: "off", spellcheck: "false", "aria-controls": "terms",
    "aria-label": "Search the terms", placeholder: "left hand, lateral, 414, or a whole code", oninput: search, onkeydown: press,
  });

  function search() {
    const text = box.value.trim().toLowerCase();
    if (wholeCode.test(text)) {
      code = text.split("-");
    }
    found = text ? matching(text) : [];
    active = 0;
    draw();
  }

  /** @param {Akin.Term} term */
  function choose(term) {
    code[axes.indexOf(term.axis)] = term.code;
    box.value = "";
    box.focus();
    search();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      box.closest("form")?.querySelector("button")?.click();
    } else if (event.key === "Enter" && found[active]) {
      choose(found[active]);
    } else if (step && found.length) {
      event.preventDefault();
      active = (active + step + found.length) % found.length;
      draw();
    }
  }

  function draw() {
    const before = record.annotation?.code.split("-") ?? unknown;
    fill(chosen, axes.map((axis, n) =>
      h("tr", { class: code[n] !== before[n] && "changed" },
        h("th", { scope: "row" }, capital(axis)), h("td", {}, h("code", {}, code[n])), h("td", {}, capital(meaningOf(n, code[n]))))));
    const text = box.value.trim().toLowerCase();
    const hint = text && !wholeCode.test(text) ? "No term has these words." : "Enter takes a term for its axis. Ctrl+Enter saves.";
    fill(list, found.length === 0 && h("li", { class: "hint", role: "presentation" }, hint), found.map((term, n) =>
      h("li", { id: `term-${n}`, role: "option", "aria-selected": String(n === active), onclick: () => choose(term) },
        h("span", {}, capital(term.meaning)), h("span", { class: "muted" }, term.axis), h("code", {}, term.code))));
    box.ariaExpanded = String(found.length > 0);
    box.setAttribute("aria-activedescendant", found.length ? `term-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  const save = async () => {
    if (box.value.trim() && !wholeCode.test(box.value.trim().toLowerCase())) {
      throw new Error("choose a term from the list, or clear the search box");
    }
    corrected(await callOn(record, "PUT /correction", { body: { code: code.join("-") } }));
  };
  const reports = takesReports(record.archive);
  ask("Correct the tag", reports ? "Save and report" : "Save", save, box, list, h("table", { class: "axes" }, chosen),
    h("p", { class: "muted" }, reports ? ["A report in your name goes into the record of ", h("bdi", {}, patientName(record)), "."] : "The tag changes in Akin only."));
  draw();
}
