// Keeping the fields of a form in the address.

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** This stands for a checkbox that is ticked by default, and that the user has unticked. */
const unticked = "false";

/**
 * Gives a form's fields the values that a route has, and keeps each change there. Defaults are left out.
 * @param {Akin.Route} route
 * @param {HTMLFormElement} form its fields have their default values
 * @param {Record<string, string>} parameterNames by the name of each field whose parameter has another
 * @returns {boolean} whether the route had a value for any field
 */
export function keepForm(route, form, parameterNames = {}) {
  const controls = () => /** @type {Control[]} */ ([...form.querySelectorAll("input[name], select[name]")]);
  /** @param {Control} control */
  const parameterOf = ({ name }) => parameterNames[name] ?? name;
  const defaults = new Map(controls().map((control) => [control.name, valueOf(control)]));

  const addressed = controls().filter((control) => route.get(parameterOf(control)));
  for (const control of addressed) {
    setValue(control, route.get(parameterOf(control)));
  }

  form.addEventListener("change", () => {
    const parameters = controls().map((control) => {
      const isDefault = valueOf(control) === defaults.get(control.name);
      return [parameterOf(control), isDefault ? "" : valueOf(control)];
    });
    route.set(Object.fromEntries(parameters));
  });
  return addressed.length > 0;
}

/** @param {Control} control */
function valueOf(control) {
  if (control.type === "checkbox" && !control.checked) {
    return unticked;
  }
  return control.value.trim();
}

/**
 * @param {Control} control
 * @param {string} value
 */
function setValue(control, value) {
  if (control.type === "checkbox") {
    control.checked = value === control.value;
    return;
  }
  // Some lists get their options from the API later.
  if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) {
    control.add(new Option(value, value));
  }
  control.value = value;
  // A slider shows its number on this event.
  control.dispatchEvent(new Event("input"));
}
