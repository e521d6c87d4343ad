// The collections, at #/collections, and the cases of one, at #/collections?collection=NAME.

import { call } from "../api.js";
import { h, setContent } from "../dom.js";
import { caseCards } from "../parts/cases.js";
import { collectButton, collectionAddress, fetchCollections, uncollectButton } from "../parts/collections.js";
import { mutedParagraph, table } from "../parts/layout.js";
import { loadingArea } from "../parts/loading.js";
import { emptyState } from "../parts/notice.js";
import { loadPages } from "../parts/paging.js";
import { joinWithDots, localTime } from "../words.js";

const casesPerPage = 60;

/** @param {Akin.Route} route */
export function collectionsScreen(route) {
  const name = route.get("collection");
  return name ? oneCollection(name, route) : allCollections(route.signal);
}

/** @param {AbortSignal} signal */
async function allCollections(signal) {
  const collections = await fetchCollections(signal);
  const rows = collections.map(({ name, images }) => {
    const link = h("a", { href: collectionAddress(name) }, h("bdi", {}, name));
    return h("tr", {}, h("td", {}, link), h("td", {}, images));
  });
  const advice = h("p", {}, "Saving a case or a search result under a new name starts one.");
  const content = rows.length > 0 ? table("list", ["Name", "Images"], rows) : emptyState("No collections yet", advice);
  return h("div", { class: "page" }, h("div", { class: "row head" }, h("h1", {}, "Collections")), content);
}

/**
 * @param {string} name
 * @param {Akin.Route} route
 */
function oneCollection(name, route) {
  const area = loadingArea(route.signal, loadCases);

  /** @param {AbortSignal} signal */
  async function loadCases(signal) {
    /** @type {Akin.Image[]} */
    const records = [];
    const cardsArea = h("div");
    const moreButton = await loadPages(route, async (page) => {
      const answer = await call("GET /instances", { query: { collection: name, limit: casesPerPage, page }, signal });
      records.push(...answer.instances);
      const comparison = { route, list: "collection" };
      const cards = caseCards(records, comparison, (image) => cardFooter(/** @type {Akin.Image} */ (image)));
      setContent(cardsArea, cards);
      return answer.next_page;
    });
    if (records.length === 0) {
      return emptyState("Nothing here", h("p", {}, "This collection has no case."));
    }
    return [cardsArea, moreButton];
  }

  /** @param {Akin.Image} record */
  function cardFooter(record) {
    const saved = record.collections?.find((collection) => collection.name === name);
    const author = saved && mutedParagraph(h("bdi", {}, joinWithDots(saved.by, localTime(saved.at))));
    const editButton = collectButton("Edit the note", record, { name, onChange: area.load });
    return [
      h("div", { class: "note" }, saved?.note && h("p", { dir: "auto" }, saved.note), author),
      h("div", { class: "actions" }, editButton, uncollectButton(record, name, area.load)),
    ];
  }

  area.load();
  const title = h("h1", { class: "grow" }, h("bdi", {}, name));
  const heading = h("div", { class: "row head" }, title, h("a", { href: "#/collections" }, "All collections"));
  return h("div", { class: "page collection" }, heading, area.element);
}
