// The worklist: the incoming images, newest first, and the two queues of images for a person to review.

import { call, queryString, request, splitPrivate } from "../api.js";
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
import { keepForm } from "../parts/kept-form.js";
import { detailsLine, isWideScreen, mutedParagraph, table } from "../parts/layout.js";
import { loadingArea } from "../parts/loading.js";
import { incompleteNotice, lookupBox } from "../parts/lookup.js";
import { emptyState } from "../parts/notice.js";
import { loadPages } from "../parts/paging.js";
import { picture, pictureSizes } from "../parts/picture.js";
import { cappedCount, queues, worklistCaseLink } from "../parts/queues.js";
import { reportSentence, saysField } from "../parts/report-text.js";
import { modelConfidence, reportBadge } from "../parts/tag.js";
import { welcome } from "../parts/welcome.js";
import { poll } from "../polling.js";
import { linkWithMemory } from "../router.js";
import { hasRole, maySeeCervigrams, site } from "../site.js";
import { briefFindings, describeImage, patientID, patientName, sexAndAge } from "../words.js";

/** @typedef {{instances: Akin.Image[], next_page?: number, q_read_as?: string[], incomplete?: boolean}} Page */
/** @typedef {import("../parts/queues.js").Queue} Queue */

const kindOptions = [anyOption, ["radiograph", "Radiographs"], ["cervigram", "Cervigrams"]];

const statusPollMs = 5000;

/** Each count under a look-up adds an entry to the audit log, so it is renewed less often. */
const lookupRecountMs = 60_000;

/** The browser has this long to start saving an exported file, before its memory is freed. */
const downloadLifetimeMs = 60_000;

/** @param {Akin.Route} route its query has the queue, the filters' values and the number of pages */
export function worklistScreen(route) {
  const queue = queues.find(({ id }) => id === route.get("queue"));
  const list = loadingArea(route.signal, loadList);
  const tabs = h("nav", { class: "segments", "aria-label": "Queues" });
  const newImagesArea = h("span", { "aria-live": "polite" });
  const exportButton = actionButton("Export CSV", () => downloadCSV(filterQuery(listFilters())));
  const lookup = lookupBox(route, loadFromTop);
  const filtersForm = liveForm("filters", loadFromTop, filterFields(route));
  keepForm(route, filtersForm);
  // On a wide screen the filters are always open.
  const isWide = isWideScreen();
  const filtersArea = h("details", { open: isWide, class: "wide-open" }, h("summary", {}, "Filters"), filtersForm);

  /** @type {(() => Promise<void>) | undefined} follows a change of the number of images, once the list has loaded */
  let refresh;
  let countedAt = 0;

  /** @returns {Record<string, string>} */
  function listFilters() {
    return { ...formValues(filtersForm), ...lookup.query(), queue: queue?.id ?? "" };
  }

  /** Loads the first page, with the newest images. */
  function loadFromTop() {
    route.memory.newestPosition = undefined;
    route.set({ pages: "" });
    return list.load();
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    const filters = listFilters();
    const query = filterQuery(filters);
    refresh = undefined;
    setContent(tabs, queueTabs(formValues(filtersForm), queue));
    setContent(newImagesArea);

    // After Back, the list starts at the same image as before, whatever has arrived since.
    const { newestPosition } = route.memory;
    const firstCursor = newestPosition && newestPosition + 1;
    /** @type {(page?: number) => Promise<Page>} */
    const fetchPage = (page) => call("GET /instances", { query: { ...query, page }, signal });
    const [firstPage, status] = await Promise.all([fetchPage(firstCursor), call("GET /status", { signal })]);
    site.status = status;
    route.memory.newestPosition ??= firstPage.instances[0]?.position;
    const hasRows = firstPage.instances.length > 0;
    // An empty list has no rows that could move, so it takes new images at once.
    refresh = hasRows ? () => showCounts(query, signal) : loadFromTop;
    // The list does not wait for the counts, and is of use without them.
    showCounts(query, signal).catch(() => undefined);

    const hasNoImages = status.images === 0;
    filtersArea.hidden = hasNoImages;
    exportButton.hidden = hasNoImages;
    lookup.element.hidden = hasNoImages;
    lookup.showReadings(firstPage.q_read_as);
    const warning = firstPage.incomplete && incompleteNotice(status);

    if (hasRows) {
      return [warning, await pagedTable(firstPage, fetchPage, filters, route)];
    }
    if (hasNoImages) {
      return welcome(status);
    }
    const isFiltered = Object.values({ ...filters, queue: "" }).some(Boolean);
    const reason = isFiltered ? "No image passes the filters." : (queue?.emptyText ?? "No image has been indexed.");
    return [warning, emptyState("Nothing here", h("p", {}, reason))];
  }

  /**
   * Shows the queues' counts. It offers new images with a button, since inserting them would move the rows.
   * @param {import("../api.js").Query} query of the list
   * @param {AbortSignal} signal
   */
  async function showCounts(query, signal) {
    countedAt = Date.now();
    /** @type {Akin.Counts} */
    const counts = await call("GET /counts", { query: { ...query, newer_than: route.memory.newestPosition }, signal });
    setContent(tabs, queueTabs(formValues(filtersForm), queue, counts));
    const noun = counts.newer === 1 ? "image" : "images";
    const text = `Show ${cappedCount(counts.newer, counts)} new ${noun}`;
    setContent(newImagesArea, counts.newer > 0 && actionButton(text, loadFromTop, { class: "primary", name: "news" }));
  }

  /** Counts again if images have come or gone. */
  async function followArrivals() {
    const hasLookup = Object.values(lookup.query()).some(Boolean);
    if (hasLookup && Date.now() - countedAt < lookupRecountMs) {
      return;
    }
    const status = await call("GET /status", { signal: route.signal });
    if (status.images !== site.status.images) {
      await refresh?.();
      site.status = status;
    }
  }

  poll(statusPollMs, route.signal, followArrivals);
  list.load();
  const spacer = h("span", { class: "grow" });
  const heading = h("div", { class: "row head" }, h("h1", {}, "Worklist"), tabs, spacer, newImagesArea, exportButton);
  return h("div", { class: "page" }, heading, lookup.element, filtersArea, list.element);
}

/** @param {Akin.Route} route */
function filterFields(route) {
  return [
    maySeeCervigrams() && field("Kind", select({ name: "kind" }, kindOptions)),
    radiographFields(),
    confidenceField(),
    patientFields(),
    maySeeCervigrams() && cervigramFindingFields(),
    findingsField(),
    saysField(),
    stationField(),
    dateFields(),
    archiveField(),
    collectionField(),
    flawFields(route.query),
  ];
}

/**
 * Returns a link to the whole list and to each queue, with the same filters.
 * @param {Record<string, string>} filters
 * @param {Queue | undefined} current
 * @param {Akin.Counts} [counts]
 */
function queueTabs(filters, current, counts) {
  const { open, hidden } = splitPrivate(filters);

  /** @param {Queue} [queue] */
  function tab(queue) {
    const link = linkWithMemory(`#/worklist${queryString({ ...open, queue: queue?.id })}`, { privateValues: hidden });
    const title = queue?.title ?? "All";
    const count = queue && h("span", { class: "count" }, counts && cappedCount(counts[queue.id], counts));
    return h("a", { ...link, name: title, "aria-current": queue === current && "page" }, title, " ", count);
  }

  const reviewAddress = `#/teach${queryString({ ...open, queue: current?.id })}`;
  const reviewLink = current && hasRole("annotator") && h("a", { href: reviewAddress }, "Review in groups…");
  return [tab(), ...queues.map(tab), reviewLink];
}

/**
 * Returns a table of images, and a button that appends the next page to it.
 * @param {Page} firstPage
 * @param {(page: number) => Promise<Page>} fetchPage
 * @param {Record<string, string>} filters
 * @param {Akin.Route} route
 */
async function pagedTable(firstPage, fetchPage, filters, route) {
  const images = table("list worklist", ["", "Shows", "Patient", "Study", "Confidence", "Report"], []);
  moveFocusWithArrows(images, "a", { previous: "ArrowUp", next: "ArrowDown" });
  const moreButton = await loadPages(route, async (cursor) => {
    const page = cursor ? await fetchPage(cursor) : firstPage;
    const rows = page.instances.map((image) => imageRow(image, filters));
    images.tBodies[0].append(...rows);
    // This has an effect only after "Show more", since the table is not on the page before.
    rows[0]?.querySelector("a")?.focus();
    return page.next_page;
  });
  return [images, moreButton];
}

/**
 * @param {Akin.Image} image
 * @param {Record<string, string>} filters
 */
function imageRow(image, filters) {
  const { cervigram } = image;
  const findings = briefFindings(image);
  const details = [!cervigram && mutedParagraph(h("code", {}, image.code)), findings && mutedParagraph(findings)];
  // A radiograph's report is about its tag, and a cervigram has one about each marking.
  const reported = cervigram ? cervigram.markings : [image];
  const reportBadges = reported.map((subject) => h("div", {}, reportBadge(subject)));
  const patientDetails = detailsLine(patientID(image), sexAndAge(image));
  const studyDetails = detailsLine(image.accession, image.modality, image.station, image.archive);
  return h(
    "tr",
    { "data-uid": image.sop_instance_uid },
    h("td", {}, h("div", { class: "stage" }, picture(image, pictureSizes.row))),
    h("td", {}, h("a", worklistCaseLink(image, filters), describeImage(image)), details, reportSentence(image)),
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
