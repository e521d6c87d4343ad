// The labels that a model takes from headers, each with its visual groups as pictures. A wrong group can be struck.

import { call } from "../api.js";
import { h, setContent } from "../dom.js";
import { whileOnScreen } from "../router.js";
import { capitalize, countOf } from "../words.js";
import { actionButton } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { loadingArea } from "./loading.js";
import { picture, pictureSizes } from "./picture.js";

const picturesPerGroup = 4;

/** A label shows this many of its groups until the user asks for all. */
const groupsAtFirst = 6;

/**
 * Returns an element that loads and shows the labels.
 * @param {AbortSignal} screenSignal
 * @param {Set<string>} unfolded the labels that show all their groups; the user adds to it
 */
export function labelGroups(screenSignal, unfolded = new Set()) {
  const area = loadingArea(screenSignal, (signal) => loadLabels(unfolded, signal));
  area.load();
  return h("div", { class: "label-groups" }, area.element);
}

/**
 * @param {Set<string>} unfolded
 * @param {AbortSignal} signal
 */
async function loadLabels(unfolded, signal) {
  /** @type {{labels: Akin.HeaderLabel[]}} */
  const { labels } = await call("GET /teach/labels", { signal });
  if (labels.length === 0) {
    return mutedParagraph("No label comes from a header, so a model learns only from people.");
  }
  const advice = "A model learns these labels from headers. Strike a group that shows something else, and name it.";
  return [mutedParagraph(advice), ...labels.map((label) => labelSection(label, unfolded))];
}

/**
 * @param {Akin.HeaderLabel} label
 * @param {Set<string>} unfolded
 */
function labelSection({ meaning, count, groups }, unfolded) {
  const name = capitalize(meaning);
  const cards = groups.map((group, index) => groupCard(group, `group ${index + 1} of ${name}`));
  const shown = unfolded.has(meaning) ? cards : cards.slice(0, groupsAtFirst);
  const list = h("ul", { class: "groups" }, shown);
  const showAllButton = actionButton(`Show all ${groups.length} groups`, showAll, {
    class: "quiet",
    hidden: shown.length === cards.length,
  });

  function showAll() {
    unfolded.add(meaning);
    setContent(list, cards);
    cards[groupsAtFirst].querySelector("button")?.focus();
    showAllButton.hidden = true;
  }

  const size = h("span", { class: "muted grow" }, countOf(count, "image"));
  const heading = h("div", { class: "row" }, h("h3", {}, name), size, showAllButton);
  return h("section", { "aria-label": name }, heading, list);
}

/**
 * @param {Akin.VisualGroup} group
 * @param {string} name
 */
function groupCard({ images, count, unlike }, name) {
  const pictures = images
    .slice(0, picturesPerGroup)
    .map((image) => h("span", { class: "stage" }, picture(image, pictureSizes.row)));
  const size = h("span", { class: unlike ? "badge warn" : "muted" }, unlike ? `${count} unlike` : count);
  const strikeButton = actionButton("Strike", () => strike(images), { class: "quiet", "aria-label": `Strike ${name}` });
  return h("li", {}, h("div", { class: "mosaic" }, pictures), h("div", { class: "row spread" }, size, strikeButton));
}

/**
 * Opens a question about a group, in which the user says what it really shows.
 * @param {Akin.Summary[]} images of one archive
 */
async function strike(images) {
  const body = { archive: images[0].archive, images: images.map((image) => image.sop_instance_uid) };
  const question = await whileOnScreen(call("POST /teach", { body }));
  location.hash = `#/teach/${question.id}`;
}
