// The marking of a cervigram: its editor, a program's proposal, and saving and deleting it.

import { call, callOnImage, uploadForm } from "../api.js";
import { h, setContent } from "../dom.js";
import { Conflict, Edit, pictureOf } from "../edit.js";
import { hasRole, takesReports } from "../site.js";
import { authorOf } from "../words.js";
import { conflictNotice, editDialog } from "./conflict.js";
import { actionButton, field, select } from "./controls.js";
import { draftPlaceLine, waitingDraftNotice } from "./draft-notice.js";
import { sketchEditor } from "./editor.js";
import { section } from "./layout.js";
import { axisSlider, regionList } from "./marking-controls.js";
import { showToast, warningNotice } from "./notice.js";
import { outlines, photograph } from "./outlines.js";
import { Sketch } from "./sketch.js";
import { reportLine } from "./tag.js";

/** @typedef {Pick<Akin.Marking, "author" | "object_uid">} MarkingName */

/**
 * @typedef {object} MarkingPanel
 * @property {Sketch} sketch
 * @property {Element[]} elements
 * @property {() => void} open shows the user's newest draft, or else the default marking
 * @property {() => void} draw draws the elements again
 * @property {(positions: Akin.Position[]) => void} offerPositions shows the regions' clock positions, if none are known
 */

/**
 * @param {Akin.Subject} subject its record is replaced when a marking is saved or deleted
 * @param {Akin.Size} size of the photograph
 * @param {object} options
 * @param {import("../drafts.js").DraftKeeper} options.drafts
 * @param {() => void} options.onChange is called when the sketch has another shape
 * @param {() => void} options.onStored is called when the stored markings have changed
 * @param {Akin.Route} options.route keeps in the address which stored marking is open, unless it is the default one
 * @returns {MarkingPanel}
 */
export function markingPanel(subject, size, { drafts, onChange, onStored, route }) {
  /** @type {Akin.Marking | undefined} the stored marking from which the sketch was loaded */
  let opened;
  /** @type {Edit | undefined} it keeps the record from which the sketch was loaded, whatever is fetched later */
  let sketchEdit;
  /** @type {Conflict | undefined} why the sketch could not be saved */
  let conflict;
  /** @type {Akin.Outlines | undefined} a proposal that the user asked for, and has not yet accepted or discarded */
  let pendingProposal;
  /** What the API says of that proposal's reliability. */
  let proposalCaution = "";
  /** @type {Akin.Position[]} the clock position of each of the sketch's regions, which only the API works out */
  let positions = [];
  let isSaving = false;

  const sketch = new Sketch(size, (hasOtherShape) => {
    keepDraft();
    if (hasOtherShape) {
      positions = [];
      onChange();
    }
    draw();
  });
  const editor = sketchEditor(subject.picture, sketch, () => pendingProposal, route.signal);
  const draftPlace = draftPlaceLine(drafts);
  const panel = h("div", { class: "marking" });

  function storedMarkings() {
    return markingsOf(subject.record);
  }

  function ownMarking() {
    return storedMarkings().find((marking) => marking.own && marking.editable);
  }

  function defaultMarking() {
    return ownMarking() ?? storedMarkings()[0];
  }

  function keepDraft() {
    const origin = { version: sketchEdit?.record.version, author: opened?.author, object_uid: opened?.object_uid };
    drafts.keep(sketch.edited ? { ...sketch.drawing, ...origin } : undefined);
  }

  /**
   * Makes a stored marking the one that the sketch is a change of.
   * @param {Akin.Marking | undefined} marking
   */
  function baseOn(marking) {
    opened = marking;
    route.set({ marking: marking !== defaultMarking() && marking?.id });
    sketchEdit = subject.record && new Edit(subject.record, concernsSketch);
    conflict = undefined;
  }

  /** Follows a change of the marking that the sketch is based on. */
  function followBase() {
    if (!sketch.edited) {
      positions = opened?.regions ?? [];
    }
    keepDraft();
    draw();
  }

  /**
   * @param {Akin.Marking | undefined} marking
   * @param {Akin.Draft} [draft] an unsaved change of it
   */
  function openMarking(marking, draft) {
    baseOn(marking);
    resumeEdit(draft?.version);
    sketch.load(marking?.marking, draft);
    if (sketch.edited) {
      positions = [];
      draw();
    } else {
      // This also clears a draft whose save succeeded just as its page was closed.
      followBase();
    }
    onChange();
  }

  /**
   * Drops what is not saved, as a step that can be undone.
   * @param {Akin.Marking | undefined} marking is shown in its place
   */
  function revertTo(marking) {
    baseOn(marking);
    sketch.revertTo(marking?.marking);
    followBase();
  }

  /** @param {Akin.Image} record */
  function reopen(record) {
    subject.record = record;
    revertTo(defaultMarking());
    onStored();
  }

  /**
   * Returns the present state of a stored marking, or the default one if it is gone.
   * @param {MarkingName | undefined} name
   */
  function markingNamed(name) {
    const found = name && subject.record && findAgain(name, subject.record);
    return found ?? defaultMarking();
  }

  /** Opens the first draft that waits, as one step from the marking that it began as, or else a stored marking. */
  function openNextDraft() {
    const draft = drafts.takeNext();
    const addressed = storedMarkings().find(({ id }) => String(id) === route.get("marking"));
    const marking = draft ? markingNamed(draft) : (addressed ?? defaultMarking());
    openMarking(marking, draft);
  }

  /**
   * Lets a draft be saved as a change of the record that it began from, so that it erases no later marking unseen.
   * The version of a picture that the archive has since compressed again means nothing for the present one.
   * @param {string | undefined} version
   */
  function resumeEdit(version) {
    if (sketchEdit && version && pictureOf({ version }) === pictureOf(sketchEdit.record)) {
      sketchEdit.record = { ...sketchEdit.record, version };
    }
  }

  /**
   * Tells whether an entry of the history is about a marking that saving the sketch would replace.
   * @param {Akin.HistoryEntry} entry
   * @param {Akin.Image} latest
   */
  function concernsSketch(entry, latest) {
    const markings = [...markingsOf(latest), ...markingsOf(sketchEdit?.record)];
    const replaced = markings.filter((marking) => marking.own || (marking.proposal && marking.id === opened?.id));
    return replaced.some((marking) => isAbout(entry, marking));
  }

  /** Follows a change that was made to the sketch's marking from this panel, and not in the editor. */
  function commitAndDraw() {
    sketch.commit();
    draw();
  }

  async function requestProposal() {
    const { marking, caution } = await fetchProposal(subject);
    proposalCaution = caution;
    pendingProposal = { ...marking, regions: marking.regions ?? [] };
    draw();
  }

  /** @param {Akin.Outlines} proposal */
  function acceptProposal(proposal) {
    pendingProposal = undefined;
    sketch.replace({ marking: proposal });
    draw();
  }

  function discardProposal() {
    pendingProposal = undefined;
    commitAndDraw();
  }

  /**
   * Confirms the stored proposal that is open, or else saves the sketch as the user's own marking.
   * Another person's marking stays as it is, even if the sketch began as that.
   * @param {Edit} edit
   */
  async function save(edit) {
    sketch.closeOutline();
    if (sketch.openOutline.length > 0) {
      const advice = "Finish it, or drop it with Esc";
      throw new Error(`nothing is saved, because an outline is still open and ${sketch.obstacleToClosing}. ${advice}`);
    }
    const sent = sketch.drawing.marking;
    const stored = opened && findAgain(opened, edit.record);
    const operation = stored?.proposal && stored.editable ? `PUT /markings/${stored.id}` : "POST /markings";
    isSaving = true;
    conflict = undefined;
    draw();
    try {
      subject.record = await edit.send(operation, sent);
      followSave(sent);
    } catch (error) {
      if (!(error instanceof Conflict)) {
        throw error;
      }
      conflict = error;
    } finally {
      isSaving = false;
      draw();
    }
  }

  /** @param {Akin.Outlines} sent */
  function followSave(sent) {
    baseOn(defaultMarking());
    sketch.noteSaved(sent, opened?.marking ?? sent);
    followBase();
    onStored();
    const text = sketch.edited ? "The marking is saved, but not what you have drawn since." : "The marking is saved.";
    showToast(text, route.signal);
  }

  /** @param {Conflict} shown */
  function sketchConflictNotice(shown) {
    const theirs = shown.theirs?.marking;
    const drawn = theirs && outlines({ ...theirs, regions: theirs.regions ?? [] }, { proposed: false });
    return conflictNotice(shown, {
      takeTheirs: reopen,
      sendAgain: () => save(shown.edit),
      illustration: drawn && h("div", { class: "stage" }, photograph(subject.picture, size, drawn)),
    });
  }

  /**
   * @param {Akin.Image} record
   * @param {Akin.Marking} marking
   */
  function openDeleteDialog(record, marking) {
    const edit = new Edit(record, (entry) => isAbout(entry, marking));
    editDialog({
      title: "Delete this marking?",
      content: h("p", {}, `The marking by ${marking.author} is deleted, and any report of it is withdrawn.`),
      submitText: "Delete",
      overruleText: "Delete all the same",
      async onSubmit() {
        const stored = findAgain(marking, edit.record);
        reopen(stored ? await edit.send(`DELETE /markings/${stored.id}`) : edit.record);
      },
      onTheirs: reopen,
    });
  }

  /** Returns the choice among the stored markings, by author. It is disabled while there are unsaved changes. */
  function authorField() {
    const options = storedMarkings().map((marking) => {
      const author = authorOf(marking);
      return [String(marking.id), marking.proposal ? `${author} (proposal)` : author];
    });
    const choice = select({ name: "author", disabled: sketch.edited || isSaving }, options, String(opened?.id));
    choice.addEventListener("change", () => {
      openMarking(storedMarkings().find(({ id }) => String(id) === choice.value));
    });
    return field("By", choice);
  }

  /** Returns a warning if a program, and not a person, drew all or part of the opened marking. */
  function originWarning() {
    if (opened?.proposal) {
      return warningNotice("A program drew this marking, and no person has confirmed it.");
    }
    if (opened?.landmark === "proposed") {
      return warningNotice("A program placed the os, so check the clock positions.");
    }
    return undefined;
  }

  /** Returns what saving would do, for the button to say. */
  function saveVerb() {
    if (opened?.proposal) {
      return "Confirm";
    }
    const own = ownMarking();
    if (own && own.id !== opened?.id) {
      return "Replace mine";
    }
    return "Save";
  }

  /** Returns a badge for unsaved changes, or else the state of the opened marking's report. */
  function saveState() {
    if (sketch.edited) {
      return h("span", { class: "badge warn" }, isSaving ? "Saving" : "Not saved");
    }
    // The record may have been fetched again since the marking was opened.
    const latest = storedMarkings().find(({ id }) => id === opened?.id);
    return opened && reportLine(latest ?? opened);
  }

  /** @param {Edit} edit */
  function saveRow(edit) {
    const { record } = edit;
    const marking = opened;
    const isProposal = marking?.proposal ?? false;
    const hasSomethingToSave = sketch.edited || isProposal;
    const canSave = sketch.marking.os && hasSomethingToSave && !isSaving;
    const saveText = takesReports(record.archive) ? `${saveVerb()} and report` : saveVerb();
    const deleteText = isProposal ? "Discard" : "Delete";
    return h(
      "div",
      { class: "row" },
      actionButton(saveText, () => save(edit), { class: "primary", disabled: !canSave }),
      marking?.editable && actionButton(deleteText, () => openDeleteDialog(record, marking)),
      saveState(),
    );
  }

  /** Returns where the unsaved changes are kept, with a button that drops them. */
  function draftRow() {
    const revert = () => revertTo(markingNamed(opened));
    const revertButton = actionButton("Revert", revert, { class: "quiet", disabled: isSaving });
    return h("div", { class: "row spread" }, draftPlace, revertButton);
  }

  /** @param {Akin.Outlines} proposal */
  function proposalNotice(proposal) {
    return h(
      "div",
      { class: "notice warn" },
      h("p", {}, "A program proposed this os and these outlines. Check them against the photograph."),
      h("p", {}, proposalCaution),
      actionButton("Accept", () => acceptProposal(proposal), { class: "primary" }),
      actionButton("Discard", discardProposal),
    );
  }

  function markingSection() {
    return section(
      "Marking",
      actionButton("Propose", requestProposal),
      storedMarkings().length > 0 && authorField(),
      originWarning(),
      regionList(sketch.marking, positions, commitAndDraw),
      sketch.marking.os && axisSlider(sketch, editor.draw),
      conflict && sketchConflictNotice(conflict),
      sketchEdit && hasRole("annotator") && saveRow(sketchEdit),
      sketch.edited && draftRow(),
      !isSaving && waitingDraftNotice(drafts, openNextDraft),
    );
  }

  function draw() {
    editor.draw();
    setContent(panel, pendingProposal ? proposalNotice(pendingProposal) : markingSection());
  }

  /** @param {Akin.Position[]} offered */
  function offerPositions(offered) {
    if (positions.length === 0) {
      positions = offered;
      draw();
    }
  }

  return { sketch, elements: [...editor.elements, panel], open: openNextDraft, draw, offerPositions };
}

/** @param {Akin.Image | undefined} record */
function markingsOf(record) {
  return record?.cervigram?.markings ?? [];
}

/**
 * Returns a marking as another record of its image has it, where its ID may differ.
 * @param {MarkingName} marking
 * @param {Akin.Image} record
 */
function findAgain(marking, record) {
  return markingsOf(record).find((other) => other.author === marking.author && other.object_uid === marking.object_uid);
}

/**
 * Tells whether an entry of the history may be about a marking. One from the archive can only be dismissed.
 * @param {Akin.HistoryEntry} entry
 * @param {Akin.Marking} marking
 */
function isAbout(entry, marking) {
  if (marking.object_uid) {
    return entry.subject === "dismissal";
  }
  return entry.subject === "marking" && entry.author === marking.author;
}

/**
 * Asks Akin to propose an os and outlines for a stored image or a dropped file.
 * @param {Akin.Subject} subject
 * @returns {Promise<{marking: Akin.Outlines, caution: string}>}
 */
function fetchProposal({ record, file, frame }) {
  if (record) {
    return callOnImage(record, "GET /proposal");
  }
  return call("POST /proposal", { query: { frame }, body: file && uploadForm(file) });
}
