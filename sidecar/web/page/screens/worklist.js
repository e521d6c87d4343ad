// The incoming images, newest first, and the two queues for review.

import { call, poll, queryString, request } from "../api.js";
import { fill, h } from "../dom.js";
import { picture } from "../parts/cases.js";
import { action, field, liveForm, rove, select, table, values } from "../parts/controls.js";
import { any, archiveField, dateFields, radiographFields, toQuery } from "../parts/filters.js";
import { empty, region } from "../parts/notice.js";
import { confidence, reportBadge } from "../parts/tag.js";
import { welcome } from "../parts/welcome.js";
import { seesCervigrams, site } from "../site.js";
import { caseAddress, count, dotted, findingsLine, patientID, patientName, shows } from "../words.js";

const queues = [
  { queue: "", name: "All", none: "No image has been indexed." },
  { queue: "unsure", name: "Unsure", none: "No tag is below the report threshold." },
  { queue: "header_disagrees", name: "Header disagrees", none: "No header contradicts its pixels." },
];

/** @param {Akin.Image} image */
function row(image) {
  const { annotation: tag, cervigram } = image;
  return h("tr", { "data-uid": image.sop_instance_uid },
    h("td", {}, h("div", { class: "stage" }, picture(image, 128))),
    h("td", {}, h("a", { href: caseAddress(image) }, shows(image)),
      h("p", { class: "muted" }, cervigram ? findingsLine(cervigram.findings) : h("code", {}, image.code))),
    h("td", {}, h("bdi", {}, patientName(image)), h("p", { class: "muted" }, patientID(image))),
    h("td", {}, image.study_date, h("p", { class: "muted" }, dotted(image.modality, image.archive))),
    h("td", {}, tag && (tag.corrected_by ? h("span", { class: "muted" }, "Corrected") : confidence(tag.confidence))),
    h("td", {}, reportBadge(cervigram ? (cervigram.markings[0] ?? {}) : image)));
}

/** @param {import("../api.js").Query} query */
async function exportTable(query) {
  const href = URL.createObjectURL(await (await request("GET /instances.csv", { query })).blob());
  h("a", { href, download: "akin-worklist.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Akin.Route} route */
export function worklistScreen({ query: given, signal }) {
  const current = queues.find(({ queue }) => queue === given.get("queue")) ?? queues[0];
  const query = () => ({ ...toQuery(values(filters)), queue: current.queue });
  const tabs = h("nav", { class: "segments", "aria-label": "Queues" });
  const news = h("span", { "aria-live": "polite" });

  const list = region(signal, async (latest) => {
    const chosen = values(filters);
    history.replaceState(null, "", `#/worklist${queryString({ ...chosen, queue: current.queue })}`);
    fill(tabs, queues.map(({ queue, name }) => h("a", { href: `#/worklist${queryString({ ...chosen, queue })}`, "aria-current": queue === current.queue && "page" }, name)));
    /** @type {(page?: number) => Promise<{instances: Akin.Image[], next_page?: number}>} */
    const fetchPage = (page) => call("GET /instances", { query: { ...query(), page }, signal: latest });
    let [page, status] = await Promise.all([fetchPage(), call("GET /status", { signal: latest })]);
    site.status = status;
    fill(news);
    folded.hidden = exporter.hidden = status.images === 0;
    if (page.instances.length === 0) {
      const why = Object.values(chosen).some(Boolean) ? "No image passes the filters." : current.none;
      return status.images ? empty("Nothing here", h("p", {}, why)) : welcome(status);
    }
    const rows = rove(table("list worklist", ["", "Shows", "Patient", "Study", "Confidence", "Report"], page.instances.map(row)), "a", ["ArrowUp", "ArrowDown"]);
    const more = action("Show more", async () => {
      page = await fetchPage(page.next_page);
      const added = page.instances.map(row);
      rows.tBodies[0].append(...added);
      added[0]?.querySelector("a")?.focus();
      more.hidden = !page.next_page;
    }, { hidden: !page.next_page });
    return [rows, h("div", { class: "row centre" }, more)];
  });
  const kinds = [any, ["radiograph", "Radiographs"], ["cervigram", "Cervigrams"]];
  const filters = liveForm("filters", list.load,
    seesCervigrams() && field("Kind", select({ name: "kind" }, kinds, given.get("kind"))), radiographFields(given), dateFields(given), archiveField(given));
  const folded = h("details", { open: matchMedia("(min-width: 720px)").matches, class: "wide-open" }, h("summary", {}, "Filters"), filters);
  const exporter = action("Export CSV", () => exportTable(query()));

  // Rows never move under the pointer: new images are offered, not inserted.
  poll(5000, signal, async () => {
    const arrived = (await call("GET /status", { signal })).images - site.status.images;
    if (arrived > 0 && site.status.images === 0) {
      await list.load();
    } else {
      fill(news, arrived > 0 && action(`Show ${count(arrived, "new image")}`, list.load, { class: "primary", name: "news" }));
    }
  });
  list.load();
  return h("div", { class: "page" },
    h("div", { class: "row head" }, h("h1", {}, "Worklist"), tabs, h("span", { class: "grow" }), news, exporter), folded, list.element);
}
