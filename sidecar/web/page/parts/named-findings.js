// The dialog that edits the findings of any name: numbers, categories and text, of an image or of its study.

import { call } from "../api.js";
import { h } from "../dom.js";
import { about, Edit } from "../edit.js";
import { whileOnScreen } from "../router.js";
import { findingValue, namedFindings } from "../words.js";
import { editDialog } from "./conflict.js";
import { actionButton, field, select } from "./controls.js";
import { mutedParagraph } from "./layout.js";

const typeOptions = [
  ["number", "Number"],
  ["category", "Category"],
  ["text", "Text"],
];

const ownerOptions = [
  ["image", "This image"],
  ["study", "The study"],
];

/** A number with a decimal point or a decimal comma. */
const numberPattern = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

/** In a number such as 1,250, the comma may stand between thousands. */
const doubtfulComma = /^[-+]?[1-9]\d{0,2},\d{3}$/;

/**
 * @param {Akin.Image} record
 * @param {(record: Akin.Image) => void} onChanged is called with the saved record, or with another person's
 */
export async function openFindingsDialog(record, onChanged) {
  /** @type {{findings: Akin.FindingUse[]}} */
  const { findings: inUse } = await whileOnScreen(call("GET /findings", { query: { kind: record.kind } }));
  const knownNames = [...new Set(inUse.map((use) => use.name))].map((name) => h("option", { value: name }));
  const rows = namedFindings(record).map(([name, finding]) => findingRow(inUse, name, finding));
  const rowsArea = h("div", { class: "stack" }, ...rows.map((row) => row.element));

  function addRow() {
    const row = findingRow(inUse);
    rows.push(row);
    rowsArea.append(row.element);
    row.element.querySelector("input")?.focus();
  }

  /** @type {Akin.FindingsChange} */
  let change = { image: {}, study: {} };
  const edit = new Edit(record, (entry, latest) => {
    const onImage = about("image_findings")(entry, latest) && Object.keys(change.image).length > 0;
    const onStudy = about("findings")(entry, latest) && Object.keys(change.study).length > 0;
    return onImage || onStudy;
  });
  editDialog({
    title: "Findings",
    content: [
      rowsArea,
      h("datalist", { id: "finding-names" }, knownNames),
      h("div", { class: "row" }, actionButton("Add another", addRow)),
      mutedParagraph("Clear a value to remove it. All who may see the image see its findings, so keep names out."),
    ],
    submitText: "Save",
    async onSubmit() {
      checkRows(rows);
      change = changeOf(rows);
      onChanged(await edit.send("PATCH /findings", change));
    },
    onTheirs: onChanged,
  });
  if (rows.length === 0) {
    addRow();
  }
}

/** @typedef {{name: string, of: "image" | "study", value: Akin.FindingValue}} Entry */
/** @typedef {{element: HTMLElement, before?: Entry, read: () => Entry}} Row */

/**
 * Returns the fields of one finding. Without a finding, they are empty.
 * @param {Akin.FindingUse[]} inUse
 * @param {string} [name]
 * @param {Akin.Finding} [finding]
 * @returns {Row}
 */
function findingRow(inUse, name, finding) {
  const nameBox = h("input", { name: "finding", value: name, list: "finding-names", maxlength: 64 });
  // A box of one line would drop the line breaks of a text.
  const valueBox = h("textarea", { name: "value", rows: 1, maxlength: 2000 }, finding && findingValue(finding));
  const typeChoice = select({ name: "type" }, typeOptions, finding && typeOf(finding));
  const ownerChoice = select({ name: "of" }, ownerOptions, finding?.of);
  let typeIsSettled = finding !== undefined;

  /** Gives a new finding the type that its name has elsewhere, or else the one that its value suggests. */
  function suggestType() {
    if (typeIsSettled) {
      return;
    }
    const use = inUse.find((use) => use.name === spelt(nameBox.value));
    typeChoice.value = use?.type ?? likelyType(valueBox.value.trim());
  }
  nameBox.addEventListener("input", suggestType);
  valueBox.addEventListener("input", suggestType);
  typeChoice.addEventListener("change", () => {
    typeIsSettled = true;
  });

  /** @returns {Entry} */
  function read() {
    const of = ownerChoice.value === "study" ? "study" : "image";
    return { name: nameBox.value.trim(), of, value: parseValue(typeChoice.value, valueBox.value.trim()) };
  }

  const fields = [
    field("Name", nameBox),
    field("Value", valueBox),
    field("Type", typeChoice),
    field("Of", ownerChoice),
  ];
  return { element: h("div", { class: "finding-row" }, fields), before: finding && read(), read };
}

/**
 * Returns a name as Akin spells it, such as joint_space for "Joint space".
 * @param {string} typed
 */
function spelt(typed) {
  const lowerCase = typed.normalize("NFKC").toLowerCase();
  const words = lowerCase.match(/[\p{L}\p{Nd}\p{M}]+/gu) ?? [];
  return words.join("_");
}

/** @param {Akin.FindingValue} value */
function typeOf(value) {
  if (value.number !== undefined) {
    return "number";
  }
  return value.category ? "category" : "text";
}

/** @param {string} typed */
function likelyType(typed) {
  const maxCategoryWords = 3;
  if (numberPattern.test(typed)) {
    return "number";
  }
  return typed.split(/\s+/).length > maxCategoryWords ? "text" : "category";
}

/**
 * Returns the value that a person has typed. An empty one removes the finding.
 * @param {string} type
 * @param {string} typed
 * @returns {Akin.FindingValue}
 */
function parseValue(type, typed) {
  if (typed === "") {
    return {};
  }
  if (type !== "number") {
    return { [type]: typed };
  }
  if (!numberPattern.test(typed) || doubtfulComma.test(typed)) {
    throw new Error(`"${typed}" is not a number such as 2 or 1.25`);
  }
  return { number: Number(typed.replace(",", ".")) };
}

/** @param {Entry} entry */
function hasValue({ value }) {
  return Object.keys(value).length > 0;
}

/**
 * Throws an error if saving would drop something that the person has typed.
 * @param {Row[]} rows
 */
function checkRows(rows) {
  const given = new Set();
  for (const row of rows) {
    const entry = row.read();
    const key = `${entry.of} ${spelt(entry.name)}`;
    if (hasValue(entry)) {
      if (given.has(key)) {
        throw new Error(`"${entry.name}" is given twice, and a finding has one value`);
      }
      given.add(key);
    } else if (entry.name && !row.before) {
      throw new Error(`"${entry.name}" has no value; give one, such as "yes", or clear the name`);
    }
  }
}

/**
 * Returns the change that the rows make. It has only those that the person has touched.
 * @param {Row[]} rows
 */
function changeOf(rows) {
  /** @type {Akin.FindingsChange} */
  const change = { image: {}, study: {} };
  const touched = rows.filter((row) => JSON.stringify(row.before) !== JSON.stringify(row.read()));
  // A finding that has got another name or owner is removed from where it was.
  for (const { before } of touched) {
    if (before) {
      change[before.of][before.name] = {};
    }
  }
  for (const { name, of, value } of touched.map((row) => row.read()).filter(hasValue)) {
    change[of][spelt(name)] = value;
  }
  return change;
}
