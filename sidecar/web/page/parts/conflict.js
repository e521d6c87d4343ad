// What a person sees when someone else has changed the same thing first.

import { h } from "../dom.js";
import { Conflict } from "../edit.js";
import { localTime } from "../words.js";
import { actionButton, formDialog } from "./controls.js";
import { describeEntry } from "./history.js";
import { errorNotice, errorText } from "./notice.js";

/** @typedef {import("../dom.js").Child} Child */

/**
 * Returns a notice that says who changed what, and lets the user choose which change stands.
 * @param {Conflict} conflict
 * @param {object} options
 * @param {(latest: Akin.Image) => unknown} options.takeTheirs drops the user's change
 * @param {() => unknown} options.sendAgain sends the user's change, after the user has chosen it
 * @param {string} [options.overruleText] names the button for that
 * @param {Child} [options.illustration] shows the other change
 */
export function conflictNotice(conflict, { takeTheirs, sendAgain, overruleText = "Save mine instead", illustration }) {
  const attributes = { class: "notice warn conflict", role: "alert" };
  if (conflict.isOtherPicture) {
    const message = h("p", {}, "Nothing is saved: another picture has taken the place of the one that you see.");
    const reloadButton = actionButton("Show the new picture", () => location.reload());
    return h("div", attributes, message, reloadButton);
  }

  function overrule() {
    conflict.overrule();
    return sendAgain();
  }
  const choices = h(
    "div",
    { class: "row" },
    actionButton("Take theirs", () => takeTheirs(conflict.latest)),
    actionButton(overruleText, overrule),
  );
  return h("div", attributes, whatHappened(conflict), illustration, choices);
}

/** @param {Conflict} conflict */
function whatHappened(conflict) {
  const { theirs } = conflict;
  if (!theirs) {
    return h("p", {}, "Yours is not saved. ", errorText(conflict));
  }
  const who = h("bdi", {}, theirs.by || "someone");
  return [
    h("p", {}, "Yours is not saved, because ", who, ` changed this first, on ${localTime(theirs.at)}.`),
    h("p", {}, h("strong", {}, describeEntry(theirs))),
  ];
}

/**
 * Opens a dialog whose form changes a stored image. On a conflict it stays open, with all that the user has entered.
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.content
 * @param {string} options.submitText
 * @param {string} [options.overruleText]
 * @param {(values: Record<string, string>) => Promise<unknown>} options.onSubmit sends the change, through an Edit
 * @param {(latest: Akin.Image) => unknown} options.onTheirs is called if the user takes the other change
 */
export function editDialog({ title, content, submitText, overruleText, onSubmit, onTheirs }) {
  const dialog = formDialog({ title, content, submitText, onSubmit, noticeOf });

  /** @param {Akin.Image} latest */
  function takeTheirs(latest) {
    dialog.close();
    onTheirs(latest);
  }

  function sendAgain() {
    dialog.querySelector("form")?.requestSubmit();
  }

  /** @param {unknown} error */
  function noticeOf(error) {
    if (error instanceof Conflict) {
      return conflictNotice(error, { takeTheirs, sendAgain, overruleText });
    }
    return errorNotice(error);
  }
}
