// The pictures that an archive has under two patients: their list, and the warning on such a case.

import { call } from "../api.js";
import { h } from "../dom.js";
import { caseAddress, describeImage, joinWithDots, patientID, patientName } from "../words.js";
import { mutedParagraph, table } from "./layout.js";
import { loadPages } from "./paging.js";
import { picture, pictureSizes } from "./picture.js";

const advice =
  "Akin cannot tell which patient is the right one. Its reports say only what a picture shows, so they are written " +
  "as usual, and do not confirm whose it is. Have the wrong image removed in the archive.";

/** @param {Akin.Summary} image */
function patientLine(image) {
  const link = h("a", { href: caseAddress(image) }, h("bdi", {}, patientName(image)));
  const details = joinWithDots(patientID(image), image.study_date, image.accession);
  return h("p", {}, link, " ", h("span", { class: "muted" }, details));
}

/**
 * Returns the warning for a case whose picture is another patient's too, or nothing.
 * @param {Akin.Image} record
 */
export function duplicateNotice({ duplicates }) {
  if (!duplicates) {
    return undefined;
  }
  const heading = h("strong", {}, "The same picture is also filed under another patient");
  const content = h("div", {}, heading, duplicates.map(patientLine), mutedParagraph(advice));
  return h("div", { class: "notice bad duplicate", role: "alert" }, content);
}

/** @param {{instances: Akin.Summary[]}} duplicate */
function duplicateRow({ instances }) {
  const [first] = instances;
  return h(
    "tr",
    {},
    h("td", {}, h("div", { class: "stage" }, picture(first, pictureSizes.row))),
    h("td", {}, describeImage(first), mutedParagraph(first.archive)),
    h("td", {}, instances.map(patientLine)),
  );
}

/**
 * Loads the list, and returns it with a button that appends its next page.
 * @param {string | undefined} archive
 * @param {Akin.Route} route
 * @param {AbortSignal} signal
 */
export async function duplicatesList(archive, route, signal) {
  const list = table("list duplicates", ["", "Shows", "Filed under"], []);
  let hasMore = false;
  const moreButton = await loadPages(route, async (page) => {
    const answer = await call("GET /duplicates", { query: { archive, page }, signal });
    list.tBodies[0].append(...answer.duplicates.map(duplicateRow));
    hasMore = Boolean(answer.next_page);
    return answer.next_page;
  });
  if (list.tBodies[0].rows.length === 0 && !hasMore) {
    return mutedParagraph("No picture is filed under two patients.");
  }
  return [mutedParagraph(advice), list, moreButton];
}
