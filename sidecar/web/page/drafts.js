// Keeps each change of a drawing as a draft for its author, so that no way of leaving the screen loses it.
//
// A change goes into the browser's vault first. From there it is sent to Akin, and leaves the vault once Akin has it.
// A reader's drawing, and one on a dropped file, are never sent, and so stay in the vault.

import { callOnImage, hasStatus } from "./api.js";
import { pictureOf } from "./edit.js";
import { poll } from "./polling.js";
import { hasRole } from "./site.js";
import { openFolder, randomID } from "./vault.js";

/** @typedef {import("./vault.js").Folder} Folder */
/** @typedef {{replaces: string[], draft?: Akin.Draft}} Change */
/** @typedef {"akin" | "browser" | "page"} Place where a draft is kept; "page" means until the page is closed */
/** @typedef {{replaces: string[], draft: Akin.Draft, place: Place | undefined}} Waiting a draft outside the editor */

const retryPauseMs = 5000;

/** @type {Promise<unknown>} changes are sent one at a time, so that none overtakes the one that it replaces */
let lastSending = Promise.resolve();

/**
 * Finds the user's drafts of a photograph.
 * @param {Akin.Subject} subject
 * @param {AbortSignal} signal ends the attempts to send what Akin has not taken
 */
export async function openDrafts({ record, picture, file, uploadID }, signal) {
  const folder = await openFolder(record ? `${record.archive} ${pictureOf(record)}` : picture);
  const sendsTo = hasRole("annotator") ? record : undefined;
  const upload = file && uploadID ? { file, folder: await openUploadFolder(uploadID) } : undefined;

  // The vault is read first: a change that has left it by then is in Akin's answer.
  const unsent = [...(await readChanges(folder)).values()];
  /** @type {{drafts: Akin.Draft[]}} */
  const { drafts } = sendsTo ? await callOnImage(sendsTo, "GET /drafts", { signal }) : { drafts: [] };

  const keeper = new DraftKeeper(folder, standingDrafts(unsent, drafts), sendsTo, upload);
  keeper.send();
  poll(retryPauseMs, signal, () => keeper.send());
  return keeper;
}

/**
 * Returns a dropped file that the user has drawn on, if the vault still has it.
 * @param {string} uploadID
 */
export async function findUpload(uploadID) {
  const folder = await openUploadFolder(uploadID);
  const items = await folder.list();
  const name = items.get("name");
  const content = items.get("content");
  return name && content && new File([content], await name.text());
}

/** @param {string} uploadID */
function openUploadFolder(uploadID) {
  return openFolder(`upload ${uploadID}`);
}

/**
 * Returns the changes in a folder, by their IDs.
 * @param {Folder} folder
 */
async function readChanges(folder) {
  /** @type {Map<string, Change>} */
  const changes = new Map();
  for (const [id, content] of await folder.list()) {
    changes.set(id, JSON.parse(await content.text()));
  }
  return changes;
}

/**
 * Returns the drafts that nothing has replaced, each once, newest first.
 * @param {Change[]} unsent
 * @param {Akin.Draft[]} stored those that Akin has
 */
function standingDrafts(unsent, stored) {
  /** @type {Map<string, Waiting>} */
  const byID = new Map();
  for (const draft of stored) {
    byID.set(draft.id, { draft, replaces: [], place: "akin" });
  }
  for (const { draft, replaces } of unsent) {
    if (draft) {
      byID.set(draft.id, { draft, replaces, place: isSecureContext ? "browser" : "page" });
    }
  }
  for (const id of unsent.flatMap((change) => change.replaces)) {
    byID.delete(id);
  }
  return [...byID.values()].sort((a, b) => Date.parse(b.draft.at) - Date.parse(a.draft.at));
}

/** A DraftKeeper keeps the drawing of one editor. It replaces only the drafts that this editor has shown. */
export class DraftKeeper {
  /** @type {Place | undefined} where the editor's drawing is kept, unless it is on its way there */
  place;

  /** @type {unknown} why Akin did not take the editor's drawing when it was last sent, or undefined if it did */
  refusal;

  /** This is called when `place` or `refusal` has changed. */
  onPlace = () => {};

  /** @type {(Change & {id: string}) | undefined} the editor's last change */
  #last;

  #folder;
  #sendsTo;
  #upload;
  #hasKeptFile = false;

  /**
   * @param {Folder} folder
   * @param {Waiting[]} waiting newest first
   * @param {Akin.Image | undefined} sendsTo the image with which Akin keeps the drafts, if it does
   * @param {{file: File, folder: Folder} | undefined} upload the dropped file, which is kept along with its draft
   */
  constructor(folder, waiting, sendsTo, upload) {
    this.#folder = folder;
    this.waiting = waiting;
    this.#sendsTo = sendsTo;
    this.#upload = upload;
  }

  /** Hands the first waiting draft to the editor. The one that the editor had waits in its turn. */
  takeNext() {
    const next = this.waiting.shift();
    if (!next) {
      return undefined;
    }
    if (this.#last?.draft) {
      this.waiting.push({ draft: this.#last.draft, replaces: this.#last.replaces, place: this.place });
    }
    const { draft, replaces, place } = next;
    this.#last = { id: draft.id, draft, replaces };
    this.refusal = undefined;
    this.#setPlace(draft.id, place);
    // A file that is dropped again finds its draft, but has a new address, under which a reload looks for it.
    this.#keepFile(true);
    return draft;
  }

  /**
   * Keeps a drawing in place of the editor's last one.
   * @param {Omit<Akin.Draft, "id" | "at"> | undefined} drawing is left out if nothing is unsaved
   */
  async keep(drawing) {
    const previous = this.#last;
    if (!drawing && !previous?.draft) {
      return;
    }
    const id = randomID();
    const draft = drawing && { ...drawing, id, at: new Date().toISOString() };
    const replaces = previous && this.#sendsTo ? [...previous.replaces, previous.id] : [];
    this.#last = { id, draft, replaces };
    this.#setPlace(id, undefined);

    const content = new Blob([JSON.stringify({ draft, replaces })]);
    const isNeeded = draft || this.#sendsTo;
    const writing = isNeeded && this.#folder.put(id, content);
    const deleting = previous && this.#folder.delete(previous.id);
    const [isStored] = await Promise.all([writing, deleting, this.#keepFile(Boolean(draft))]);
    await this.send();
    if (this.place !== "akin") {
      this.#setPlace(id, isStored ? "browser" : "page");
    }
  }

  /** Sends the picture's changes that are in the vault. Those that Akin does not take stay there. */
  async send() {
    const image = this.#sendsTo;
    if (image) {
      lastSending = lastSending.then(() => this.#sendAll(image)).catch(() => undefined);
      await lastSending;
    }
  }

  /** @param {Akin.Image} image */
  async #sendAll(image) {
    for (const [id, change] of await readChanges(this.#folder)) {
      try {
        await this.#sendOne(image, id, change);
      } catch (error) {
        // The other changes still go, since one of them may discard a draft and so make room for this one.
        this.#setRefusal(id, error);
        const sessionHasEnded = hasStatus(error, 401);
        if (sessionHasEnded) {
          return;
        }
      }
    }
  }

  /**
   * @param {Akin.Image} image
   * @param {string} id
   * @param {Change} change
   */
  async #sendOne(image, id, change) {
    const body = { ...change, owner: this.#folder.owner };
    await callOnImage(image, "POST /drafts", { body, version: image.version });
    await this.#folder.delete(id);
    if (this.#last) {
      this.#last.replaces = this.#last.replaces.filter((other) => !change.replaces.includes(other));
    }
    this.#setRefusal(id, undefined);
    this.#setPlace(id, "akin");
  }

  /** @param {boolean} hasDraft */
  async #keepFile(hasDraft) {
    if (!this.#upload) {
      return;
    }
    const { file, folder } = this.#upload;
    const isNeeded = hasDraft || this.waiting.length > 0;
    const wasKept = this.#hasKeptFile;
    this.#hasKeptFile = isNeeded;
    if (!isNeeded) {
      await Promise.all([folder.delete("name"), folder.delete("content")]);
    } else if (!wasKept) {
      await Promise.all([folder.put("name", new Blob([file.name])), folder.put("content", file)]);
    }
  }

  /**
   * Notes where a change is kept, unless the editor has made a later one.
   * @param {string} id
   * @param {Place | undefined} place
   */
  #setPlace(id, place) {
    if (id === this.#last?.id) {
      this.place = place;
      this.onPlace();
    }
  }

  /**
   * Notes why Akin has not taken a change, unless the editor has made a later one.
   * @param {string} id
   * @param {unknown} refusal
   */
  #setRefusal(id, refusal) {
    if (id === this.#last?.id) {
      this.refusal = refusal;
      this.onPlace();
    }
  }
}
