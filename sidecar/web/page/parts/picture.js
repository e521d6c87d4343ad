// The picture of a stored image, at the sizes that the page uses.

import { apiPrefix } from "../api.js";
import { h } from "../dom.js";
import { boxOutline } from "./box.js";
import { clockFace, outlines, photograph } from "./outlines.js";

/** The length of a picture's longer side, in pixels. */
export const pictureSizes = { row: 128, card: 320, large: 1024 };

/**
 * @param {Akin.Summary} image
 * @param {number} size one of pictureSizes
 */
export function pictureURL(image, size) {
  return `${image.thumbnail}&size=${size}`;
}

/**
 * Is like pictureURL, for an image of which only the UID is known.
 * @param {string} uid
 * @param {number} size one of pictureSizes
 */
export function pictureURLByUID(uid, size) {
  return `${apiPrefix}/instances/${encodeURIComponent(uid)}/thumbnail?size=${size}`;
}

/**
 * Returns an image's picture. A cervigram has its markings drawn over it, and a large one the first's clock face too.
 * A radiograph that was found by a box has the corresponding place outlined.
 * @param {Akin.Case} image
 * @param {number} size one of pictureSizes
 */
export function picture(image, size) {
  const url = pictureURL(image, size);
  const { cervigram } = image;
  if (!cervigram) {
    return [h("img", { src: url, alt: "", loading: "lazy" }), image.box && boxOutline(image.box)];
  }
  const [first] = cervigram.markings;
  if (!first) {
    return photograph(url, cervigram);
  }
  const clock = size === pictureSizes.large && clockFace(first.marking, cervigram);
  const drawn = cervigram.markings.map(({ marking, proposal }) => outlines(marking, { proposed: proposal }));
  return photograph(url, cervigram, clock, drawn);
}
