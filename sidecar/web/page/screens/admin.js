// Administration: archives and their queues, failures, and the model.

import { call, poll } from "../api.js";
import { fill, h } from "../dom.js";
import { archiveCard } from "../parts/archives.js";
import { section } from "../parts/controls.js";
import { failuresPanel } from "../parts/failures.js";
import { modelsPanel } from "../parts/models.js";
import { cause, empty, failure } from "../parts/notice.js";
import { welcome } from "../parts/welcome.js";
import { may, site } from "../site.js";
import { count, dotted } from "../words.js";

/** @param {Akin.Status} status */
const failed = ({ archives }) => archives.map((archive) => archive.failed).join();

/** @param {Akin.Route} route */
export async function adminScreen({ signal }) {
  if (!may("admin")) {
    return empty("This page is for administrators");
  }
  site.status = await call("GET /status", { signal });
  const summary = h("span", { class: "muted" });
  const outage = h("div");
  const archives = h("div", { class: "stack" });
  const failures = failuresPanel(signal);
  const models = modelsPanel(() => site.status, refresh, signal);

  function draw() {
    const { status } = site;
    fill(summary, dotted(count(status.images, "image"), `Akin ${status.version}`));
    fill(archives, status.images === 0 && welcome(status),
      status.archives.length > 0 && section("Archives", undefined, h("div", { class: "archives" }, status.archives.map((archive) => archiveCard(archive, refresh)))));
  }

  async function refresh() {
    const before = site.status;
    site.status = await call("GET /status", { signal });
    fill(outage);
    if (JSON.stringify(before) !== JSON.stringify(site.status)) {
      draw();
    }
    if (failed(before) !== failed(site.status)) { // each look at the failures is an entry in the audit log
      failures.load();
    }
    if (before.tagging !== site.status.tagging) {
      models.load();
    }
  }

  draw();
  poll(2000, signal, () => refresh().catch((error) => fill(outage, failure(`${cause(error)} What follows may be out of date.`))));
  return h("div", { class: "page slim" }, h("div", { class: "row head" }, h("h1", {}, "Administration"), summary), outage, archives, failures.element, models.element);
}
