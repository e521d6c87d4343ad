// The administrator's card for an archive: its counts, its faults and its backfill.

import { h } from "../dom.js";
import { countOf, humanize, joinWithDots } from "../words.js";
import { backfillPanel } from "./backfill.js";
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
  const unconfiguredText = archive.name !== "imported" && "not in the configuration";
  const heading = h(
    "div",
    { class: "row" },
    h("h3", {}, archive.name),
    h("span", { class: "muted grow" }, isConfigured ? joinWithDots(archive.kind, reporting) : unconfiguredText),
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
    isConfigured && backfillPanel(archive, refresh),
  );
}
