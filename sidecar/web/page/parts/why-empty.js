// What a search for cervigrams shows in place of results: the rules that left out every case, and a way to lift them.

import { h } from "../dom.js";
import { asSentence } from "../words.js";
import { actionButton } from "./controls.js";
import { emptyState } from "./notice.js";

/**
 * @param {Akin.WhyEmpty | undefined} why
 * @param {HTMLFormElement} filtersForm has a field for each rule, under the rule's name
 */
export function whyEmpty(why, filtersForm) {
  const fields = (why?.rules ?? []).map((rule) => filtersForm.elements.namedItem(rule));
  const controls = fields.filter((field) => field instanceof HTMLInputElement || field instanceof HTMLSelectElement);

  function liftRules() {
    controls.forEach(lift);
    filtersForm.dispatchEvent(new Event("change"));
  }

  const canLift = controls.length > 0 && controls.length === fields.length;
  const liftButton =
    canLift && actionButton(controls.map(describeLifting).join(", and "), liftRules, { class: "lift" });
  return emptyState("No similar cases", why && h("p", {}, asSentence(why.detail)), liftButton);
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function lift(control) {
  if (control.type === "checkbox") {
    control.checked = true;
  } else {
    control.value = "";
  }
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function describeLifting(control) {
  const label = control.closest("label");
  if (control.type === "checkbox") {
    return label?.textContent;
  }
  return `Clear the filter ${label?.querySelector("span")?.textContent}`;
}
