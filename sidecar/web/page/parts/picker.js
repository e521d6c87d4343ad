// The dialog in which a person corrects a tag: one search box that takes words such as "left knee lateral",
// the terms of all four axes of the IRMA code, or a whole code.

import { call } from "../api.js";
import { h, setContent } from "../dom.js";
import { about, Edit } from "../edit.js";
import { site, takesReports } from "../site.js";
import { asSentence, capitalize, patientName } from "../words.js";
import { editDialog } from "./conflict.js";
import { mutedParagraph } from "./layout.js";
import { errorText } from "./notice.js";

// A code such as 1121-127-700-500 has one part for each axis. A * stands for a position that is not known.
const axes = ["technique", "direction", "anatomy", "biosystem"];
const unknownParts = ["****", "***", "***", "***"];
const wholeCode = /^[\da-z*]{4}(-[\da-z*]{3}){3}$/;

const keysHint = "Enter takes a term for its axis. Ctrl+Enter saves.";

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
 * A choice is a line in the list. It has one term, or the body part and the view that some words name together.
 * @typedef {Akin.Term[]} Choice
 */

/**
 * An offer has the choices for a text, or else may say why it has none.
 * @typedef {{choices: Choice[], refusal?: string}} Offer
 */

/**
 * Returns the offer for a text. What the server's vocabulary makes of the words comes first.
 * @param {string} text in lower case
 * @returns {Promise<Offer>}
 */
async function offerFor(text) {
  /** @type {{terms: Akin.Term[], problem?: string, understood?: boolean}} */
  let named = { terms: [] };
  try {
    named = await call("GET /irma/terms", { query: { words: text } });
  } catch (error) {
    // Without the server nothing is offered, because the first term that merely starts alike may be the wrong one.
    return { choices: [], refusal: errorText(error) };
  }
  if (named.understood) {
    // Enter would otherwise take "left thigh, near the hip" for "left thigh", which says more than the user did.
    return { choices: [], refusal: named.problem };
  }
  /** @param {Akin.Term} term */
  const isNamed = (term) => named.terms.some(({ axis, prefix }) => axis === term.axis && prefix === term.prefix);
  const otherTerms = matchingTerms(text).filter((term) => !isNamed(term));
  const others = otherTerms.map((term) => [term]);
  return { choices: named.terms.length > 0 ? [named.terms, ...others] : others };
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
  const isReported = takesReports(record.archive);
  const consequence = isReported
    ? mutedParagraph("A report in your name goes into the record of ", h("bdi", {}, patientName(record)), ".")
    : mutedParagraph("The tag changes in Akin only.");
  openCodePicker({
    title: "Correct the tag",
    code: record.annotation?.code,
    consequence,
    submitText: isReported ? "Save and report" : "Save",
    onSave: async (code) => onCorrected(await edit.send("PUT /correction", { code })),
    onTheirs,
  });
}

/**
 * Opens the dialog for any purpose that needs a code.
 * @param {object} options
 * @param {string} options.title
 * @param {string} [options.code] the code to start from
 * @param {Node} options.consequence says what saving does
 * @param {string} options.submitText
 * @param {(code: string) => Promise<unknown>} options.onSave
 * @param {(latest: Akin.Image) => void} [options.onTheirs] is called if the user takes another person's change
 */
export function openCodePicker({ title, code, consequence, submitText, onSave, onTheirs = () => {} }) {
  const originalParts = code?.split("-") ?? unknownParts;
  let parts = [...originalParts];
  /** @type {Choice[]} */
  let matches = [];
  /** The matches are those of this text. While the box has another one, a search is under way. */
  let matchedText = "";
  /** This says why that text has no matches, or is empty. */
  let refusal = "";
  /** This settles when every Enter so far has taken its choice. */
  let entered = Promise.resolve();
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
    placeholder: "left knee lateral, chest, PA, 414, or a whole code",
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

  async function search() {
    const text = searchText();
    if (wholeCode.test(text)) {
      parts = text.split("-");
    }
    /** @type {Offer} */
    const offer = hasSearchWords() ? await offerFor(text) : { choices: [] };
    if (text !== searchText()) {
      return;
    }
    matches = offer.choices;
    refusal = offer.refusal ?? "";
    matchedText = text;
    highlighted = 0;
    draw();
  }

  /** @param {Choice} choice */
  function take(choice) {
    for (const term of choice) {
      parts[axes.indexOf(term.axis)] = term.code;
    }
    draw();
  }

  function clearSearch() {
    searchBox.value = "";
    searchBox.focus();
    search();
  }

  /** @param {Choice} choice */
  function choose(choice) {
    take(choice);
    clearSearch();
  }

  /** Takes the highlighted choice. A quick typist is ahead of the list, so the box is cleared at once. */
  function onEnter() {
    const text = searchText();
    const isListed = text === matchedText;
    if (!hasSearchWords() || (isListed && matches.length === 0)) {
      return;
    }
    const choices = isListed ? [matches[highlighted]] : offerFor(text).then((offer) => offer.choices);
    clearSearch();
    entered = entered.then(async () => {
      const [first] = await choices;
      if (first) {
        take(first);
        return;
      }
      // Words that mean nothing go back into the box, where they stop the tag from being saved.
      searchBox.value = `${text} ${searchBox.value}`.trim();
      await search();
    });
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      searchBox.closest("form")?.requestSubmit();
      return;
    }
    const isArrow = event.key === "ArrowDown" || event.key === "ArrowUp";
    if (event.key === "Enter" && !event.isComposing) {
      onEnter();
    } else if (isArrow && matches.length > 0) {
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
   * @param {Choice} choice
   * @param {number} index
   */
  function matchItem(choice, index) {
    /** @param {"meaning" | "axis" | "code"} key */
    const listed = (key) => choice.map((term) => term[key]).join(", ");
    const isHighlighted = index === highlighted;
    return h(
      "li",
      { id: `term-${index}`, role: "option", "aria-selected": String(isHighlighted), onclick: () => choose(choice) },
      h("span", {}, capitalize(listed("meaning"))),
      h("span", { class: "muted" }, listed("axis")),
      h("code", {}, listed("code")),
    );
  }

  function hintItem() {
    const whyNone = refusal ? asSentence(refusal) : `No term has the words “${matchedText}”.`;
    const hint = matchedText && hasSearchWords() ? whyNone : keysHint;
    return h("li", { class: "hint", role: "presentation" }, hint);
  }

  function draw() {
    const hasMatches = matches.length > 0;
    setContent(axisRows, axes.map(axisRow));
    setContent(matchList, hasMatches ? matches.map(matchItem) : hintItem());
    // A list box must hold options, and the hint is none.
    matchList.role = hasMatches ? "listbox" : "status";
    searchBox.ariaExpanded = String(hasMatches);
    searchBox.setAttribute("aria-activedescendant", hasMatches ? `term-${highlighted}` : "");
    matchList.children[highlighted]?.scrollIntoView({ block: "nearest" });
  }

  async function save() {
    await entered;
    if (hasSearchWords()) {
      throw new Error("choose a term from the list, or clear the search box");
    }
    await onSave(parts.join("-"));
  }

  editDialog({
    title,
    content: [searchBox, matchList, h("table", { class: "axes" }, axisRows), consequence],
    submitText,
    onSubmit: save,
    onTheirs,
  });
  draw();
}
