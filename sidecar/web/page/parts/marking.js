// The marking of a cervigram on the screen: its editor, and the section of controls below that.

import { h, setContent } from "../dom.js";
import { authorOf } from "../words.js";
import { actionButton, field, select } from "./controls.js";
import { draftState, waitingDraftNotice } from "./draft-notice.js";
import { sketchEditor } from "./editor.js";
import { section } from "./layout.js";
import { axisSlider, regionList } from "./marking-controls.js";
import { savingControls } from "./marking-saving.js";
import { MarkingWork } from "./marking-work.js";
import { warningNotice } from "./notice.js";
import { fetchProposal, proposalNotice } from "./proposal.js";

/**
 * @typedef {object} MarkingPanel
 * @property {MarkingWork} work shows nothing until it has opened a draft or a marking
 * @property {Element[]} elements
 * @property {() => void} draw draws the elements again
 */

/**
 * @param {Akin.Subject} subject its record is replaced when a marking is saved or deleted
 * @param {Akin.Size} size of the photograph
 * @param {import("./marking-work.js").WorkOptions} options
 * @returns {MarkingPanel}
 */
export function markingPanel(subject, size, options) {
  const { signal } = options.route;
  /** @type {import("./proposal.js").Proposal | undefined} the user has not yet accepted or discarded it */
  let proposal;

  const work = new MarkingWork(subject, size, options, draw);
  const { sketch, drafts } = work;
  const editor = sketchEditor(subject.picture, sketch, () => proposal?.marking, signal);
  const draft = draftState(drafts);
  const panel = h("div", { class: "marking" });

  /** Follows a change that was made to the sketch's marking from this panel, and not in the editor. */
  function commitAndDraw() {
    sketch.commit();
    draw();
  }

  async function requestProposal() {
    proposal = await fetchProposal(subject);
    draw();
  }

  /** @param {Akin.Outlines} marking */
  function acceptProposal(marking) {
    proposal = undefined;
    sketch.replace({ marking });
    draw();
  }

  function discardProposal() {
    proposal = undefined;
    commitAndDraw();
  }

  function markingSection() {
    return section(
      "Marking",
      actionButton("Propose", requestProposal),
      work.storedMarkings.length > 0 && authorField(work),
      originWarning(work.opened),
      regionList(sketch.marking, work.positions, commitAndDraw),
      sketch.marking.os && axisSlider(sketch, editor.draw),
      savingControls(work, signal),
      sketch.edited && draftRow(work, draft.place),
      sketch.edited && draft.warning,
      !work.isSaving && waitingDraftNotice(drafts, () => work.openNextDraft()),
    );
  }

  function draw() {
    editor.draw();
    const notice = proposal && proposalNotice(proposal, { onAccept: acceptProposal, onDiscard: discardProposal });
    setContent(panel, notice ?? markingSection());
  }

  return { work, elements: [...editor.elements, panel], draw };
}

/**
 * Returns the choice among the stored markings, by author. It is disabled while there are unsaved changes.
 * @param {MarkingWork} work
 */
function authorField(work) {
  const options = work.storedMarkings.map((marking) => {
    const author = authorOf(marking);
    return [String(marking.id), marking.proposal ? `${author} (proposal)` : author];
  });
  const disabled = work.sketch.edited || work.isSaving;
  const choice = select({ name: "author", disabled }, options, String(work.opened?.id));
  choice.addEventListener("change", () => work.open(work.markingWithID(choice.value)));
  return field("By", choice);
}

/**
 * Returns a warning if a program, and not a person, drew all or part of a marking.
 * @param {Akin.Marking | undefined} marking
 */
function originWarning(marking) {
  if (marking?.proposal) {
    return warningNotice("A program drew this marking, and no person has confirmed it.");
  }
  if (marking?.landmark === "proposed") {
    return warningNotice("A program placed the os, so check the clock positions.");
  }
  return undefined;
}

/**
 * Returns where the unsaved changes are kept, with a button that drops them.
 * @param {MarkingWork} work
 * @param {Element} draftPlace
 */
function draftRow(work, draftPlace) {
  const revertButton = actionButton("Revert", () => work.revert(), { class: "quiet", disabled: work.isSaving });
  return h("div", { class: "row spread" }, draftPlace, revertButton);
}
