// Buttons, fields and dialogs.

import { fill, h } from "../dom.js";
import { cause, failure, toast } from "./notice.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("../dom.js").Attributes} Attributes */

/**
 * A button that cannot be pressed again while it works, and tells of a failure.
 * @param {string} text
 * @param {() => unknown} run
 * @param {Attributes} attributes
 */
export function action(text, run, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, text);
  button.addEventListener("click", async () => {
    if (button.ariaBusy === "true") { // rather than disabled, which would lose the focus
      return;
    }
    button.ariaBusy = "true";
    try {
      await run();
    } catch (error) {
      toast(cause(error), true);
    }
    button.ariaBusy = "false";
  });
  return button;
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export const field = (text, control) => h("label", { class: "field" }, h("span", {}, text), control);

/**
 * @param {string} text
 * @param {string} name
 */
export const checkbox = (text, name) => h("label", { class: "check" }, h("input", { type: "checkbox", name, value: "true" }), text);

/**
 * @param {Attributes} attributes
 * @param {string[][]} options pairs of value and text
 * @param {string | null} [chosen]
 */
export const select = (attributes, options, chosen) =>
  h("select", attributes, options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

/**
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export const values = (form) => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/**
 * A form whose every change counts at once.
 * @param {string} className
 * @param {() => unknown} changed
 * @param {Child[]} children
 */
export const liveForm = (className, changed, ...children) =>
  h("form", { class: className, onchange: () => changed(), onsubmit: (event) => event.preventDefault() }, ...children);

/**
 * @param {string} title
 * @param {string} className
 * @param {Child[]} children
 */
export function dialog(title, className, ...children) {
  const element = h("dialog", { class: className, "aria-label": title, onclose: ({ target }) => target.remove() });
  element.append(h("header", {}, h("h2", {}, title), action("Close", () => element.close(), { class: "quiet" })), h("div", {}, ...children));
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A dialog with one action. It stays open, and says why, if that fails.
 * @param {string} title
 * @param {string} verb on the button
 * @param {(values: Record<string, string>) => Promise<unknown>} run
 * @param {Child[]} children
 */
export function ask(title, verb, run, ...children) {
  const outcome = h("div");
  const submit = h("button", { class: "primary" }, verb);
  const form = h("form", { class: "stack" }, ...children, outcome, h("div", { class: "row end" }, submit));
  const element = dialog(title, "ask", form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    await run(values(form)).then(() => element.close(), (error) => fill(outcome, failure(error)));
    submit.disabled = false;
  });
}

/**
 * @param {string} title
 * @param {Child} aside what stands at the end of the heading's line
 * @param {Child[]} children
 */
export const section = (title, aside, ...children) =>
  h("section", { "aria-label": title }, h("header", {}, h("h2", {}, title), h("div", { class: "row" }, aside)), ...children);

/**
 * @param {string} className
 * @param {string[]} headings
 * @param {HTMLTableRowElement[]} rows
 */
export const table = (className, headings, rows) =>
  h("table", { class: className }, h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody", {}, rows));

/** @param {[string, string | number | undefined][]} pairs those without a value are left out */
export const facts = (pairs) =>
  h("dl", { class: "facts" }, pairs.map(([name, value]) => (value || value === 0) && h("div", {}, h("dt", {}, name), h("dd", {}, value))));

/**
 * Lets the arrow keys move among the elements that match a selector.
 * @template {HTMLElement} E
 * @param {E} parent
 * @param {string} selector
 * @param {[string, string]} keys for back and forth
 */
export function rove(parent, selector, keys) {
  parent.addEventListener("keydown", (event) => {
    const stops = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
    const at = stops.findIndex((stop) => stop === event.target);
    if (at >= 0 && keys.includes(event.key) && !event.altKey) {
      event.preventDefault();
      stops[at + (event.key === keys[0] ? -1 : 1)]?.focus();
    }
  });
  return parent;
}
