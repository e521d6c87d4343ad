// The search screen. It searches with a file, which is not stored, or for a lesion that is described in words.

import { call, Problem, queryString, uploadForm } from "../api.js";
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

/** @type {Map<string, File>} the files that the user has searched with, by their IDs in the address */
const files = new Map();

/** Forgets the files, so that the next user does not see them. */
export function forgetFiles() {
  files.clear();
}

/** Makes the whole page a place to drop a file. */
export function acceptDrops() {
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
    const upload = randomID();
    files.set(upload, file);
    location.hash = fileSearchAddress + queryString({ upload });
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
 * Returns the file that an ID names. After a reload or a login there is one only if it has been drawn on.
 * @param {string} uploadID
 * @param {AbortSignal} signal
 */
async function findFile(uploadID, signal) {
  const file = files.get(uploadID) ?? (await findUpload(uploadID));
  if (file && !signal.aborted) {
    files.set(uploadID, file);
  }
  return file;
}

/** @param {Akin.Route} route */
export async function searchScreen(route) {
  const uploadID = route.get("upload");
  const file = uploadID && (await findFile(uploadID, route.signal));
  if (file) {
    return fileSearch(file, uploadID, route);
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
async function fileSearch(file, uploadID, route) {
  const { query, signal } = route;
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
    const view = await viewOf(subject, preview, route);
    return h("div", { class: "page" }, heading, uploadFrameChooser(preview, route), view);
  } catch (error) {
    const mayBeCervigram = error instanceof Problem && error.possibleKind === "cervigram" && maySeeCervigrams();
    const href = fileSearchAddress + queryString({ upload: uploadID, kind: "cervigram" });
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
    value: route.get("words"),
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
    route.set({ words });
    if (!words) {
      return undefined;
    }
    /** @type {Akin.Results} */
    const found = await call("POST /search", { query: { k: wordSearchResults }, body: { words }, signal });
    if (found.why_empty) {
      return emptyState("No such lesion is marked", h("p", {}, asSentence(found.why_empty.detail)));
    }
    return caseCards(found.results, { route, list: "lesions" });
  }

  results.load();
  return section("Or describe a cervical lesion", undefined, form, results.element);
}
