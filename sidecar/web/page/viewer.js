// The way into the site's viewer: a message to the one that frames the page, or else the archive's viewer_url.

import { h } from "./dom.js";
import { site } from "./site.js";

/** @type {{origin: string, archive: unknown} | undefined} what the framing page said of itself */
let greeting;

addEventListener("message", ({ source, origin, data }) => {
  if (source === window.parent && data?.type === "akin:viewer") {
    greeting = { origin, archive: data.archive };
    dispatchEvent(new Event("akin:hosted"));
  }
});

/** The greeting may come before the list of origins, so it is judged when it is used. */
export const host = () => (greeting && site.session.allowed_origins?.includes(greeting.origin) ? greeting : undefined);

/** @param {object} message */
export function tellHost(message) {
  const viewer = host();
  if (viewer) {
    window.parent.postMessage(message, viewer.origin);
  }
}

/**
 * @param {Akin.Summary} image
 * @param {string} label
 * @returns {HTMLElement | undefined} nothing if no viewer shows the image's archive
 */
export function viewerLink(image, label) {
  /** @type {Record<string, string>} */
  const uids = { study: image.study_instance_uid, series: image.series_instance_uid, instance: image.sop_instance_uid };
  const viewer = host();
  if (viewer && (viewer.archive ?? image.archive) === image.archive) {
    return h("button", { type: "button", class: "viewer", onclick: () => tellHost({ type: "akin:open", ...uids }) }, label);
  }
  const template = Object.hasOwn(site.viewers, image.archive) && site.viewers[image.archive];
  if (template) {
    const href = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(uids[name]));
    return h("a", { class: "button viewer", href, target: "_blank", rel: "noopener noreferrer" }, label);
  }
  return undefined;
}
