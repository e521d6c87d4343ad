// Searching with a file, which is not stored, or for lesions in words.

import { call, queryString, upload } from "../api.js";
import { h } from "../dom.js";
import { cards } from "../parts/cases.js";
import { cervigram } from "../parts/cervigram.js";
import { action, section, values } from "../parts/controls.js";
import { empty, failure, region } from "../parts/notice.js";
import { radiograph } from "../parts/radiograph.js";
import { seesCervigrams, site } from "../site.js";

const address = "#/search/file";

/** @type {File | undefined} only ever in memory */
let file;
/** @type {() => void} */
let redraw;

export const forgetFile = () => (file = undefined);

/** @param {File | undefined} chosen */
function searchWith(chosen) {
  if (chosen && site.session.caller) {
    file = chosen;
    history.pushState(null, "", address);
    redraw();
  }
}

/**
 * Makes the whole page a place to drop a file.
 * @param {() => void} show draws the screen that the address names
 */
export function acceptDrops(show) {
  redraw = show;
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(name, (event) => {
      if (event.dataTransfer?.types.includes("Files")) {
        event.preventDefault();
        document.body.classList.toggle("dropping", name === "dragover");
        searchWith(name === "drop" ? event.dataTransfer.files[0] : undefined);
      }
    });
  }
}

/** @param {string} text */
function chooser(text) {
  const input = h("input", { type: "file", hidden: true, onchange: ({ target }) => searchWith(target.files[0]) });
  return [input, action(text, () => input.click())];
}

/**
 * @param {File} dropped
 * @param {Akin.Route} route
 */
async function fileView(dropped, { query, signal }) {
  const kind = query.get("kind");
  const asCervigram = seesCervigrams() && !kind && h("a", { class: "button", href: `${address}?kind=cervigram` }, "Treat as a cervigram");
  const head = h("div", { class: "row head" }, h("h1", {}, h("bdi", {}, dropped.name)), h("span", { class: "muted grow" }, "Not stored"), chooser("Another file"));
  try {
    /** @type {Akin.Preview} */
    const preview = await call("POST /preview", { query: { kind }, body: upload(dropped), signal });
    const subject = { file: dropped, title: dropped.name, picture: `data:image/png;base64,${preview.png}` };
    return h("div", { class: "page" }, head, preview.kind === "cervigram" ? cervigram(subject, preview, signal) : radiograph(subject, signal));
  } catch (error) {
    const decodable = /** @type {{status?: number}} */ (error).status === 422;
    return h("div", { class: "page" }, head, failure(error), h("div", { class: "row" }, decodable && asCervigram));
  }
}

/** @param {Akin.Route} route */
function wordsView({ query, signal }) {
  const results = region(signal, async (latest) => {
    const { words } = values(form);
    history.replaceState(null, "", `#/search${queryString({ words })}`);
    /** @type {Akin.Case[] | undefined} */
    const found = words ? (await call("POST /search", { query: { k: 24 }, body: { words }, signal: latest })).results : undefined;
    return found && (found.length ? cards(found) : empty("No such lesion is marked"));
  });
  const form = h("form", { class: "row" },
    h("input", { name: "words", class: "grow", value: query.get("words") ?? "", "aria-label": "A lesion in words", placeholder: "acetowhite at 3 o'clock" }),
    h("button", {}, "Find"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    results.load();
  });
  results.load();
  return section("Or describe a cervical lesion", undefined, form, results.element);
}

/** @param {Akin.Route} route */
export function searchScreen(route) {
  if (file && route.id === "file") {
    return fileView(file, route);
  }
  return h("div", { class: "page slim" }, h("div", { class: "row head" }, h("h1", {}, "Search")),
    h("div", { class: "dropzone" }, empty("Drop an image anywhere on this page", h("p", {}, "DICOM, PNG or JPEG. Akin searches with it and does not store it."), chooser("Choose a file"))),
    seesCervigrams() && wordsView(route));
}
