// The queues of images for a person to review: their names and counts, and the way from one of their cases to the next.

import { call, queryString, splitPrivate } from "../api.js";
import { h } from "../dom.js";
import { linkWithMemory } from "../router.js";
import { caseAddress } from "../words.js";
import { filterQuery } from "./filters.js";
import { loadingArea } from "./loading.js";

/** @typedef {{id: "unsure" | "header_disagrees", title: string, emptyText: string}} Queue */

/** @type {Queue[]} the id is the API's name for the queue */
export const queues = [
  { id: "unsure", title: "Unsure", emptyText: "No tag is below the report threshold." },
  { id: "header_disagrees", title: "Header disagrees", emptyText: "No header contradicts its pixels." },
];

/**
 * Writes a count, as "999+" if the API stopped counting.
 * @param {number} count
 * @param {Akin.Counts} counts the answer that it is from
 */
export function cappedCount(count, { limit }) {
  return count < limit ? String(count) : `${limit - 1}+`;
}

/**
 * Returns the attributes of a link to a case. If it is from a queue, the case will lead on to the next one.
 * @param {Akin.Image} image
 * @param {Record<string, string>} filters of the worklist, with its look-up and its queue
 */
export function worklistCaseLink(image, filters) {
  if (!filters.queue) {
    return { href: caseAddress(image) };
  }
  const { open, hidden } = splitPrivate(filters);
  const worklist = encodeURIComponent(queryString(open).slice("?".length));
  return linkWithMemory(`${caseAddress(image)}&worklist=${worklist}`, { privateQueueFilters: hidden });
}

/**
 * Returns the line above a case that was opened from a queue, with the queue's count and a link to its next image.
 * Load it again when the tag changes, since that may take the image out of the queue.
 * @param {Akin.Image} record
 * @param {Akin.Route} route
 */
export function queueLine(record, route) {
  const addressed = Object.fromEntries(new URLSearchParams(route.get("worklist")));
  const filters = /** @type {Record<string, string>} */ ({ ...addressed, ...route.memory.privateQueueFilters });
  const queue = queues.find(({ id }) => id === filters.queue);
  if (!queue) {
    return undefined;
  }
  return loadingArea(route.signal, async (signal) => {
    const query = filterQuery(filters);
    /** @type {[Akin.Counts, {instances: Akin.Image[]}]} */
    const [counts, older] = await Promise.all([
      call("GET /counts", { query: { ...query, newer_than: record.position }, signal }),
      call("GET /instances", { query: { ...query, page: record.position, limit: 1 }, signal }),
    ]);
    const [next] = older.instances;
    const waiting = `${cappedCount(counts[queue.id], counts)} waiting`;
    const onward = next
      ? h("a", { class: "button", ...worklistCaseLink(next, filters) }, "Next in the queue →")
      : h("span", { class: "muted" }, "This is the end of the queue.");
    const title = h("strong", {}, queue.title);
    return h(
      "nav",
      { class: "row queue", "aria-label": "Queue" },
      title,
      h("span", { class: "grow" }, waiting),
      onward,
    );
  });
}
