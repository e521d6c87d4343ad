// The choice among the frames of a multi-frame cervigram.

import { apiPrefix, callOnImage, queryString } from "../api.js";
import { h, setContent } from "../dom.js";
import { whileOnScreen } from "../router.js";
import { hasRole } from "../site.js";
import { caseAddress } from "../words.js";
import { actionButton, field, openDialog } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { sentenceForUser } from "./notice.js";

/** The archive of imported files. Akin keeps no originals of them, and so no other frames. */
const importedArchive = "imported";

const onlyOneFrame = {
  detail: "for another, import the file again with --frame",
  plain: "Akin has only this frame of the image",
};

/**
 * Returns the line that says which frame a stored image shows, with a button to look at the others.
 * @param {Akin.Image} record
 */
export function storedFrameChooser(record) {
  const { cervigram } = record;
  if (!cervigram || cervigram.frames < 2) {
    return undefined;
  }
  const others =
    record.archive === importedArchive
      ? h("span", { class: "muted" }, sentenceForUser(onlyOneFrame))
      : actionButton("Other frames…", () => openFrames(record, cervigram));
  return h("div", { class: "row frames" }, h("span", {}, `Frame ${cervigram.frame} of ${cervigram.frames}`), others);
}

/**
 * Opens a dialog in which the user looks through the frames. An annotator can make the image show one of them.
 * @param {Akin.Image} record
 * @param {Akin.Cervigram} cervigram
 */
function openFrames(record, cervigram) {
  const input = frameInput(cervigram.frame, cervigram.frames);
  const preview = h("div");

  function showPreview() {
    if (!input.reportValidity()) {
      return;
    }
    const path = `/instances/${encodeURIComponent(record.sop_instance_uid)}/frame`;
    const src = apiPrefix + path + queryString({ archive: record.archive, number: input.value });
    const onerror = () => setContent(preview, mutedParagraph("The archive did not give this frame."));
    setContent(preview, h("img", { src, alt: `Frame ${input.value}`, class: "frame-preview", onerror }));
  }

  async function choose() {
    if (!input.reportValidity()) {
      return;
    }
    const frame = input.valueAsNumber;
    await whileOnScreen(callOnImage(record, "PUT /frame", { body: { frame } }));
    dialog.close();
    // The address differs from the present one, so that the screen is drawn anew.
    location.hash = `${caseAddress(record)}&chosen=${Date.now()}`;
  }

  input.addEventListener("change", showPreview);
  showPreview();
  const chooseButton = hasRole("annotator") && actionButton("Use this frame", choose, { class: "primary" });
  const explanation = mutedParagraph("Everyone sees the frame that is in use. Each frame keeps its own markings.");
  const controls = h("div", { class: "row" }, field("Frame", input), chooseButton);
  const dialog = openDialog("Frames", "ask", h("div", { class: "stack" }, controls, preview, explanation));
}

/**
 * Returns the choice of the frame of a dropped file, which is kept in the address.
 * @param {Akin.Preview} preview
 * @param {Akin.Route} route
 */
export function uploadFrameChooser({ frames = 1 }, route) {
  if (frames < 2) {
    return undefined;
  }
  const input = frameInput(Number(route.get("frame") || 1), frames);
  input.addEventListener("change", () => {
    if (input.reportValidity()) {
      location.hash = `#/search/file${queryString({ ...Object.fromEntries(route.query), frame: input.value })}`;
    }
  });
  return h("div", { class: "row frames" }, field(`Frame, of ${frames}`, input));
}

/**
 * @param {number} frame the one that is shown
 * @param {number} frames how many there are
 */
function frameInput(frame, frames) {
  return h("input", { type: "number", name: "frame", required: true, min: 1, max: frames, value: frame });
}
