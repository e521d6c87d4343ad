// Saving a case to a collection, and keeping a list or a search to one.

import { call, callOnImage, queryString } from "../api.js";
import { h, setContent } from "../dom.js";
import { Edit } from "../edit.js";
import { currentRoute, whileOnScreen } from "../router.js";
import { hasRole } from "../site.js";
import { editDialog } from "./conflict.js";
import { actionButton, field } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { showToast } from "./notice.js";

/** The collection that the user last saved to. The next case is likely to go there too. */
let lastName = "";

/** Forgets the last collection, which the next user might not be allowed to know of. */
export function forgetCollection() {
  lastName = "";
}

/**
 * @param {AbortSignal} [signal]
 * @returns {Promise<Akin.Collection[]>}
 */
export async function fetchCollections(signal) {
  const { collections } = await call("GET /collections", { signal });
  return collections;
}

/** @param {string} name */
export function collectionAddress(name) {
  return `#/collections${queryString({ collection: name })}`;
}

/** Returns the choice of a collection. Its options are fetched again on each focus, as others may add to them. */
export function collectionField() {
  const choice = h("select", { name: "collection", onfocus: refresh });
  /** @type {string[]} */
  let shown = [];

  /**
   * @param {string[]} names
   * @param {string} selected
   */
  function draw(names, selected) {
    const all = [...new Set(["", ...names, selected])];
    // Replacing the options would close the list if it is open.
    if (all.join("\n") !== shown.join("\n") || shown.length === 0) {
      shown = all;
      const options = all.map((name) => h("option", { value: name, selected: name === selected }, name || "Any"));
      setContent(choice, options);
    }
  }

  async function refresh() {
    const collections = await fetchCollections().catch(() => []);
    const names = collections.map(({ name }) => name);
    draw(names, choice.value);
  }

  draw([], "");
  refresh();
  return field("Collection", choice);
}

/**
 * Returns the button that saves an image to a collection, if the user may.
 * @param {string} text
 * @param {Akin.Summary} image its collections are replaced when they change
 * @param {{name?: string, onChange?: () => unknown}} options name is the collection that the dialog starts with
 */
export function collectButton(text, image, { name, onChange = () => {} } = {}) {
  /** @param {Akin.Image} record */
  function onChanged(record) {
    image.collections = record.collections;
    onChange();
  }
  return hasRole("annotator") && actionButton(text, () => openCollectDialog(image, name ?? lastName, onChanged));
}

/**
 * @param {Akin.Summary} image
 * @param {string} firstName
 * @param {(record: Akin.Image) => unknown} onChanged
 */
async function openCollectDialog(image, firstName, onChanged) {
  /** @type {[Akin.Image, Akin.Collection[]]} */
  const [record, collections] = await whileOnScreen(Promise.all([callOnImage(image, "GET"), fetchCollections()]));
  const saved = record.collections ?? [];
  const nameBox = h("input", { name: "collection", list: "collections", required: true, maxlength: 80 });
  nameBox.autofocus = true;
  const noteBox = h("textarea", { name: "note", rows: 3, maxlength: 2000 });
  const suggestions = collections.map(({ name }) => h("option", { value: name }));
  const typedName = () => nameBox.value.trim().replace(/\s+/g, " ");
  const edit = new Edit(record, (entry) => entry.collection === typedName());

  // The note that the image has in the chosen collection is shown, so that nobody replaces it unseen.
  let shownNote = "";
  function showSavedNote() {
    const savedNote = saved.find(({ name }) => name === typedName())?.note ?? "";
    if (savedNote === shownNote) {
      return;
    }
    // The note of another collection goes again, as when its name is only the start of the one being typed.
    const ownText = noteBox.value.startsWith(shownNote) ? noteBox.value.slice(shownNote.length).trim() : noteBox.value;
    shownNote = savedNote;
    noteBox.value = [shownNote, ownText].filter(Boolean).join("\n");
  }
  nameBox.value = firstName;
  nameBox.addEventListener("input", showSavedNote);
  showSavedNote();

  const savedNames = saved.map(({ name }) => name).join(", ");
  const screenSignal = currentRoute()?.signal;
  editDialog({
    title: "Save to a collection",
    content: [
      saved.length > 0 && mutedParagraph("It is already in: ", h("bdi", {}, savedNames)),
      field("Collection, new or existing", nameBox),
      h("datalist", { id: "collections" }, suggestions),
      field("Note", noteBox),
      h("p", { class: "hint" }, "Everyone who may see the image sees these. Do not name the patient in them."),
    ],
    submitText: "Save",
    async onSubmit({ note }) {
      const collection = typedName();
      onChanged(await edit.send("PUT /collections", { note }, { collection }));
      lastName = collection;
      showToast("The case is saved to the collection.", screenSignal);
    },
    onTheirs: onChanged,
  });
}

/**
 * Returns the button that takes an image out of a collection, if the user may.
 * @param {Akin.Image} record
 * @param {string} collection
 * @param {() => unknown} onChange
 */
export function uncollectButton(record, collection, onChange) {
  function confirm() {
    const edit = new Edit(record, (entry) => entry.collection === collection);
    editDialog({
      title: "Take the case out of the collection?",
      content: h("p", {}, "It leaves ", h("bdi", {}, collection), " for everyone. Its note stays in its history."),
      submitText: "Take out",
      overruleText: "Take it out anyway",
      async onSubmit() {
        await edit.send("DELETE /collections", undefined, { collection });
        onChange();
      },
      onTheirs: onChange,
    });
  }
  return hasRole("annotator") && actionButton("Take out", confirm);
}
