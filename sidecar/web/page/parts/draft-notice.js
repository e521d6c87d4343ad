// What the user is told of their drafts: where the present one is kept, and that there is another.

import { h } from "../dom.js";
import { localTime } from "../words.js";
import { actionButton } from "./controls.js";

/** @typedef {import("../drafts.js").DraftKeeper} DraftKeeper */

const placeTexts = {
  akin: "Kept as a draft, which only you see.",
  browser: "Kept as a draft in this browser, which only you see.",
  page: "Kept only until this page is reloaded or closed.",
};

/**
 * Returns a line that follows by itself where the editor's drawing is kept.
 * @param {DraftKeeper} drafts
 */
export function draftPlaceLine(drafts) {
  const line = h("span", { class: "hint draft-place" });
  drafts.onPlace = () => {
    line.textContent = drafts.place ? placeTexts[drafts.place] : "Keeping a draft…";
  };
  return line;
}

/**
 * Returns an offer to open another draft of the same photograph, as from a second window, if there is one.
 * @param {DraftKeeper} drafts
 * @param {() => void} onOpen
 */
export function waitingDraftNotice(drafts, onOpen) {
  const [next] = drafts.waiting;
  if (!next) {
    return undefined;
  }
  const message = `You have another draft of this photograph, from ${localTime(next.draft.at)}.`;
  return h("div", { class: "notice warn" }, h("p", {}, message), actionButton("Open that draft", onOpen));
}
