// Buttons, form fields and dialogs.

import { h, setContent } from "../dom.js";
import { errorNotice, reportingFailure } from "./notice.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("../dom.js").Attributes} Attributes */

/**
 * Returns a button that ignores clicks while its action runs, and shows a toast if the action fails.
 * @param {string} text
 * @param {() => unknown} action
 * @param {Attributes} attributes
 */
export function actionButton(text, action, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, text);
  button.addEventListener("click", async () => {
    // The button is marked as busy and not as disabled, because a disabled button loses the focus.
    if (button.ariaBusy === "true") {
      return;
    }
    button.ariaBusy = "true";
    await reportingFailure(action);
    button.ariaBusy = "false";
  });
  return button;
}

/**
 * Returns a control with its label.
 * @param {string} text
 * @param {HTMLElement} control
 */
export function field(text, control) {
  return h("label", { class: "field" }, h("span", {}, text), control);
}

/**
 * @param {string} text
 * @param {string} name
 * @param {{checked?: boolean}} initially
 */
export function checkbox(text, name, { checked } = {}) {
  return h("label", { class: "check" }, h("input", { type: "checkbox", name, value: "true", checked }), text);
}

/**
 * @param {Attributes} attributes
 * @param {string[][]} options pairs of value and text
 * @param {string | null} [selectedValue]
 */
export function select(attributes, options, selectedValue) {
  const elements = options.map(([value, text]) => h("option", { value, selected: value === selectedValue }, text));
  return h("select", attributes, elements);
}

/**
 * Returns the trimmed values of a form's fields, by name.
 * @param {HTMLFormElement} form
 */
export function formValues(form) {
  /** @type {Record<string, string>} */
  const values = {};
  for (const [name, value] of new FormData(form)) {
    values[name] = String(value).trim();
  }
  return values;
}

/**
 * Returns a form that has no submit button: each change of a field takes effect at once.
 * @param {string} className
 * @param {() => unknown} onChange
 * @param {Child[]} children
 */
export function liveForm(className, onChange, ...children) {
  const form = h("form", { class: className }, ...children);
  form.addEventListener("change", () => onChange());
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("search", endEditing);
  return form;
}

/**
 * Makes a search box report its change. Chromium does that only on leaving a box that was cleared by its button or Esc.
 * @param {Event} event
 */
function endEditing({ target }) {
  if (target instanceof HTMLInputElement && target === document.activeElement) {
    target.blur();
    target.focus();
  }
}

/**
 * Opens a modal dialog, which is removed from the page when it closes.
 * @param {string} title
 * @param {string} className
 * @param {Child[]} children
 */
export function openDialog(title, className, ...children) {
  const dialog = h("dialog", { class: className, "aria-label": title, onclose: ({ target }) => target.remove() });
  const closeButton = actionButton("Close", () => dialog.close(), { class: "quiet" });
  dialog.append(h("header", {}, h("h2", {}, title), closeButton), h("div", {}, ...children));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Opens a dialog with a form and one submit button. If onSubmit fails, the dialog stays open and says why.
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.content
 * @param {string} options.submitText
 * @param {(values: Record<string, string>) => Promise<unknown>} options.onSubmit
 * @param {(error: unknown) => Child} [options.noticeOf] presents a failure
 */
export function formDialog({ title, content, submitText, onSubmit, noticeOf = errorNotice }) {
  const errorArea = h("div");
  const submitButton = h("button", { class: "primary" }, submitText);
  const form = h("form", { class: "stack" }, content, errorArea, h("div", { class: "row end" }, submitButton));
  const dialog = openDialog(title, "ask", form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (submitButton.disabled) {
      return;
    }
    submitButton.disabled = true;
    await reportingFailure(submit);
    submitButton.disabled = false;
  });

  async function submit() {
    try {
      await onSubmit(formValues(form));
      dialog.close();
    } catch (error) {
      if (!dialog.isConnected) {
        // The user has closed the dialog or left the screen, and would not see the notice.
        throw error;
      }
      setContent(errorArea, noticeOf(error));
    }
  }

  return dialog;
}

/**
 * Lets two arrow keys move the focus among those of an element's descendants that match a selector.
 * @param {HTMLElement} parent
 * @param {string} selector
 * @param {{previous: string, next: string}} keys
 */
export function moveFocusWithArrows(parent, selector, keys) {
  parent.addEventListener("keydown", (event) => {
    const isArrow = event.key === keys.previous || event.key === keys.next;
    // With Alt, the arrows belong to the browser's history.
    if (!isArrow || event.altKey) {
      return;
    }
    const items = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
    const index = items.findIndex((item) => item === event.target);
    if (index < 0) {
      return;
    }
    event.preventDefault();
    const step = event.key === keys.previous ? -1 : 1;
    items[index + step]?.focus();
  });
}
