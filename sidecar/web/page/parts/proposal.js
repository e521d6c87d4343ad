// A program's proposal of a marking, which the user asks for and then accepts or discards.

import { call, callOnImage, uploadForm } from "../api.js";
import { h } from "../dom.js";
import { actionButton } from "./controls.js";

/** @typedef {{marking: Akin.Outlines, caution: string}} Proposal its caution is what the API says of its reliability */

/**
 * Asks Akin to propose an os and outlines for a stored image or a dropped file.
 * @param {Akin.Subject} subject
 * @returns {Promise<Proposal>}
 */
export async function fetchProposal({ record, file, frame }) {
  /** @type {Proposal} */
  const { marking, caution } = record
    ? await callOnImage(record, "GET /proposal")
    : await call("POST /proposal", { query: { frame }, body: file && uploadForm(file) });
  return { marking: { ...marking, regions: marking.regions ?? [] }, caution };
}

/**
 * @param {Proposal} proposal
 * @param {{onAccept: (marking: Akin.Outlines) => void, onDiscard: () => void}} actions
 */
export function proposalNotice({ marking, caution }, { onAccept, onDiscard }) {
  return h(
    "div",
    { class: "notice warn" },
    h("p", {}, "A program proposed this os and these outlines. Check them against the photograph."),
    h("p", {}, caution),
    actionButton("Accept", () => onAccept(marking), { class: "primary" }),
    actionButton("Discard", onDiscard),
  );
}
