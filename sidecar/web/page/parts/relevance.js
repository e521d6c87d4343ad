// What matters in a search for radiographs: a finding to rank by, and the cases that the user has marked.

import { call, hasStatus } from "../api.js";
import { h, setContent } from "../dom.js";
import { poll } from "../polling.js";
import { countOf, humanize } from "../words.js";
import { actionButton, field } from "./controls.js";
import { mutedParagraph } from "./layout.js";
import { pictureSizes, pictureURLByUID } from "./picture.js";

const learningPollMs = 2000;

/** The API takes no more cases of each sort. */
const maxMarks = 50;

/**
 * Returns the choice of a finding to rank by, with how well that does. It is hidden while no radiograph has a finding.
 * @param {() => unknown} onChange
 * @param {Akin.Route} route keeps the choice in the address
 */
export function rankingChoice(onChange, route) {
  /** @type {Akin.Ranking[]} */
  let rankings = [];
  let isPolling = false;
  const choice = h("select", { name: "like" }, h("option", { value: route.get("like") }));
  const explanation = h("div", { class: "grow hint", "aria-live": "polite" });
  const element = h("div", { class: "row like", hidden: true }, field("Similar in", choice), explanation);
  choice.addEventListener("change", () => {
    route.set({ like: choice.value });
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
    if (choice.value !== selected) {
      // The address named a finding that no radiograph has any more.
      choice.dispatchEvent(new Event("change"));
    }
    const ranking = chosen();
    setContent(explanation, ranking ? explain(ranking) : whyNotOffered(rankings));
    element.hidden = rankings.length === 0;
  }

  /** Fetches the rankings, and tells whether any is still being learnt. */
  async function load() {
    const wasWaiting = chosen()?.state === "learning";
    ({ rankings } = await call("GET /rankings", { signal: route.signal }));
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
      poll(learningPollMs, route.signal, load);
    }
  }

  /**
   * Tells whether a search failed because its ranking is being learnt. If so, onChange is called once it has been.
   * @param {unknown} error
   */
  function waitsForLearning(error) {
    if (!hasStatus(error, 409) || !error.message.includes("being learnt")) {
      return false;
    }
    const ranking = chosen();
    if (ranking) {
      ranking.state = "learning";
    } else {
      // A search that the address asked for may be answered before the rankings are known.
      rankings.push({ name: choice.value, state: "learning" });
    }
    draw();
    follow();
    return true;
  }

  element.ariaBusy = "true";
  follow().then(() => {
    element.ariaBusy = "false";
  });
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
 * @param {Akin.Route} route keeps the marks in the address
 */
export function feedbackMarks(onChange, route) {
  /** @typedef {{title: string, uids: string[]}} Marks */
  /** @type {Marks} */
  const more = { title: "More like", uids: route.get("more").split(",").filter(Boolean) };
  /** @type {Marks} */
  const less = { title: "Not like", uids: route.get("less").split(",").filter(Boolean) };
  const element = h("div", { class: "row marks" });

  function query() {
    return { more: more.uids.join(), less: less.uids.join() };
  }

  function draw() {
    const clearButton = actionButton("Clear the marks", clear, { class: "quiet" });
    setContent(element, [more, less].map(strip), clearButton);
    element.hidden = more.uids.length + less.uids.length === 0;
  }

  function changed() {
    route.set(query());
    draw();
    onChange();
  }

  function clear() {
    more.uids = [];
    less.uids = [];
    changed();
  }

  /** @param {string} uid */
  function unmark(uid) {
    for (const marks of [more, less]) {
      marks.uids = marks.uids.filter((other) => other !== uid);
    }
  }

  /** @param {Marks} marks */
  function strip({ title, uids }) {
    const buttons = uids.map((uid, index) => {
      const label = `Take back the mark: ${title.toLowerCase()} case ${index + 1}`;
      const onclick = () => {
        unmark(uid);
        changed();
      };
      const picture = h("img", { src: pictureURLByUID(uid, pictureSizes.row), alt: "" });
      const thumbnail = h("span", { class: "stage" }, picture);
      return h("button", { type: "button", class: "mark", title: label, "aria-label": label, onclick }, thumbnail);
    });
    return uids.length > 0 && h("div", { class: "row" }, h("span", { class: "muted" }, title), buttons);
  }

  /** @param {Akin.Case} image */
  function buttonsOf({ sop_instance_uid: uid }) {
    /** @param {Marks} marks */
    function mark(marks) {
      unmark(uid);
      marks.uids = [...marks.uids, uid].slice(-maxMarks);
      changed();
    }
    return [actionButton("More like this", () => mark(more)), actionButton("Not like this", () => mark(less))];
  }

  draw();
  return { element, buttonsOf, query };
}
