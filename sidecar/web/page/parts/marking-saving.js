// The controls that save and delete a cervigram's marking, and what they show when someone else came first.

import { h } from "../dom.js";
import { Edit } from "../edit.js";
import { hasRole, takesReports } from "../site.js";
import { authorOf } from "../words.js";
import { conflictNotice, editDialog } from "./conflict.js";
import { actionButton } from "./controls.js";
import { findAgain, isAbout } from "./marking-work.js";
import { showToast } from "./notice.js";
import { outlines, photograph } from "./outlines.js";
import { reportLine } from "./tag.js";

/** @typedef {import("./marking-work.js").MarkingWork} MarkingWork */

/**
 * Returns the notice of a conflict, if there is one, and the row of buttons, if the user may save.
 * @param {MarkingWork} work
 * @param {AbortSignal} signal aborts when the user leaves the screen
 */
export function savingControls(work, signal) {
  const { conflict, edit } = work;
  return [
    conflict && sketchConflictNotice(work, conflict, signal),
    edit && hasRole("annotator") && saveRow(work, edit, signal),
  ];
}

/**
 * @param {MarkingWork} work
 * @param {Edit} edit
 * @param {AbortSignal} signal
 */
async function save(work, edit, signal) {
  const isSaved = await work.save(edit);
  if (isSaved) {
    const exception = work.sketch.edited ? ", but not what you have drawn since" : "";
    showToast(`The marking is saved${exception}.`, signal);
  }
}

/**
 * @param {MarkingWork} work
 * @param {import("../edit.js").Conflict} conflict
 * @param {AbortSignal} signal
 */
function sketchConflictNotice(work, conflict, signal) {
  const theirs = conflict.theirs?.marking;
  const drawn = theirs && outlines({ ...theirs, regions: theirs.regions ?? [] }, { proposed: false });
  return conflictNotice(conflict, {
    takeTheirs: (latest) => work.reopen(latest),
    sendAgain: () => save(work, conflict.edit, signal),
    illustration: drawn && h("div", { class: "stage" }, photograph(work.subject.picture, work.sketch.size, drawn)),
  });
}

/**
 * @param {MarkingWork} work
 * @param {Edit} edit
 * @param {AbortSignal} signal
 */
function saveRow(work, edit, signal) {
  const { record } = edit;
  const { opened, sketch } = work;
  const isProposal = opened?.proposal ?? false;
  const hasSomethingToSave = sketch.edited || isProposal;
  const canSave = sketch.marking.os && hasSomethingToSave && !work.isSaving;
  const saveText = takesReports(record.archive) ? `${saveVerb(work)} and report` : saveVerb(work);
  const deleteText = isProposal ? "Discard" : "Delete";
  return h(
    "div",
    { class: "row" },
    actionButton(saveText, () => save(work, edit, signal), { class: "primary", disabled: !canSave }),
    opened?.editable && actionButton(deleteText, () => openDeleteDialog(work, record, opened)),
    saveState(work),
    hasSomethingToSave && !sketch.marking.os && h("span", { class: "hint" }, "Place the os before you save."),
  );
}

/**
 * Returns what saving would do, for the button to say.
 * @param {MarkingWork} work
 */
function saveVerb({ opened, ownMarking }) {
  if (opened?.proposal) {
    return "Confirm";
  }
  if (ownMarking && ownMarking.id !== opened?.id) {
    return "Replace mine";
  }
  return "Save";
}

/**
 * Returns a badge for unsaved changes, or else the state of the opened marking's report.
 * @param {MarkingWork} work
 */
function saveState({ sketch, opened, storedMarkings, isSaving }) {
  if (sketch.edited) {
    return h("span", { class: "badge warn" }, isSaving ? "Saving" : "Not saved");
  }
  // The record may have been fetched again since the marking was opened.
  const latest = storedMarkings.find(({ id }) => id === opened?.id);
  return opened && reportLine(latest ?? opened);
}

/**
 * @param {MarkingWork} work
 * @param {Akin.Image} record
 * @param {Akin.Marking} marking
 */
function openDeleteDialog(work, record, marking) {
  const edit = new Edit(record, (entry) => isAbout(entry, marking));
  editDialog({
    title: "Delete this marking?",
    content: h("p", {}, `The marking by ${authorOf(marking)} is deleted, and any report of it is withdrawn.`),
    submitText: "Delete",
    overruleText: "Delete all the same",
    async onSubmit() {
      const stored = findAgain(marking, edit.record);
      work.reopen(stored ? await edit.send(`DELETE /markings/${stored.id}`) : edit.record);
    },
    onTheirs: (latest) => work.reopen(latest),
  });
}
