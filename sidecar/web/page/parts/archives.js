// Each archive's queue, faults and backfill.

import { call } from "../api.js";
import { h } from "../dom.js";
import { count, dotted, label } from "../words.js";
import { action, ask, checkbox, facts, field } from "./controls.js";
import { dateFields } from "./filters.js";
import { failure } from "./notice.js";

/**
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh
 */
function backfill({ name, write_reports, backfill: job }, refresh) {
  const path = `/archives/${name}/backfill`;
  const start = () => ask(`Backfill ${name}`, "Start", async ({ from, to, rate, reports }) => {
    await call(`PUT ${path}`, { body: { from, to, rate: Number(rate), write_reports: Boolean(reports) } });
    await refresh();
  },
  h("p", { class: "muted" }, "Akin indexes the images that the archive already holds. It goes on after a restart."),
  h("div", { class: "filters" }, dateFields(), field("Images a second, at most", h("input", { name: "rate", type: "number", min: 0, step: "any", value: 20 }))),
  write_reports && checkbox("Also write their reports into the archive", "reports"));
  const running = job && !job.done;
  const progress = job && `${count(job.listed, "instance")} listed, ${job.fetched.toLocaleString("en")} new`;
  return h("div", { class: "row spread" },
    running && h("progress", { "aria-label": "Backfill under way" }), // an archive does not tell how many there are
    h("span", { class: "muted grow" }, job ? `Backfill ${running ? "under way" : "done"}: ${progress}` : "No backfill"),
    running
      ? action("Stop", () => call(`DELETE ${path}`).then(refresh), { "aria-label": `Stop the backfill of ${name}` })
      : action("Backfill", start, { "aria-label": `Backfill ${name}` }));
}

/**
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh
 */
export function archiveCard(archive, refresh) {
  const faults = Object.entries(archive.faults ?? {});
  /** @type {[string, number][]} */
  const counts = [
    ["Images", archive.images], ["In the queue", archive.waiting], ["Reports sent", archive.reports_sent],
    ["Reports due", archive.reports_pending], ["Skipped", archive.skipped], ["Failed", archive.failed],
  ];
  return h("article", { class: "archive" },
    h("div", { class: "row" }, h("h3", {}, archive.name),
      h("span", { class: "muted grow" }, archive.kind && dotted(archive.kind, archive.write_reports ? "takes reports" : "reports off")),
      faults.length ? h("span", { class: "badge bad" }, "Failing") : archive.kind && h("span", { class: "badge good" }, "Working")),
    facts(counts.map(([name, n]) => [name, n.toLocaleString("en")])),
    faults.map(([part, error]) => failure(`${label(part)}: ${error}`)),
    archive.kind && backfill(archive, refresh));
}
