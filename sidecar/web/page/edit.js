// Changing a stored image without erasing what someone else has said of it meanwhile.

import { callOnImage, hasStatus } from "./api.js";

/** @typedef {(entry: Akin.HistoryEntry, latest: Akin.Image) => boolean} Concerns */

/** @type {Set<{uid: string, answer: Promise<unknown>}>} the changes that have been sent, and not yet answered */
const underWay = new Set();

/**
 * Waits until this page's changes of an image have been saved or have failed. A record fetched sooner may lack them.
 * @param {string} uid
 */
export function changesSettled(uid) {
  const changes = [...underWay].filter((change) => change.uid === uid);
  return Promise.allSettled(changes.map(({ answer }) => answer));
}

/** An Edit is a person's change of one thing, such as the tag. Each request says which record it was made from. */
export class Edit {
  /**
   * @param {Akin.Image} record the one that the form or the editor was made from
   * @param {Concerns} concerns tells which entries of the history are about the same thing
   */
  constructor(record, concerns) {
    this.record = record;
    this.concerns = concerns;
  }

  /**
   * Sends the change and returns the new record. It throws a Conflict if someone else came first.
   * @param {string} route such as "PUT /correction"
   * @param {object} [body]
   * @param {import("./api.js").Query} [query]
   * @returns {Promise<Akin.Image>}
   */
  async send(route, body, query) {
    const answer = callOnImage(this.record, route, { query, body, version: this.record.version });
    const change = { uid: this.record.sop_instance_uid, answer };
    underWay.add(change);
    try {
      this.record = await answer;
      return this.record;
    } catch (error) {
      // A marking that someone else has deleted is not found.
      if (!hasStatus(error, 412) && !hasStatus(error, 404)) {
        throw error;
      }
      throw await this.#explain(error);
    } finally {
      underWay.delete(change);
    }
  }

  /** @param {Error} refusal */
  async #explain(refusal) {
    // The record is fetched first, so that its version covers nothing that the history does not show.
    /** @type {Akin.Image | undefined} */
    const latest = await callOnImage(this.record, "GET").catch(() => undefined);
    if (!latest || latest.version === this.record.version) {
      return refusal;
    }
    /** @type {Akin.History} */
    const { entries } = await callOnImage(this.record, "GET /history");
    const theirs = entries.find((entry) => this.concerns(entry, latest));
    return new Conflict(refusal.message, this, latest, theirs);
  }
}

/** A Conflict tells that an Edit was not saved, because the same thing or the picture itself has changed. */
export class Conflict extends Error {
  /**
   * @param {string} message
   * @param {Edit} edit
   * @param {Akin.Image} latest the present record
   * @param {Akin.HistoryEntry | undefined} theirs the change that came first
   */
  constructor(message, edit, latest, theirs) {
    super(message);
    this.edit = edit;
    this.latest = latest;
    this.theirs = theirs;
    this.isOtherPicture = pictureOf(latest) !== pictureOf(edit.record);
  }

  /** Lets the edit, when it is sent again, replace the change that came first, but no later one. */
  overrule() {
    this.edit.record = this.latest;
  }
}

/**
 * Returns the part of a record's version that names its picture.
 * @param {{version: string}} record
 */
export function pictureOf(record) {
  return record.version.split("-")[0];
}

/**
 * Returns a test for the entries of the history on one subject.
 * @param {Akin.HistoryEntry["subject"]} subject
 * @returns {Concerns}
 */
export function about(subject) {
  return (entry) => entry.subject === subject && !entry.elsewhere;
}
