// The quality of each station's radiographs by month. Each number leads to its images in the worklist.

import { call, queryString } from "../api.js";
import { h } from "../dom.js";
import { field, formValues, liveForm, select } from "../parts/controls.js";
import { duplicatesList } from "../parts/duplicates.js";
import { archiveField } from "../parts/filters.js";
import { keepForm } from "../parts/kept-form.js";
import { mutedParagraph, section, table } from "../parts/layout.js";
import { loadingArea } from "../parts/loading.js";
import { forgetLookup, incompleteNotice } from "../parts/lookup.js";
import { emptyState } from "../parts/notice.js";
import { trendPlot } from "../parts/trend.js";
import { countOf } from "../words.js";

/**
 * @typedef {object} Flaw
 * @property {"wrong_header" | "empty_header" | "turned"} id the API's name for its count and for its filter
 * @property {"images" | "tagged"} among the count of which it is a share
 * @property {string} title
 * @property {string} caption
 */

/** @type {Flaw[]} */
const flaws = [
  { id: "wrong_header", among: "tagged", title: "Wrong headers", caption: "Share whose header the tag rules out" },
  { id: "empty_header", among: "images", title: "Empty headers", caption: "Share whose header has no body part" },
  { id: "turned", among: "tagged", title: "Turned images", caption: "Share that does not lie upright" },
];

const periodOptions = [
  ["12", "Last 12 months"],
  ["36", "Last 36 months"],
  ["0", "All months"],
];

/** What the API's filter takes for the images that name no station. */
const noStation = "(none)";

/** From this share on, a cell is marked. */
const notableShare = 0.1;

/** @param {Akin.Route} route its query has the form's values */
export function qualityScreen(route) {
  const { signal } = route;
  const counts = loadingArea(signal, loadCounts);
  const duplicates = loadingArea(signal, (loadSignal) => duplicatesList(formValues(form).archive, route, loadSignal));
  const flawOptions = flaws.map(({ id, title }) => [id, title]);
  const form = liveForm(
    "filters",
    load,
    field("Show", select({ name: "flaw" }, flawOptions)),
    field("Studies of the", select({ name: "months" }, periodOptions)),
    archiveField(),
  );
  keepForm(route, form);

  function load() {
    counts.load();
    duplicates.load();
  }

  /** @param {AbortSignal} loadSignal */
  async function loadCounts(loadSignal) {
    const { flaw: chosen, months, archive } = formValues(form);
    const flaw = flaws.find(({ id }) => id === chosen) ?? flaws[0];
    /** @type {Akin.Quality} */
    const quality = await call("GET /quality", { query: { months, archive }, signal: loadSignal });
    const warning = quality.incomplete && incompleteNotice(await call("GET /status", { signal: loadSignal }));
    if (quality.months.length === 0) {
      return [warning, emptyState("Nothing to count", h("p", {}, "No radiograph has been indexed."))];
    }
    return [warning, byStationAndMonth(quality.months, flaw, archive), confusionsSection(quality, archive)];
  }

  // An earlier look-up would hide some of the images that this screen's links lead to.
  forgetLookup();
  load();
  const heading = h("div", { class: "row head" }, h("h1", {}, "Quality"));
  const duplicatesSection = section("The same picture under two patients", undefined, duplicates.element);
  return h("div", { class: "page quality" }, heading, form, counts.element, duplicatesSection);
}

/** @param {import("../api.js").Query} filters */
function worklistAddress(filters) {
  return `#/worklist${queryString({ ...filters, station: filters.station || noStation })}`;
}

/**
 * Returns the worklist's filters for a month.
 * @param {string} month YYYY-MM, or "" for the studies that have no date
 */
function monthFilters(month) {
  if (!month) {
    return { undated: true };
  }
  const [year, number] = month.split("-").map(Number);
  // Day 0 of the next month is the last of this one.
  const lastDay = new Date(Date.UTC(year, number, 0)).getUTCDate();
  return { from: `${month}-01`, to: `${month}-${lastDay}` };
}

/** @param {string} station */
function stationName(station) {
  return station || "No station";
}

/**
 * Returns the plot and the table of one flaw. The station with the greatest share comes first.
 * @param {Akin.StationMonth[]} cells in the order of their months
 * @param {Flaw} flaw
 * @param {string | undefined} archive
 */
function byStationAndMonth(cells, flaw, archive) {
  const judged = cells.filter((cell) => cell[flaw.among] > 0);
  if (judged.length === 0) {
    return emptyState("Not known yet", h("p", {}, "This needs a model, and none has tagged these images."));
  }
  const months = [...new Set(judged.map(({ month }) => month))];
  const stations = [...new Set(judged.map(({ station }) => station))].map((station) => {
    const own = judged.filter((cell) => cell.station === station);
    const flawed = own.reduce((sum, cell) => sum + cell[flaw.id], 0);
    const total = own.reduce((sum, cell) => sum + cell[flaw.among], 0);
    return { name: stationName(station), share: flawed / total, all: own.map((cell) => pointOf(cell, flaw, archive)) };
  });
  stations.sort((a, b) => b.share - a.share);

  const series = stations
    .map(({ name, all }) => ({ name, points: all.filter(({ month }) => month) }))
    .filter(({ points }) => points.length > 0);
  const plot = series.length > 0 && trendPlot(flaw.caption, months.filter(Boolean), series);

  const rows = stations.map(({ name, share, all }) => {
    const byMonth = months.map((month) => shareCell(all.find((point) => point.month === month)));
    return h("tr", {}, h("th", { scope: "row" }, h("bdi", {}, name)), h("td", {}, finePercent(share)), byMonth);
  });
  const headings = ["Station", "Together", ...months.map((month) => month || "No date")];
  return [plot, h("div", { class: "scrolls" }, table("numbers shares", headings, rows))];
}

/**
 * @param {Akin.StationMonth} cell
 * @param {Flaw} flaw
 * @param {string | undefined} archive
 */
function pointOf(cell, flaw, archive) {
  const { station, month } = cell;
  const fraction = `${cell[flaw.id].toLocaleString("en")} of ${cell[flaw.among].toLocaleString("en")}`;
  return {
    month,
    share: cell[flaw.id] / cell[flaw.among],
    fraction,
    text: `${stationName(station)}, ${month}: ${fraction}`,
    href: worklistAddress({ flaw: flaw.id, station, ...monthFilters(month), archive }),
  };
}

/** @param {ReturnType<typeof pointOf> | undefined} point */
function shareCell(point) {
  if (!point) {
    return h("td");
  }
  const { share, fraction, href } = point;
  const value = share > 0 ? h("a", { href }, finePercent(share)) : h("span", { class: "muted" }, "0%");
  return h("td", { class: share >= notableShare && "notable" }, value, mutedParagraph(fraction));
}

/** @param {number} share from 0 to 1 */
function finePercent(share) {
  return share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
}

/**
 * @param {Akin.Quality} quality
 * @param {string | undefined} archive
 */
function confusionsSection({ confusions, from, to }, archive) {
  const rows = confusions.map(({ confusion, station, attribute, header, pixels, images }) => {
    const href = worklistAddress({ confusion, station, from, to, archive });
    return h(
      "tr",
      {},
      h("td", {}, h("a", { href }, countOf(images, "image"))),
      h("td", {}, h("bdi", {}, stationName(station))),
      h("td", {}, h("bdi", {}, header), mutedParagraph(attribute)),
      h("td", {}, pixels),
    );
  });
  const list = table("numbers confusions", ["", "Station", "The header says", "The images show"], rows);
  const content = rows.length > 0 ? list : mutedParagraph("No header is contradicted.");
  return section("The commonest confusions", undefined, content);
}
