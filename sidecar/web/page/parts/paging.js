// A list that grows by a page at a time. The address says how many pages it shows.

import { h } from "../dom.js";
import { actionButton } from "./controls.js";

/** No address makes the page fetch more than this at once. */
const maxPagesAtOnce = 100;

/**
 * Fills a list with as many pages as the address asks for, and returns the button that adds the next.
 * @param {Akin.Route} route
 * @param {(cursor: number | undefined) => Promise<number | undefined>} appendPage adds the page at a cursor, or else
 *   the first one, and returns the cursor of the next if there is one
 */
export async function loadPages(route, appendPage) {
  const wanted = Math.min(Number(route.get("pages")), maxPagesAtOnce);
  let cursor = await appendPage(undefined);
  let shown = 1;
  while (cursor && shown < wanted) {
    cursor = await appendPage(cursor);
    shown++;
  }

  async function showMore() {
    cursor = await appendPage(cursor);
    shown++;
    route.set({ pages: shown });
    button.hidden = !cursor;
  }

  const button = actionButton("Show more", showMore, { hidden: !cursor });
  return h("div", { class: "row centre" }, button);
}
