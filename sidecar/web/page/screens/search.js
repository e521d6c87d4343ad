// The search screen. It searches with a file, which is not stored, or for a lesion that is described in words.

import { call, hasStatus, queryString, uploadForm } from "../api.js";
import { h } from "../dom.js";
import { findUpload } from "../drafts.js";
import { caseCards } from "../parts/cases.js";
import { cervigramView } from "../parts/cervigram.js";
import { actionButton, formValues } from "../parts/controls.js";
import { uploadFrameChooser } from "../parts/frames.js";
import { section } from "../parts/layout.js";
import { loadingArea } from "../parts/loading.js";
import { emptyState, errorNotice } from "../parts/notice.js";
import { radiographView } from "../parts/radiograph.js";
import { maySeeCervigrams, site } from "../site.js";
import { randomID } from "../vault.js";
import { asSentence } from "../words.js";

const fileSearchAddress = "#/search/file";
const wordSearchResults = 24;

/** @type {{id: string, file: File} | undefined} the file that was last shown, and its ID in the address */
let chosen;

/** @type {() => void} draws the screen that the address names; acceptDrops sets it */
let showScreen;

export function forgetFile() {
  chosen = undefined;
}

/**
 * Makes the whole page a place to drop a file.
 * @param {() => void} showAddressedScreen draws the screen that the address names
 */
export function acceptDrops(showAddressedScreen) {
  showScreen = showAddressedScreen;
  addEventListener("dragover", onDragEvent);
  addEventListener("dragleave", onDragEvent);
  addEventListener("drop", onDragEvent);
}

/** @param {DragEvent} event */
function onDragEvent(event) {
  if (!event.dataTransfer?.types.includes("Files")) {
    return;
  }
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") {
    searchWithFile(event.dataTransfer.files[0]);
  }
}

/** @param {File | undefined} file */
function searchWithFile(file) {
  if (file && site.session.caller) {
    chosen = { id: randomID(), file };
    history.pushState(null, "", fileSearchAddress);
    showScreen();
  }
}

/**
 * Returns a button that opens the browser's file chooser, with the hidden input that it needs.
 * @param {string} text
 */
function fileButton(text) {
  const input = h("input", { type: "file", hidden: true, onchange: ({ target }) => searchWithFile(target.files[0]) });
  return [input, actionButton(text, () => input.click())];
}

/**
 * Returns the file that an address names, or else the last one. It writes the file's ID into the address, so that a
 * reload, Back or a login leads to the same file if it has been drawn on.
 * @param {Akin.Route} route
 */
async function addressedFile({ query, signal }) {
  const id = query.get("upload") ?? chosen?.id;
  if (!id) {
    return undefined;
  }
  const file = id === chosen?.id ? chosen.file : await findUpload(id);
  if (!file || signal.aborted) {
    return undefined;
  }
  chosen = { id, file };
  query.set("upload", id);
  history.replaceState(null, "", `${fileSearchAddress}?${query}`);
  return chosen;
}

/** @param {Akin.Route} route */
export async function searchScreen(route) {
  const upload = route.id === "file" && (await addressedFile(route));
  if (upload) {
    return fileSearch(upload.file, upload.id, route);
  }
  const invitation = emptyState(
    "Drop an image anywhere on this page",
    h("p", {}, "DICOM, JPEG, PNG, TIFF, BMP or WebP. Akin searches with it and does not store it."),
    fileButton("Choose a file"),
  );
  return h(
    "div",
    { class: "page slim" },
    h("div", { class: "row head" }, h("h1", {}, "Search")),
    h("div", { class: "dropzone" }, invitation),
    maySeeCervigrams() && wordSearch(route),
  );
}

/**
 * Has Akin decode a file, and returns the view for its kind of image.
 * @param {File} file
 * @param {string} uploadID
 * @param {Akin.Route} route
 */
async function fileSearch(file, uploadID, { query, signal }) {
  const kind = query.get("kind");
  const frame = query.get("frame");
  const heading = h(
    "div",
    { class: "row head" },
    h("h1", {}, h("bdi", {}, file.name)),
    h("span", { class: "muted grow" }, "Not stored"),
    fileButton("Another file"),
  );
  try {
    /** @type {Akin.Preview} */
    const preview = await call("POST /preview", { query: { kind, frame }, body: uploadForm(file), signal });
    const subject = { file, frame, uploadID, title: file.name, picture: `data:image/png;base64,${preview.png}` };
    const viewOf = preview.kind === "cervigram" ? cervigramView : radiographView;
    const view = await viewOf(subject, preview, signal);
    return h("div", { class: "page" }, heading, uploadFrameChooser(preview, query), view);
  } catch (error) {
    // A 422 means that Akin knows the file's format but did not take it, as with a photograph of unstated kind.
    const mayBeCervigram = hasStatus(error, 422) && !kind && maySeeCervigrams();
    const href = `${fileSearchAddress}?kind=cervigram`;
    const retryLink = mayBeCervigram && h("a", { class: "button", href }, "Treat as a cervigram");
    return h("div", { class: "page" }, heading, errorNotice(error), h("div", { class: "row" }, retryLink));
  }
}

/**
 * Returns the section that finds lesions by a description. The words are kept in the address.
 * @param {Akin.Route} route
 */
function wordSearch(route) {
  const results = loadingArea(route.signal, loadResults);
  const input = h("input", {
    name: "words",
    class: "grow",
    value: route.query.get("words") ?? "",
    "aria-label": "A lesion in words",
    placeholder: "acetowhite at 3 o'clock",
  });
  const form = h("form", { class: "row" }, input, h("button", {}, "Find"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    results.load();
  });

  /** @param {AbortSignal} signal */
  async function loadResults(signal) {
    const { words } = formValues(form);
    history.replaceState(null, "", `#/search${queryString({ words })}`);
    if (!words) {
      return undefined;
    }
    /** @type {Akin.Results} */
    const found = await call("POST /search", { query: { k: wordSearchResults }, body: { words }, signal });
    if (found.why_empty) {
      return emptyState("No such lesion is marked", h("p", {}, asSentence(found.why_empty.detail)));
    }
    return caseCards(found.results);
  }

  results.load();
  return section("Or describe a cervical lesion", undefined, form, results.element);
}
