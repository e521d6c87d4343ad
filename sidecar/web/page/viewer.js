// Opening a study in the site's viewer. If a viewer has the page in its side panel, the page sends it a message.
// Otherwise it links to the archive's viewer_url.

import { h } from "./dom.js";
import { framed, site } from "./site.js";

/**
 * The page that frames this one, once it has announced itself as a viewer. It is not yet known to be allowed.
 * @type {{origin: string, archive: unknown, instance: unknown} | undefined}
 */
let announcedViewer;

addEventListener("message", ({ source, origin, data }) => {
  if (framed && source === window.parent && data?.type === "akin:viewer") {
    announcedViewer = { origin, archive: data.archive, instance: data.instance };
    // A viewer cannot tell this page from an error page in any other way. The answer discloses nothing.
    window.parent.postMessage({ type: "akin:ready" }, origin);
    dispatchEvent(new Event("akin:hosted"));
  }
});

/**
 * Returns the viewer that frames the page, if its origin is an allowed one.
 * The origin is checked on each use, because the viewer's message may arrive before the list of allowed origins.
 */
export function hostViewer() {
  const allowedOrigins = site.session.allowed_origins ?? [];
  if (announcedViewer && allowedOrigins.includes(announcedViewer.origin)) {
    return announcedViewer;
  }
  return undefined;
}

/** @param {object} message */
export function tellHostViewer(message) {
  const viewer = hostViewer();
  if (viewer) {
    window.parent.postMessage(message, viewer.origin);
  }
}

/**
 * Tells whether a viewer frames the page and shows an archive. A viewer that named no archive shows them all.
 * @param {string} archive
 */
function hostViewerShows(archive) {
  const viewer = hostViewer();
  return viewer !== undefined && (viewer.archive ?? archive) === archive;
}

/**
 * Returns a button or a link that opens an image's study, or nothing if no viewer shows the image's archive.
 * @param {Akin.Summary} image
 * @param {string} text
 * @returns {HTMLElement | undefined}
 */
export function viewerLink(image, text) {
  /** @type {Record<string, string>} */
  const uids = { study: image.study_instance_uid, series: image.series_instance_uid, instance: image.sop_instance_uid };
  if (hostViewerShows(image.archive)) {
    const openStudy = () => tellHostViewer({ type: "akin:open", ...uids });
    return h("button", { type: "button", class: "viewer", onclick: openStudy }, text);
  }
  const template = Object.hasOwn(site.viewers, image.archive) && site.viewers[image.archive];
  if (template) {
    // The template has placeholders such as {study}.
    const href = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(uids[name]));
    return h("a", { class: "button viewer", href, target: "_blank", rel: "noopener noreferrer" }, text);
  }
  return undefined;
}
