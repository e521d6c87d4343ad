// The worklist: the incoming images, newest first, and the two queues of images for a person to review.

import { call, queryString, request } from "../api.js";
import { h, setContent } from "../dom.js";
import { collectionField } from "../parts/collections.js";
import { actionButton, field, formValues, liveForm, moveFocusWithArrows, select } from "../parts/controls.js";
import {
  anyOption,
  archiveField,
  cervigramFindingFields,
  confidenceField,
  dateFields,
  filterQuery,
  findingsField,
  flawFields,
  patientFields,
  radiographFields,
  stationField,
} from "../parts/filters.js";
import { mutedParagraph, table } from "../parts/layout.js";
import { loadingArea } from "../parts/loading.js";
import { incompleteNotice, lookupBox } from "../parts/lookup.js";
import { emptyState } from "../parts/notice.js";
import { picture, pictureSizes } from "../parts/picture.js";
import { reportSentence, saysField } from "../parts/report-text.js";
import { modelConfidence, reportBadge } from "../parts/tag.js";
import { welcome } from "../parts/welcome.js";
import { poll } from "../polling.js";
import { hasRole, maySeeCervigrams, site } from "../site.js";
import {
  briefFindings,
  caseAddress,
  countOf,
  describeImage,
  joinWithDots,
  patientID,
  patientName,
  sexAndAge,
} from "../words.js";

/** @typedef {{instances: Akin.Image[], next_page?: number, q_read_as?: string[], incomplete?: boolean}} Page */

/** Each queue has a tab. Its id is the API's name for it. */
const queues = [
  { id: "", title: "All", emptyText: "No image has been indexed." },
  { id: "unsure", title: "Unsure", emptyText: "No tag is below the report threshold." },
  { id: "header_disagrees", title: "Header disagrees", emptyText: "No header contradicts its pixels." },
];

const kindOptions = [anyOption, ["radiograph", "Radiographs"], ["cervigram", "Cervigrams"]];

const statusPollMs = 5000;

/** The browser has this long to start saving an exported file, before its memory is freed. */
const downloadLifetimeMs = 60_000;

/** From this width the filters are always open. screens.css has the same breakpoint. */
const wideScreen = "(min-width: 720px)";

/** @param {Akin.Route} route its query has the queue and the filters' values */
export function worklistScreen(route) {
  const queue = queues.find(({ id }) => id === route.query.get("queue")) ?? queues[0];
  const list = loadingArea(route.signal, loadList);
  const tabs = h("nav", { class: "segments", "aria-label": "Queues" });
  const newImagesArea = h("span", { "aria-live": "polite" });
  const exportButton = actionButton("Export CSV", () => downloadCSV(listQuery()));
  const lookup = lookupBox(list.load);
  const filtersForm = liveForm(
    "filters",
    list.load,
    maySeeCervigrams() && field("Kind", select({ name: "kind" }, kindOptions, route.query.get("kind"))),
    radiographFields(route.query),
    confidenceField(route.query),
    patientFields(route.query),
    maySeeCervigrams() && cervigramFindingFields(route.query),
    findingsField(route.query),
    saysField(),
    stationField(route.query),
    dateFields(route.query),
    archiveField(route.query),
    collectionField(route.query),
    flawFields(route.query),
  );
  const isWide = matchMedia(wideScreen).matches;
  const filtersArea = h("details", { open: isWide, class: "wide-open" }, h("summary", {}, "Filters"), filtersForm);

  function listQuery() {
    return { ...filterQuery(formValues(filtersForm)), ...lookup.query(), queue: queue.id };
  }

  /**
   * Writes the filters into the address and the tabs' links, so that a reload or another tab keeps them.
   * @param {Record<string, string>} filters
   */
  function updateAddresses(filters) {
    /** @param {string} id of a queue */
    const addressOf = (id) => `#/worklist${queryString({ ...filters, queue: id })}`;
    history.replaceState(null, "", addressOf(queue.id));
    const links = queues.map(({ id, title }) => {
      const isCurrent = id === queue.id;
      return h("a", { href: addressOf(id), "aria-current": isCurrent && "page" }, title);
    });
    const mayReview = queue.id && hasRole("annotator");
    const reviewAddress = `#/teach${queryString({ ...filters, queue: queue.id })}`;
    setContent(tabs, links, mayReview && h("a", { href: reviewAddress }, "Review in groups…"));
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    const filters = formValues(filtersForm);
    // Words from a report may name a patient, so they stay out of the address.
    updateAddresses({ ...filters, says: "" });

    /** @type {(page?: number) => Promise<Page>} */
    const fetchPage = (page) => call("GET /instances", { query: { ...listQuery(), page }, signal });
    const [firstPage, status] = await Promise.all([fetchPage(), call("GET /status", { signal })]);
    site.status = status;
    setContent(newImagesArea);
    const hasNoImages = status.images === 0;
    filtersArea.hidden = hasNoImages;
    exportButton.hidden = hasNoImages;
    lookup.element.hidden = hasNoImages;
    lookup.showReadings(firstPage.q_read_as);
    const warning = firstPage.incomplete && incompleteNotice(status);

    if (firstPage.instances.length > 0) {
      return [warning, pagedTable(firstPage, fetchPage)];
    }
    if (hasNoImages) {
      return welcome(status);
    }
    const isFiltered = Object.values({ ...filters, ...lookup.query() }).some(Boolean);
    const reason = isFiltered ? "No image passes the filters." : queue.emptyText;
    return [warning, emptyState("Nothing here", h("p", {}, reason))];
  }

  /** Offers new images with a button, since inserting them would move the rows under the pointer. */
  async function offerNewImages() {
    const status = await call("GET /status", { signal: route.signal });
    const newImages = status.images - site.status.images;
    if (newImages <= 0) {
      setContent(newImagesArea);
    } else if (site.status.images === 0) {
      // There are no rows yet that could move.
      await list.load();
    } else {
      const text = `Show ${countOf(newImages, "new image")}`;
      setContent(newImagesArea, actionButton(text, list.load, { class: "primary", name: "news" }));
    }
  }

  poll(statusPollMs, route.signal, offerNewImages);
  list.load();
  const spacer = h("span", { class: "grow" });
  const heading = h("div", { class: "row head" }, h("h1", {}, "Worklist"), tabs, spacer, newImagesArea, exportButton);
  return h("div", { class: "page" }, heading, lookup.element, filtersArea, list.element);
}

/**
 * Returns a table of images, and a button that appends the next page to it.
 * @param {Page} firstPage
 * @param {(page?: number) => Promise<Page>} fetchPage
 */
function pagedTable(firstPage, fetchPage) {
  let nextPage = firstPage.next_page;
  const headings = ["", "Shows", "Patient", "Study", "Confidence", "Report"];
  const images = table("list worklist", headings, firstPage.instances.map(imageRow));
  moveFocusWithArrows(images, "a", { previous: "ArrowUp", next: "ArrowDown" });
  const moreButton = actionButton("Show more", appendNextPage, { hidden: !nextPage });

  async function appendNextPage() {
    const page = await fetchPage(nextPage);
    nextPage = page.next_page;
    const rows = page.instances.map(imageRow);
    images.tBodies[0].append(...rows);
    rows[0]?.querySelector("a")?.focus();
    moreButton.hidden = !nextPage;
  }

  return [images, h("div", { class: "row centre" }, moreButton)];
}

/** @param {Akin.Image} image */
function imageRow(image) {
  const { cervigram } = image;
  const findings = briefFindings(image);
  const details = [!cervigram && mutedParagraph(h("code", {}, image.code)), findings && mutedParagraph(findings)];
  // A radiograph's report is about its tag, and a cervigram has one about each marking.
  const reported = cervigram ? cervigram.markings : [image];
  const reportBadges = reported.map((subject) => h("div", {}, reportBadge(subject)));
  const patientDetails = joinWithDots(patientID(image), sexAndAge(image));
  const studyDetails = joinWithDots(image.accession, image.modality, image.station, image.archive);
  return h(
    "tr",
    { "data-uid": image.sop_instance_uid },
    h("td", {}, h("div", { class: "stage" }, picture(image, pictureSizes.row))),
    h("td", {}, h("a", { href: caseAddress(image) }, describeImage(image)), details, reportSentence(image)),
    h("td", {}, h("bdi", {}, patientName(image)), mutedParagraph(patientDetails)),
    h("td", {}, image.study_date, mutedParagraph(studyDetails)),
    h("td", {}, image.annotation && tagConfidence(image.annotation)),
    h("td", {}, reportBadges),
  );
}

/** @param {Akin.Annotation} tag */
function tagConfidence(tag) {
  return tag.corrected_by ? h("span", { class: "muted" }, "Corrected") : modelConfidence(tag);
}

/** @param {import("../api.js").Query} query */
async function downloadCSV(query) {
  const response = await request("GET /instances.csv", { query });
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: "akin-worklist.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), downloadLifetimeMs);
}
