// In a viewer's panel, the user takes the case on the screen for the image in the viewer. This module says so whenever
// it is another, and offers the way back.

import { byId, h, setContent } from "./dom.js";
import { actionButton } from "./parts/controls.js";
import { framed, site } from "./site.js";
import { hostViewer } from "./viewer.js";
import { caseAddress } from "./words.js";

/** Returns the image that the viewer shows, if the viewer tells that. Its UID is empty if it shows none. */
function imageInViewer() {
  const viewer = hostViewer();
  if (typeof viewer?.instance !== "string") {
    return undefined;
  }
  return { sop_instance_uid: viewer.instance, archive: String(viewer.archive ?? "") };
}

/**
 * Returns the image that an address names, if it is a case's.
 * @param {string} fragment
 */
function imageAt(fragment) {
  const [path, query] = fragment.split("?");
  const uid = /^#\/case\/([^/]*)/.exec(path)?.[1];
  if (uid === undefined) {
    return undefined;
  }
  return { uid, archive: new URLSearchParams(query).get("archive") };
}

/** Tells whether the page is in a viewer's panel, and shows something else than the viewer's image. */
export function hasLeftViewersImage() {
  const inViewer = imageInViewer();
  if (!inViewer || !site.session.caller) {
    return false;
  }
  const shown = imageAt(location.hash);
  const isSameUID = shown?.uid === encodeURIComponent(inViewer.sop_instance_uid);
  const isSameArchive = !inViewer.archive || shown?.archive === inViewer.archive;
  return !(isSameUID && isSameArchive);
}

/** Shows or removes the notice above the screen. Call it whenever the address, the login or the viewer changes. */
export function drawPanelNotice() {
  const hasLeft = hasLeftViewersImage();
  document.body.classList.toggle("other-image", hasLeft);
  setContent(byId("panel-notice"), hasLeft && otherImageNotice());
}

function otherImageNotice() {
  return h(
    "div",
    { class: "notice warn" },
    h("p", {}, h("strong", {}, "This is not the image in the viewer.")),
    actionButton("Back to the viewer’s image", returnToViewersImage),
  );
}

function returnToViewersImage() {
  const inViewer = imageInViewer();
  if (inViewer) {
    location.replace(caseAddress(inViewer));
  }
}

/**
 * Makes a link to another case open a new tab, if the viewer does not tell its image.
 * The panel could then neither tell whether it shows that image, nor lead back to it.
 * @param {MouseEvent} event
 */
function keepPanelOnItsImage({ target }) {
  const link = target instanceof Element && target.closest("a");
  if (!link || imageInViewer()) {
    return;
  }
  const linked = imageAt(link.hash);
  if (linked && JSON.stringify(linked) !== JSON.stringify(imageAt(location.hash))) {
    link.target = "_blank";
  }
}

if (framed) {
  addEventListener("click", keepPanelOnItsImage, { capture: true });
}
