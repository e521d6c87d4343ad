// The work on a cervigram's marking: which stored marking is open, its drafts, and saving it. It draws nothing.

import { Conflict, Edit, pictureOf } from "../edit.js";
import { Sketch } from "./sketch.js";

/** @typedef {Pick<Akin.Marking, "author" | "object_uid">} MarkingName */

/**
 * @typedef {object} WorkOptions
 * @property {import("../drafts.js").DraftKeeper} drafts
 * @property {Akin.Route} route keeps in the address which stored marking is open, unless it is the default one
 * @property {() => void} onChange is called when the sketch has another shape
 * @property {() => void} onStored is called when the stored markings have changed
 */

/** A MarkingWork is a sketch, together with the stored marking that it is a change of. */
export class MarkingWork {
  /** @type {Akin.Marking | undefined} the stored marking from which the sketch was loaded */
  opened;

  /** @type {Edit | undefined} it keeps the record from which the sketch was loaded, whatever is fetched later */
  edit;

  /** @type {Conflict | undefined} why the sketch could not be saved */
  conflict;

  /** @type {Akin.Position[]} the clock position of each of the sketch's regions, which only the API works out */
  positions = [];

  isSaving = false;

  #options;
  #draw;

  /**
   * @param {Akin.Subject} subject its record is replaced when a marking is saved or deleted
   * @param {Akin.Size} size of the photograph
   * @param {WorkOptions} options
   * @param {() => void} draw is called whenever the work has changed
   */
  constructor(subject, size, options, draw) {
    this.subject = subject;
    this.drafts = options.drafts;
    this.sketch = new Sketch(size, (hasOtherShape) => this.#followSketch(hasOtherShape));
    this.#options = options;
    this.#draw = draw;
  }

  get storedMarkings() {
    return markingsOf(this.subject.record);
  }

  get ownMarking() {
    return this.storedMarkings.find((marking) => marking.own && marking.editable);
  }

  get #defaultMarking() {
    return this.ownMarking ?? this.storedMarkings[0];
  }

  /** @param {string} id as an address or a form has it */
  markingWithID(id) {
    return this.storedMarkings.find((marking) => String(marking.id) === id);
  }

  /**
   * @param {Akin.Marking | undefined} marking
   * @param {Akin.Draft} [draft] an unsaved change of it
   */
  open(marking, draft) {
    this.#baseOn(marking);
    this.#resumeEdit(draft?.version);
    this.sketch.load(marking?.marking, draft);
    if (this.sketch.edited) {
      this.positions = [];
      this.#draw();
    } else {
      // This also clears a draft whose save succeeded just as its page was closed.
      this.#followBase();
    }
    this.#options.onChange();
  }

  /** Opens the first draft that waits, as one step from the marking that it began as, or else a stored marking. */
  openNextDraft() {
    const draft = this.drafts.takeNext();
    if (draft) {
      this.open(this.#markingNamed(draft), draft);
      return;
    }
    const addressed = this.markingWithID(this.#options.route.get("marking"));
    this.open(addressed ?? this.#defaultMarking);
  }

  /** Drops what is not saved, as a step that can be undone. */
  revert() {
    this.#revertTo(this.#markingNamed(this.opened));
  }

  /**
   * Shows the default marking of a newer record, as a step that can be undone.
   * @param {Akin.Image} record
   */
  reopen(record) {
    this.subject.record = record;
    this.#revertTo(this.#defaultMarking);
    this.#options.onStored();
  }

  /**
   * Takes the regions' clock positions, if none are known.
   * @param {Akin.Position[]} offered
   */
  offerPositions(offered) {
    if (this.positions.length === 0) {
      this.positions = offered;
      this.#draw();
    }
  }

  /**
   * Confirms the stored proposal that is open, or else saves the sketch as the user's own marking.
   * Another person's marking stays as it is, even if the sketch began as that.
   * @param {Edit} edit
   * @returns {Promise<boolean>} false if someone else came first, as `conflict` then tells
   */
  async save(edit) {
    const { sketch, opened } = this;
    sketch.closeOutline();
    if (sketch.openOutline.length > 0) {
      const advice = "Finish it, or drop it with Esc";
      throw new Error(`nothing is saved, because an outline is still open and ${sketch.obstacleToClosing}. ${advice}`);
    }
    const sent = sketch.drawing.marking;
    const stored = opened && findAgain(opened, edit.record);
    const operation = stored?.proposal && stored.editable ? `PUT /markings/${stored.id}` : "POST /markings";
    this.isSaving = true;
    this.conflict = undefined;
    this.#draw();
    try {
      this.subject.record = await edit.send(operation, sent);
      this.#followSave(sent);
      return true;
    } catch (error) {
      if (!(error instanceof Conflict)) {
        throw error;
      }
      this.conflict = error;
      return false;
    } finally {
      this.isSaving = false;
      this.#draw();
    }
  }

  /** @param {Akin.Outlines} sent */
  #followSave(sent) {
    this.#baseOn(this.#defaultMarking);
    this.sketch.noteSaved(sent, this.opened?.marking ?? sent);
    this.#followBase();
    this.#options.onStored();
  }

  /** @param {boolean} hasOtherShape */
  #followSketch(hasOtherShape) {
    this.#keepDraft();
    if (hasOtherShape) {
      this.positions = [];
      this.#options.onChange();
    }
    this.#draw();
  }

  /** Follows a change of the marking that the sketch is based on. */
  #followBase() {
    if (!this.sketch.edited) {
      this.positions = this.opened?.regions ?? [];
    }
    this.#keepDraft();
    this.#draw();
  }

  #keepDraft() {
    const { sketch, opened, edit } = this;
    const origin = { version: edit?.record.version, author: opened?.author, object_uid: opened?.object_uid };
    this.drafts.keep(sketch.edited ? { ...sketch.drawing, ...origin } : undefined);
  }

  /**
   * Makes a stored marking the one that the sketch is a change of.
   * @param {Akin.Marking | undefined} marking
   */
  #baseOn(marking) {
    const { record } = this.subject;
    this.opened = marking;
    this.#options.route.set({ marking: marking !== this.#defaultMarking && marking?.id });
    this.edit = record && new Edit(record, (entry, latest) => this.#concernsSketch(entry, latest));
    this.conflict = undefined;
  }

  /** @param {Akin.Marking | undefined} marking is shown in place of what is not saved */
  #revertTo(marking) {
    this.#baseOn(marking);
    this.sketch.revertTo(marking?.marking);
    this.#followBase();
  }

  /**
   * Returns the present state of a stored marking, or the default one if it is gone.
   * @param {MarkingName | undefined} name
   */
  #markingNamed(name) {
    const { record } = this.subject;
    const found = name && record && findAgain(name, record);
    return found ?? this.#defaultMarking;
  }

  /**
   * Lets a draft be saved as a change of the record that it began from, so that it erases no later marking unseen.
   * The version of a picture that the archive has since compressed again means nothing for the present one.
   * @param {string | undefined} version
   */
  #resumeEdit(version) {
    const { edit } = this;
    if (edit && version && pictureOf({ version }) === pictureOf(edit.record)) {
      edit.record = { ...edit.record, version };
    }
  }

  /**
   * Tells whether an entry of the history is about a marking that saving the sketch would replace.
   * @param {Akin.HistoryEntry} entry
   * @param {Akin.Image} latest
   */
  #concernsSketch(entry, latest) {
    const markings = [...markingsOf(latest), ...markingsOf(this.edit?.record)];
    const replaced = markings.filter((marking) => marking.own || (marking.proposal && marking.id === this.opened?.id));
    return replaced.some((marking) => isAbout(entry, marking));
  }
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
export function findAgain(marking, record) {
  return markingsOf(record).find((other) => other.author === marking.author && other.object_uid === marking.object_uid);
}

/**
 * Tells whether an entry of the history may be about a marking. One from the archive can only be dismissed.
 * @param {Akin.HistoryEntry} entry
 * @param {Akin.Marking} marking
 */
export function isAbout(entry, marking) {
  if (marking.object_uid) {
    return entry.subject === "dismissal";
  }
  return entry.subject === "marking" && entry.author === marking.author;
}
