// A part of a screen that loads its own content.

import { h, setContent } from "../dom.js";
import { errorNotice } from "./notice.js";

/**
 * Returns an element, and a function that loads its content. Nothing is loaded until that is called.
 * Each load aborts the one before, so a slow answer never replaces a newer one. A failure is shown with a retry button.
 * @param {AbortSignal} screenSignal aborts when the user leaves the screen
 * @param {(signal: AbortSignal) => Promise<import("../dom.js").Child>} loadContent
 */
export function loadingArea(screenSignal, loadContent) {
  const element = h("div", { class: "region" }, h("p", { class: "loading" }, "Loading…"));
  let latestLoad = new AbortController();

  async function load() {
    latestLoad.abort();
    latestLoad = new AbortController();
    const signal = AbortSignal.any([screenSignal, latestLoad.signal]);
    element.ariaBusy = "true";
    const content = await loadContent(signal).catch((error) => errorNotice(error, load));
    if (!signal.aborted) {
      setContent(element, content);
      element.ariaBusy = "false";
    }
  }

  return { element, load };
}
