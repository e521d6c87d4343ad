// The administrator's lists of what could not be indexed, reported or delivered, and of what was skipped.

import { call } from "../api.js";
import { h } from "../dom.js";
import { asSentence, countOf, joinWithDots, localTime, personName } from "../words.js";
import { actionButton } from "./controls.js";
import { mutedParagraph, section, table } from "./layout.js";
import { loadingArea } from "./loading.js";
import { showToast, withCodeSpans } from "./notice.js";

/** @typedef {import("../api.js").Query} Query */
/** @typedef {import("../dom.js").Child} Child */
/** @typedef {(failure: Akin.Failure) => Child} Buttons */

const maxListed = 100;

/**
 * Returns the panel, and a function that loads its list again.
 * @param {AbortSignal} screenSignal
 */
export function failuresPanel(screenSignal) {
  const list = loadingArea(screenSignal, loadList);
  const skipped = disclosure("Skipped objects, by reason", screenSignal, (signal) => loadSkipReasons(buttons, signal));
  const retryAllButton = actionButton("Retry all", () => retry({}), { hidden: true });

  /** @param {Query} query selects the failures; an empty one selects them all */
  async function retry(query) {
    const { count } = await call("POST /failures/retry", { query });
    showToast(`Tried ${countOf(count, "failure")} again. What failed once more stays on the list.`);
    await Promise.all([list.load(), skipped.loadIfOpen()]);
  }

  /** @param {Query} query */
  async function dismiss(query) {
    await call("POST /failures/dismiss", { query });
    showToast("It is now among the skipped objects.");
    await Promise.all([list.load(), skipped.loadIfOpen()]);
  }

  /** @type {Buttons} */
  function buttons({ archive, subject, destination, can_retry, can_dismiss }) {
    const retryOne = () => retry({ archive, subject, destination });
    const dismissOne = () => dismiss({ archive, subject });
    return [
      can_retry && actionButton("Retry", retryOne, { "aria-label": `Retry ${subject}` }),
      can_dismiss && actionButton("Dismiss", dismissOne, { "aria-label": `Dismiss ${subject}` }),
    ];
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    const failures = await fetchFailures({}, signal);
    retryAllButton.hidden = failures.length === 0;
    return failures.length === 0 ? mutedParagraph("Nothing has failed.") : failuresTable(failures, buttons);
  }

  list.load();
  return { element: section("Failures", retryAllButton, list.element, skipped.element), load: list.load };
}

/**
 * Returns a closed section that loads its content each time it is opened.
 * @param {string} title
 * @param {AbortSignal} screenSignal
 * @param {(signal: AbortSignal) => Promise<Child>} loadContent
 */
function disclosure(title, screenSignal, loadContent) {
  const area = loadingArea(screenSignal, loadContent);
  const element = h("details", { ontoggle: loadIfOpen }, h("summary", {}, title));

  async function loadIfOpen() {
    if (element.open) {
      element.append(area.element);
      await area.load();
    }
  }

  return { element, loadIfOpen };
}

/**
 * Returns a section for each reason, which opens to its objects.
 * @param {Buttons} buttons
 * @param {AbortSignal} signal
 */
async function loadSkipReasons(buttons, signal) {
  /** @type {{reasons: {reason: string, count: number}[]}} */
  const { reasons } = await call("GET /failures/skip-reasons", { signal });
  if (reasons.length === 0) {
    return mutedParagraph("Nothing has been skipped.");
  }
  const sections = reasons.map(({ reason, count }) => {
    const title = joinWithDots(countOf(count, "object"), reason);
    /** @param {AbortSignal} listSignal */
    const loadObjects = async (listSignal) => failuresTable(await fetchFailures({ reason }, listSignal), buttons);
    return disclosure(title, signal, loadObjects).element;
  });
  return h("div", { class: "stack skip-reasons" }, sections);
}

/**
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<Akin.Failure[]>}
 */
async function fetchFailures(query, signal) {
  const { failures } = await call("GET /failures", { query: { ...query, limit: maxListed }, signal });
  return failures;
}

/**
 * @param {Akin.Failure[]} failures
 * @param {Buttons} buttons
 */
function failuresTable(failures, buttons) {
  const rows = failures.map((failure) =>
    h(
      "tr",
      {},
      h("td", {}, describeObject(failure)),
      h("td", {}, withCodeSpans(asSentence(failure.cause))),
      h("td", {}, h("div", { class: "row end" }, buttons(failure))),
    ),
  );
  return [
    table("list failures", ["Object", "Cause", ""], rows),
    failures.length === maxListed && h("p", { class: "hint" }, `These are the newest ${maxListed}.`),
  ];
}

/**
 * Returns the lines by which an administrator finds an object in its archive.
 * @param {Akin.Failure} failure
 */
function describeObject(failure) {
  const { archive, subject, at, object = {} } = failure;
  const patient = joinWithDots(personName(object.patient?.name ?? ""), object.patient?.id);
  const accession = object.accession && `accession ${object.accession}`;
  const study = joinWithDots(object.study_date, accession, object.modality, object.station, object.series_description);
  return [
    patient && h("p", {}, h("bdi", {}, patient)),
    study && h("p", {}, study),
    h("code", {}, subject),
    object.study_instance_uid && mutedParagraph("Study ", h("code", {}, object.study_instance_uid)),
    mutedParagraph(joinWithDots(archive, describeStage(failure), localTime(at))),
  ];
}

/**
 * Says what did not happen at a failure's stage.
 * @param {Akin.Failure} failure
 */
function describeStage({ stage, destination }) {
  /** @type {Record<string, string>} */
  const outcomes = {
    index: "not indexed",
    report: "report not in the archive",
    push: "pushed, and not in the archive",
    deliver: `not sent to ${destination}`,
  };
  return outcomes[stage];
}
