// The administrator's card for an archive: its counts, its faults and its backfill.

import { call } from "../api.js";
import { h } from "../dom.js";
import { countOf, humanize, joinWithDots } from "../words.js";
import { actionButton, checkbox, field, formDialog } from "./controls.js";
import { dateFields } from "./filters.js";
import { factList, mutedParagraph } from "./layout.js";
import { errorNotice } from "./notice.js";

/**
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh fetches the status again, and redraws the cards
 */
export function archiveCard(archive, refresh) {
  // The archive of imported files has no kind, and nor has an archive that is not in the configuration.
  const isConfigured = Boolean(archive.kind);
  const faults = Object.entries(archive.faults ?? {});
  const reporting = archive.write_reports ? "takes reports" : "reports off";
  const heading = h(
    "div",
    { class: "row" },
    h("h3", {}, archive.name),
    h("span", { class: "muted grow" }, isConfigured && joinWithDots(archive.kind, reporting)),
    faults.length > 0 && h("span", { class: "badge bad" }, "Failing"),
    faults.length === 0 && isConfigured && h("span", { class: "badge good" }, "Working"),
  );
  /** @type {[string, number][]} */
  const counts = [
    ["Images", archive.images],
    ["In the queue", archive.waiting],
    ["Reports sent", archive.reports_sent],
    ["Reports due", archive.reports_pending],
    ["Skipped", archive.skipped],
    ["Failed", archive.failed],
  ];
  return h(
    "article",
    { class: "archive" },
    heading,
    factList(counts.map(([name, count]) => [name, count.toLocaleString("en")])),
    faults.map(([part, error]) => errorNotice(`${humanize(part)}: ${error}`)),
    archive.unfilled > 0 && mutedParagraph(`Preparing ${countOf(archive.unfilled, "older image")} for look-up.`),
    isConfigured && backfillRow(archive, refresh),
  );
}

/**
 * Returns the state of an archive's backfill, with a button that starts or stops it.
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh
 */
function backfillRow(archive, refresh) {
  const { name, backfill } = archive;
  const isRunning = backfill !== undefined && !backfill.done;
  const start = () => openBackfillDialog(archive, refresh);
  async function stop() {
    await call(`DELETE /archives/${name}/backfill`);
    await refresh();
  }
  const button = isRunning
    ? actionButton("Stop", stop, { "aria-label": `Stop the backfill of ${name}` })
    : actionButton("Backfill", start, { "aria-label": `Backfill ${name}` });
  // The bar has no value, because an archive does not tell how many instances it has.
  const progressBar = isRunning && h("progress", { "aria-label": "Backfill under way" });
  const state = h("span", { class: "muted grow" }, describeBackfill(backfill));
  return h("div", { class: "row spread" }, progressBar, state, button);
}

/** @param {Akin.Archive["backfill"]} backfill */
function describeBackfill(backfill) {
  if (!backfill) {
    return "No backfill";
  }
  const state = backfill.done ? "done" : "under way";
  const listed = countOf(backfill.listed, "instance");
  return `Backfill ${state}: ${listed} listed, ${backfill.fetched.toLocaleString("en")} new`;
}

/**
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh
 */
function openBackfillDialog(archive, refresh) {
  const rateInput = h("input", { name: "rate", type: "number", min: 0, step: "any", placeholder: "automatic" });
  formDialog({
    title: `Backfill ${archive.name}`,
    content: [
      mutedParagraph("Akin indexes the images that the archive already holds. It goes on after a restart."),
      h("div", { class: "filters" }, dateFields(), field("Images a second, at most", rateInput)),
      archive.write_reports && checkbox("Also write their reports into the archive", "reports"),
    ],
    submitText: "Start",
    async onSubmit({ from, to, rate, reports }) {
      const body = { from, to, rate: Number(rate), write_reports: Boolean(reports) };
      await call(`PUT /archives/${archive.name}/backfill`, { body });
      await refresh();
    },
  });
}
