// One question of teaching: a grid of like images to tick or untick, and the buttons that answer it.

import { h, setContent } from "../dom.js";
import { capitalize, countOf } from "../words.js";
import { actionButton } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { openCodePicker } from "./picker.js";
import { pictureSizes, pictureURL } from "./picture.js";

/** @type {Record<string, string>} */
const reasons = {
  unknown_protocol: "Their headers name no body part that Akin knows.",
  no_label: "Their headers do not say what they show.",
  no_view: "Their headers state no view.",
  unlike_label: "They do not look like the other images with their label.",
  unconfirmed: "They have no sure tag.",
  picked: "What you say takes the place of what their headers say.",
  unsure: "Their tags are too unsure for a report.",
  header_disagrees: "Their pixels contradict their headers.",
};

/**
 * @typedef {object} QuestionActions
 * @property {(code: string, except: string[]) => Promise<unknown>} answer
 * @property {() => Promise<unknown>} skip
 */

/**
 * Returns the view of a question once its pictures have loaded, so that nobody answers for an image unseen.
 * @param {Akin.Question} question
 * @param {QuestionActions} actions
 */
export async function questionView(question, actions) {
  const { images, suggestion } = question;
  const tiles = await Promise.all(images.map(imageTile));
  const boxes = tiles.map(({ box }) => box);
  const tickedCount = h("span", { class: "muted", "aria-live": "polite" });
  const grid = h(
    "div",
    { class: "tiles", role: "group", "aria-label": "Images", onkeydown: onKeyDown, onchange: showTickedCount },
    tiles.map(({ element }) => element),
  );
  const acceptButton = suggestion && actionButton("Yes", () => answer(suggestion.code), { class: "primary" });
  const nameButton = actionButton(suggestion ? "Something else…" : "Name them…", openPicker, {
    class: !suggestion && "primary",
  });

  function tickedText() {
    const ticked = boxes.filter((box) => box.checked).length;
    return `${ticked} of ${countOf(boxes.length, "image")}`;
  }

  function showTickedCount() {
    setContent(tickedCount, `${tickedText()} ticked`);
  }

  /** @param {string} code */
  function answer(code) {
    const except = boxes.filter((box) => !box.checked).map((box) => box.value);
    return actions.answer(code, except);
  }

  function openPicker() {
    openCodePicker({
      title: "What do the ticked images show?",
      consequence: mutedParagraph(`This labels ${tickedText()}, without a side. No report bears your name.`),
      submitText: "Answer",
      onSave: answer,
    });
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const isLetterOrDigit = /^[\p{L}\d]$/u.test(event.key);
    if (event.key === "Enter") {
      event.preventDefault();
      // A key that is held down must not answer the next question too.
      if (!event.repeat) {
        (acceptButton ?? nameButton).click();
      }
    } else if (isLetterOrDigit) {
      // The picker takes the focus at once, so the letter lands in its search box.
      openPicker();
    } else {
      moveInGrid(event, grid, boxes);
    }
  }

  // Only one box is a tab stop, so that Tab leads straight to the buttons.
  boxes[0]?.setAttribute("tabindex", "0");
  showTickedCount();
  const title = suggestion ? `${capitalize(suggestion.meaning)}?` : "What do these images show?";
  const protocol = question.protocol && ["Most are described as “", h("bdi", {}, question.protocol), "”. "];
  const heading = h(
    "div",
    { class: "grow" },
    h("h2", { class: "meaning" }, title),
    mutedParagraph(protocol, reasons[question.reason]),
  );
  const skipButton = actionButton("Skip", actions.skip, { class: "quiet" });
  return h(
    "section",
    { class: "question", "aria-label": "Question", "data-id": question.id },
    heading,
    grid,
    h("div", { class: "row" }, acceptButton, nameButton, skipButton, tickedCount),
    h("p", { class: "hint" }, "Arrows move, Space unticks, Enter answers. Type to name them. Ctrl+Z undoes."),
  );
}

/**
 * Returns an image with its checkbox. One whose picture does not load is unticked.
 * @param {Akin.Summary} image
 * @param {number} index
 */
async function imageTile(image, index) {
  const picture = h("img", { src: pictureURL(image, pictureSizes.card), alt: "" });
  const isVisible = await picture.decode().then(
    () => true,
    () => false,
  );
  const box = h("input", {
    type: "checkbox",
    value: image.sop_instance_uid,
    checked: isVisible,
    tabindex: -1,
    "aria-label": `Image ${index + 1}`,
  });
  return { box, element: h("label", { class: "tile" }, h("span", { class: "stage" }, picture), box) };
}

/**
 * Moves the focus among the boxes of a grid, if a key is an arrow.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} grid
 * @param {HTMLInputElement[]} boxes
 */
function moveInGrid(event, grid, boxes) {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  if (event.key in steps) {
    event.preventDefault();
    const index = boxes.findIndex((box) => box === event.target);
    boxes[index + steps[event.key]]?.focus();
  }
}
