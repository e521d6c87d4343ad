// The controls beside the editor that change a marking: its list of regions, and the slider that turns its clock.

import { h } from "../dom.js";
import { clockPosition, humanize } from "../words.js";
import { actionButton, select } from "./controls.js";

export const regionTypes = [
  "acetowhite",
  "mosaic",
  "punctation",
  "atypical_vessels",
  "columnar_epithelium",
  "squamous_epithelium",
  "metaplasia",
  "blood",
  "mucus",
  "polyp",
  "cyst",
  "other",
];

/**
 * Returns a list in which the user can change a region's type, and remove a region or the outline of the cervix.
 * @param {Akin.Outlines} marking is changed in place
 * @param {Akin.Position[]} positions of the regions, as far as they are known
 * @param {() => void} onChange
 */
export function regionList(marking, positions, onChange) {
  const regionItems = marking.regions.map((region, index) => {
    const number = index + 1;
    // An imported marking may have a type that the page does not offer.
    const types = regionTypes.includes(region.type) ? regionTypes : [...regionTypes, region.type];
    const typeOptions = types.map((type) => [type, humanize(type)]);
    const typeChoice = select({ "aria-label": `Type of region ${number}` }, typeOptions, region.type);
    typeChoice.addEventListener("change", () => {
      region.type = typeChoice.value;
      onChange();
    });
    function removeRegion() {
      marking.regions.splice(index, 1);
      onChange();
    }
    return h(
      "li",
      {},
      h("span", { class: "muted" }, number),
      typeChoice,
      h("span", { class: "grow" }, positions[index] && clockPosition(positions[index])),
      actionButton("Remove", removeRegion, { class: "quiet", "aria-label": `Remove region ${number}` }),
    );
  });

  function removeCervix() {
    delete marking.cervix;
    onChange();
  }
  const cervixItem = h(
    "li",
    {},
    h("span", { class: "grow" }, "Outline of the cervix"),
    actionButton("Remove", removeCervix, { class: "quiet", "aria-label": "Remove the outline of the cervix" }),
  );
  return h("ol", { class: "regions" }, regionItems, marking.cervix && cervixItem);
}

/**
 * Returns a slider that turns the clock face. The change is committed only when the slider is let go.
 * @param {import("./sketch.js").Sketch} sketch
 * @param {() => void} onTurn is called at each step while the slider moves
 */
export function axisSlider(sketch, onTurn) {
  const degrees = withinHalfTurn(Math.round(sketch.marking.axis_degrees));
  const input = h("input", { type: "range", name: "axis", min: -180, max: 180, value: degrees });
  const output = h("output", {}, `${degrees}°`);
  input.addEventListener("input", () => {
    sketch.marking.axis_degrees = input.valueAsNumber;
    output.value = `${input.value}°`;
    onTurn();
  });
  input.addEventListener("change", () => sketch.commit());
  return h("label", { class: "slider" }, h("span", {}, "Turn the clock"), input, output);
}

/**
 * Returns the same direction as an angle that is at least -180 degrees and less than 180.
 * @param {number} degrees
 */
function withinHalfTurn(degrees) {
  const positive = ((degrees % 360) + 360) % 360;
  return positive < 180 ? positive : positive - 360;
}
