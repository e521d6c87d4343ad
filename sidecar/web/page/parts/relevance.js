// What matters in a search for radiographs: a finding to rank by, and the cases that the user has marked.

import { call, hasStatus } from "../api.js";
import { h, setContent } from "../dom.js";
import { poll } from "../polling.js";
import { countOf, humanize } from "../words.js";
import { actionButton, field } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { picture, pictureSizes } from "./picture.js";

const learningPollMs = 2000;

/** The API takes no more cases of each sort. */
const maxMarks = 50;

/**
 * Returns the choice of a finding to rank by, with how well that does. It is hidden while no radiograph has a finding.
 * @param {() => unknown} onChange
 * @param {AbortSignal} screenSignal
 */
export function rankingChoice(onChange, screenSignal) {
  /** @type {Akin.Ranking[]} */
  let rankings = [];
  let isPolling = false;
  const choice = h("select", { name: "like" });
  const explanation = h("div", { class: "grow hint", "aria-live": "polite" });
  const element = h("div", { class: "row like", hidden: true }, field("Similar in", choice), explanation);
  choice.addEventListener("change", () => {
    draw();
    onChange();
  });

  const chosen = () => rankings.find(({ name }) => name === choice.value);

  function draw() {
    const selected = choice.value;
    const options = rankings.map(({ name, state }) => {
      const remark = { offered: "", learning: " (being learnt)", not_offered: " (not offered)" }[state];
      const disabled = state === "not_offered" && name !== selected;
      return h("option", { value: name, selected: name === selected, disabled }, humanize(name) + remark);
    });
    setContent(choice, h("option", { value: "" }, "Overall look"), options);
    const ranking = chosen();
    setContent(explanation, ranking ? explain(ranking) : whyNotOffered(rankings));
    element.hidden = rankings.length === 0;
  }

  /** Fetches the rankings, and tells whether any is still being learnt. */
  async function load() {
    const wasWaiting = chosen()?.state === "learning";
    ({ rankings } = await call("GET /rankings", { signal: screenSignal }));
    draw();
    if (wasWaiting && chosen()?.state !== "learning") {
      onChange();
    }
    isPolling = rankings.some(({ state }) => state === "learning");
    return isPolling;
  }

  /** Fetches the rankings until none is being learnt. */
  async function follow() {
    if (isPolling) {
      return;
    }
    const goOn = await load().catch(() => false);
    if (goOn) {
      poll(learningPollMs, screenSignal, load);
    }
  }

  /**
   * Tells whether a search failed because its ranking is being learnt. If so, onChange is called once it has been.
   * @param {unknown} error
   */
  function waitsForLearning(error) {
    const ranking = chosen();
    if (!ranking || !hasStatus(error, 409) || !error.message.includes("being learnt")) {
      return false;
    }
    ranking.state = "learning";
    draw();
    follow();
    return true;
  }

  follow();
  return { element, query: () => ({ like: choice.value }), waitsForLearning };
}

/** @param {Akin.Ranking} ranking */
function explain({ name, state, reason, kappa = 0, plain_kappa: plainKappa = 0, patients = 0 }) {
  if (state === "learning") {
    return "Akin is learning this from the cases that have the finding.";
  }
  if (state === "not_offered") {
    return `This is not offered: ${reason}.`;
  }
  return [
    `For ${countOf(patients, "held-out patient")}, the first ten results agreed in ${humanize(name).toLowerCase()} `,
    "with a kappa of ",
    h("strong", {}, kappa.toFixed(2)),
    `, against ${plainKappa.toFixed(2)} by overall look. It is no diagnosis of this image.`,
  ];
}

/** @param {Akin.Ranking[]} rankings */
function whyNotOffered(rankings) {
  const refused = rankings.filter(({ state }) => state === "not_offered");
  const reasons = refused.map(({ name, reason }) => mutedParagraph(`${humanize(name)}: ${reason}.`));
  return refused.length > 0 && h("details", {}, h("summary", {}, "Why are some findings not offered?"), reasons);
}

/**
 * Returns the buttons that mark a result as wanted or unwanted, and a strip of the cases that have been marked.
 * @param {() => unknown} onChange
 */
export function feedbackMarks(onChange) {
  /** @typedef {{title: string, cases: Akin.Case[]}} Marks */
  /** @type {Marks} */
  const more = { title: "More like", cases: [] };
  /** @type {Marks} */
  const less = { title: "Not like", cases: [] };
  const element = h("div", { class: "row marks", hidden: true });

  function changed() {
    const clearButton = actionButton("Clear the marks", clear, { class: "quiet" });
    setContent(element, [more, less].map(strip), clearButton);
    element.hidden = more.cases.length + less.cases.length === 0;
    onChange();
  }

  function clear() {
    more.cases = [];
    less.cases = [];
    changed();
  }

  /** @param {Akin.Case} image */
  function unmark(image) {
    for (const marks of [more, less]) {
      marks.cases = marks.cases.filter((other) => other.sop_instance_uid !== image.sop_instance_uid);
    }
  }

  /** @param {Marks} marks */
  function strip({ title, cases }) {
    const buttons = cases.map((image, index) => {
      const label = `Take back the mark: ${title.toLowerCase()} case ${index + 1}`;
      const onclick = () => {
        unmark(image);
        changed();
      };
      const thumbnail = h("span", { class: "stage" }, picture(image, pictureSizes.row));
      return h("button", { type: "button", class: "mark", title: label, "aria-label": label, onclick }, thumbnail);
    });
    return cases.length > 0 && h("div", { class: "row" }, h("span", { class: "muted" }, title), buttons);
  }

  /** @param {Akin.Case} image */
  function buttonsOf(image) {
    /** @param {Marks} marks */
    function mark(marks) {
      unmark(image);
      marks.cases = [...marks.cases, image].slice(-maxMarks);
      changed();
    }
    return [actionButton("More like this", () => mark(more)), actionButton("Not like this", () => mark(less))];
  }

  /** @param {Marks} marks */
  const uidsOf = (marks) => marks.cases.map((image) => image.sop_instance_uid).join(",");
  return { element, buttonsOf, query: () => ({ more: uidsOf(more), less: uidsOf(less) }) };
}
