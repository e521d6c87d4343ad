// What the user is told of their drafts: where the present one is kept, why Akin refuses it, and that there is another.

import { h, setContent } from "../dom.js";
import { localTime } from "../words.js";
import { actionButton } from "./controls.js";
import { errorNotice, errorText } from "./notice.js";

/** @typedef {import("../drafts.js").DraftKeeper} DraftKeeper */

const placeTexts = {
  akin: "Kept as a draft, which only you see.",
  browser: "Kept as a draft in this browser, which only you see.",
  page: "Kept only until this page is reloaded or closed.",
};

/**
 * Returns two elements that follow the editor's drawing by themselves: a line on where it is kept, and a warning that
 * is shown while Akin does not take it.
 * @param {DraftKeeper} drafts
 */
export function draftState(drafts) {
  const place = h("span", { class: "hint draft-place" });
  const warning = h("div", { class: "draft-refusal", hidden: true });
  let shownText = "";
  drafts.onPlace = () => {
    place.textContent = drafts.place ? placeTexts[drafts.place] : "Keeping a draft…";
    const text = drafts.refusal ? `Akin has not kept this draft. ${errorText(drafts.refusal)}` : "";
    // A screen reader reads out each new warning, so an attempt that fails as the last one did makes none.
    if (text !== shownText) {
      shownText = text;
      warning.hidden = !text;
      setContent(warning, Boolean(text) && errorNotice(text));
    }
  };
  return { place, warning };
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
