// What the page says when it has nothing else to show.

import { byId, fill, h } from "../dom.js";
import { sentence } from "../words.js";

/**
 * Sets what stands between backticks as code, as the API's messages mean it.
 * @param {string} text
 */
export const prose = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part));

/** @param {unknown} error */
export const cause = (error) => sentence(error instanceof Error ? error.message : String(error));

/**
 * @param {string} title
 * @param {import("../dom.js").Child[]} more
 */
export const empty = (title, ...more) => h("div", { class: "empty" }, h("h2", {}, title), ...more);

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export const failure = (error, retry) =>
  h("div", { class: "notice bad", role: "alert" }, h("p", {}, prose(cause(error))), retry && h("button", { type: "button", onclick: () => retry() }, "Try again"));

/** @param {string} text */
export const warning = (text) => h("div", { class: "notice warn" }, h("p", {}, prose(text)));

/**
 * Tells how an action ended. A failure stays until it is dismissed.
 * @param {string} text
 * @param {boolean} failed
 */
export function toast(text, failed = false) {
  const note = h("div", { class: failed ? "notice bad" : "notice" }, h("p", {}, prose(text)));
  if (failed) {
    note.append(h("button", { type: "button", onclick: () => note.remove() }, "Dismiss"));
  } else {
    setTimeout(() => note.remove(), 5000);
  }
  fill(byId("toast"), note);
}

/**
 * A part of a screen that loads its own content. Only the latest load is shown, whichever answers last.
 * @param {AbortSignal} screen
 * @param {(signal: AbortSignal) => Promise<import("../dom.js").Child>} draw
 */
export function region(screen, draw) {
  const element = h("div", { class: "region" }, h("p", { class: "loading" }, "Loading…"));
  let latest = new AbortController();
  async function load() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([screen, latest.signal]);
    element.ariaBusy = "true";
    const content = await draw(signal).catch((error) => failure(error, load));
    if (!signal.aborted) {
      fill(element, content);
      element.ariaBusy = "false";
    }
  }
  return { element, load };
}
