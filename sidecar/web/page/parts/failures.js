// The administrator's list of what could not be indexed, reported or delivered.

import { call } from "../api.js";
import { h } from "../dom.js";
import { asSentence, countOf, joinWithDots, localTime } from "../words.js";
import { actionButton } from "./controls.js";
import { mutedParagraph, section, table } from "./layout.js";
import { loadingArea } from "./loading.js";
import { showToast } from "./notice.js";

const maxListed = 100;

/**
 * Says what did not happen at a stage.
 * @param {string} stage
 * @param {string} [destination]
 */
function describeStage(stage, destination) {
  if (stage === "deliver") {
    return `not sent to ${destination}`;
  }
  return stage === "index" ? "not indexed" : "report not in the archive";
}

/**
 * Returns the panel, and a function that loads its list again.
 * @param {AbortSignal} screenSignal
 */
export function failuresPanel(screenSignal) {
  const list = loadingArea(screenSignal, loadList);
  const retryAllButton = actionButton("Retry all", () => retry({}), { hidden: true });

  /** @param {import("../api.js").Query} query selects the failures; an empty one selects them all */
  async function retry(query) {
    const { count } = await call("POST /failures/retry", { query });
    showToast(`Tried ${countOf(count, "failure")} again. What failed once more stays on the list.`);
    await list.load();
  }

  /** @param {Akin.Failure} failure */
  function failureRow({ archive, subject, stage, destination, cause, at }) {
    const outcome = describeStage(stage, destination);
    const retryOne = () => retry({ archive, subject, destination });
    const retryButton = actionButton("Retry", retryOne, { "aria-label": `Retry ${subject}` });
    return h(
      "tr",
      {},
      h("td", {}, h("code", {}, subject), mutedParagraph(joinWithDots(archive, outcome, localTime(at)))),
      h("td", {}, asSentence(cause)),
      h("td", {}, h("div", { class: "row end" }, retryButton)),
    );
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    /** @type {{failures: Akin.Failure[]}} */
    const { failures } = await call("GET /failures", { query: { limit: maxListed }, signal });
    retryAllButton.hidden = failures.length === 0;
    if (failures.length === 0) {
      return mutedParagraph("Nothing has failed.");
    }
    return [
      table("list", ["Object", "Cause", ""], failures.map(failureRow)),
      failures.length === maxListed && h("p", { class: "hint" }, `These are the newest ${maxListed}.`),
    ];
  }

  list.load();
  return { element: section("Failures", retryAllButton, list.element), load: list.load };
}
