// The dialog in which a person corrects a tag: one search box over the terms of all four axes of the IRMA code.

import { h, setContent } from "../dom.js";
import { about, Edit } from "../edit.js";
import { site, takesReports } from "../site.js";
import { capitalize, patientName } from "../words.js";
import { editDialog } from "./conflict.js";
import { mutedParagraph } from "./layout.js";

// A code such as 1121-127-700-500 has one part for each axis. A * stands for a position that is not known.
const axes = ["technique", "direction", "anatomy", "biosystem"];
const unknownParts = ["****", "***", "***", "***"];
const wholeCode = /^[\da-z*]{4}(-[\da-z*]{3}){3}$/;

/** @type {Akin.Term[]} these let the user set an axis back to unknown */
const unknownTerms = axes.map((axis, index) => ({ axis, prefix: "", code: unknownParts[index], meaning: "unknown" }));

/**
 * Returns the terms in which each word of a text starts a word of the meaning, axis or code. Short meanings come first.
 * @param {string} text in lower case
 * @returns {Akin.Term[]}
 */
function matchingTerms(text) {
  const typedWords = text.split(/\s+/);
  const matches = [...site.terms, ...unknownTerms].filter((term) => {
    const termWords = `${term.meaning} ${term.axis} ${term.code}`.toLowerCase().split(/[\s,()]+/);
    return typedWords.every((typed) => termWords.some((word) => word.startsWith(typed)));
  });
  return matches.sort((a, b) => a.meaning.length - b.meaning.length);
}

/**
 * Returns the meaning of one axis's part of a code.
 * @param {string} axis
 * @param {string} part such as "410" or "4**"
 */
function meaningOf(axis, part) {
  const [knownPositions] = part.split("*");
  if (!knownPositions) {
    return "unknown";
  }
  // Zeros pad a part to its length. A part of zeros alone is the term "unspecified", whose prefix is "0".
  const prefix = knownPositions.replace(/0+$/, "") || "0";
  const term = site.terms.find((candidate) => candidate.axis === axis && candidate.prefix === prefix);
  return term?.meaning ?? "not a known term";
}

/**
 * @param {Akin.Image} record
 * @param {(record: Akin.Image) => void} onCorrected
 * @param {(record: Akin.Image) => void} onTheirs is called if the user takes someone else's correction instead
 */
export function openTagPicker(record, onCorrected, onTheirs) {
  const edit = new Edit(record, about("correction"));
  const originalParts = record.annotation?.code.split("-") ?? unknownParts;
  let parts = [...originalParts];
  /** @type {Akin.Term[]} */
  let matches = [];
  /** Enter chooses the match at this index. */
  let highlighted = 0;

  const axisRows = h("tbody");
  const matchList = h("ul", { id: "terms", role: "listbox", "aria-label": "Terms" });
  const searchBox = h("input", {
    // The box belongs to no form, so Enter does not submit. One Enter too many must not write to a patient's record.
    form: "none",
    type: "text",
    role: "combobox",
    autofocus: true,
    autocomplete: "off",
    spellcheck: "false",
    "aria-controls": "terms",
    "aria-label": "Search the terms",
    placeholder: "left hand, lateral, 414, or a whole code",
    oninput: search,
    onkeydown: onKeyDown,
  });

  function searchText() {
    return searchBox.value.trim().toLowerCase();
  }

  /** Tells whether the box has words in it, as opposed to nothing or a whole code. */
  function hasSearchWords() {
    const text = searchText();
    return text !== "" && !wholeCode.test(text);
  }

  function search() {
    const text = searchText();
    if (wholeCode.test(text)) {
      parts = text.split("-");
    }
    matches = text ? matchingTerms(text) : [];
    highlighted = 0;
    draw();
  }

  /** @param {Akin.Term} term */
  function choose(term) {
    parts[axes.indexOf(term.axis)] = term.code;
    searchBox.value = "";
    searchBox.focus();
    search();
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      searchBox.closest("form")?.requestSubmit();
      return;
    }
    if (matches.length === 0) {
      return;
    }
    if (event.key === "Enter") {
      choose(matches[highlighted]);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const step = event.key === "ArrowDown" ? 1 : -1;
      highlighted = (highlighted + step + matches.length) % matches.length;
      draw();
    }
  }

  /**
   * @param {string} axis
   * @param {number} index
   */
  function axisRow(axis, index) {
    const part = parts[index];
    return h(
      "tr",
      { class: part !== originalParts[index] && "changed" },
      h("th", { scope: "row" }, capitalize(axis)),
      h("td", {}, h("code", {}, part)),
      h("td", {}, capitalize(meaningOf(axis, part))),
    );
  }

  /**
   * @param {Akin.Term} term
   * @param {number} index
   */
  function matchItem(term, index) {
    const isHighlighted = index === highlighted;
    return h(
      "li",
      { id: `term-${index}`, role: "option", "aria-selected": String(isHighlighted), onclick: () => choose(term) },
      h("span", {}, capitalize(term.meaning)),
      h("span", { class: "muted" }, term.axis),
      h("code", {}, term.code),
    );
  }

  function hintItem() {
    const hint = hasSearchWords() ? "No term has these words." : "Enter takes a term for its axis. Ctrl+Enter saves.";
    return h("li", { class: "hint", role: "presentation" }, hint);
  }

  function draw() {
    const hasMatches = matches.length > 0;
    setContent(axisRows, axes.map(axisRow));
    setContent(matchList, hasMatches ? matches.map(matchItem) : hintItem());
    searchBox.ariaExpanded = String(hasMatches);
    searchBox.setAttribute("aria-activedescendant", hasMatches ? `term-${highlighted}` : "");
    matchList.children[highlighted]?.scrollIntoView({ block: "nearest" });
  }

  async function save() {
    if (hasSearchWords()) {
      throw new Error("choose a term from the list, or clear the search box");
    }
    const corrected = await edit.send("PUT /correction", { code: parts.join("-") });
    onCorrected(corrected);
  }

  const isReported = takesReports(record.archive);
  const consequence = isReported
    ? mutedParagraph("A report in your name goes into the record of ", h("bdi", {}, patientName(record)), ".")
    : mutedParagraph("The tag changes in Akin only.");
  editDialog({
    title: "Correct the tag",
    content: [searchBox, matchList, h("table", { class: "axes" }, axisRows), consequence],
    submitText: isReported ? "Save and report" : "Save",
    onSubmit: save,
    onTheirs,
  });
  draw();
}
