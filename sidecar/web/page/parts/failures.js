// What could not be indexed or reported.

import { call } from "../api.js";
import { h } from "../dom.js";
import { count, dotted, moment, sentence } from "../words.js";
import { action, section, table } from "./controls.js";
import { region, toast } from "./notice.js";

const limit = 100;

/** @param {AbortSignal} signal */
export function failuresPanel(signal) {
  /** @param {import("../api.js").Query} query */
  async function retry(query) {
    const answer = await call("POST /failures/retry", { query });
    toast(`Tried ${count(answer.count, "failure")} again. What failed once more stays on the list.`);
    await list.load();
  }

  const retryAll = action("Retry all", () => retry({}), { hidden: true });
  const list = region(signal, async (latest) => {
    /** @type {{failures: Akin.Failure[]}} */
    const { failures } = await call("GET /failures", { query: { limit }, signal: latest });
    retryAll.hidden = failures.length === 0;
    if (failures.length === 0) {
      return h("p", { class: "muted" }, "Nothing has failed.");
    }
    return [
      table("list", ["Object", "Cause", ""], failures.map(({ archive, subject, stage, cause, at }) => h("tr", {},
        h("td", {}, h("code", {}, subject), h("p", { class: "muted" }, dotted(archive, stage === "index" ? "not indexed" : "report refused", moment(at)))),
        h("td", {}, sentence(cause)),
        h("td", {}, h("div", { class: "row end" }, action("Retry", () => retry({ archive, subject }), { "aria-label": `Retry ${subject}` })))))),
      failures.length === limit && h("p", { class: "hint" }, `These are the newest ${limit}.`),
    ];
  });
  list.load();
  return { element: section("Failures", retryAll, list.element), load: list.load };
}
