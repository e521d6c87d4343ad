// Teaching: one group of like images after another, to be named with a few keys. The review queues use it too.

import { call, request } from "../api.js";
import { h, setContent } from "../dom.js";
import { filterQuery } from "../parts/filters.js";
import { gainsPanel } from "../parts/gains.js";
import { labelGroups } from "../parts/labels.js";
import { loadingArea } from "../parts/loading.js";
import { emptyState, errorNotice, reportingFailure } from "../parts/notice.js";
import { questionView } from "../parts/question.js";
import { poll } from "../polling.js";

/** Each of these has a tab. The id of a review queue is the API's name for it. */
const tabs = [
  { id: "", title: "Questions", address: "#/teach" },
  { id: "unsure", title: "Unsure", address: "#/teach?queue=unsure" },
  { id: "header_disagrees", title: "Header disagrees", address: "#/teach?queue=header_disagrees" },
  { id: "labels", title: "Labels", address: "#/labels" },
];

/** The gains change without an answer too, when a new model has been trained. */
const gainsPollMs = 10_000;

const noContent = 204;

/** @param {string} currentID */
function heading(currentID) {
  const links = tabs.map(({ id, title, address }) =>
    h("a", { href: address, "aria-current": id === currentID && "page" }, title),
  );
  const nav = h("nav", { class: "segments", "aria-label": "What to teach" }, links);
  return h("div", { class: "row head" }, h("h1", {}, "Teach"), nav);
}

/** @param {Akin.Route} route */
export function labelsScreen(route) {
  route.memory.unfoldedLabels ??= new Set();
  return h("div", { class: "page" }, heading("labels"), labelGroups(route.signal, route.memory.unfoldedLabels));
}

/** @param {Akin.Route} route its id may name the first question, and its query a queue and the worklist's filters */
export async function teachScreen(route) {
  const { id, query, signal } = route;
  const { queue = "", ...filters } = Object.fromEntries(query);
  const questionArea = h("div");
  const gains = loadingArea(signal, async (loadSignal) => {
    const progress = await call("GET /teach", { signal: loadSignal });
    return gainsPanel(progress, undo);
  });
  /** @type {number[]} the questions that were answered or skipped on this screen, for Ctrl+Z */
  let closed = [];
  /** Aborting this keeps the question that is on its way from being shown. */
  let latestShowing = new AbortController();

  /** @returns {Promise<Akin.Question | undefined>} */
  async function fetchNext() {
    // Only radiographs are asked about, so the worklist's choice of a kind does not apply.
    const nextQuery = { ...filterQuery(filters), kind: undefined, queue };
    const response = await request("GET /teach/next", { query: nextQuery, signal });
    return response.status === noContent ? undefined : response.json();
  }

  /** @param {Akin.Question | undefined} question */
  async function viewOf(question) {
    if (!question) {
      const text = queue ? "No image waits in this queue." : "Come back when more images have arrived.";
      return emptyState("Nothing is worth asking", h("p", {}, text));
    }
    return questionView(question, {
      answer: (code, except) => close(question.id, `POST /teach/${question.id}`, { code, except }),
      skip: () => close(question.id, `POST /teach/${question.id}/skip`),
    });
  }

  /**
   * Shows a question, unless a later one is shown first. A slow one must not take the place of the images that the
   * user is about to answer for.
   * @param {Promise<Element>} loading its view
   */
  async function show(loading) {
    latestShowing.abort();
    latestShowing = new AbortController();
    const { signal: superseded } = latestShowing;
    // The last question goes at once, so that it takes no further keys.
    setContent(questionArea, h("p", { class: "loading" }, "Loading…"));
    const view = await loading;
    if (superseded.aborted) {
      return;
    }
    setContent(questionArea, view);
    const firstBox = view.querySelector("input");
    firstBox?.setAttribute("autofocus", "");
    firstBox?.focus({ preventScroll: true });
  }

  async function showNext() {
    route.dropID();
    const loading = fetchNext().then(viewOf);
    await show(loading.catch((error) => errorNotice(error, showNext)));
  }

  /**
   * Answers or skips a question. It does not wait for the next one, so the picker closes before that takes the focus.
   * @param {number} questionID
   * @param {string} route
   * @param {object} [body]
   */
  async function close(questionID, route, body) {
    await call(route, { body });
    closed.push(questionID);
    if (!signal.aborted) {
      showNext().then(gains.load);
    }
  }

  /** @param {number} questionID */
  async function undo(questionID) {
    closed = closed.filter((other) => other !== questionID);
    const reopened = await call(`DELETE /teach/${questionID}`);
    await show(viewOf(reopened));
    await gains.load();
  }

  /** @param {KeyboardEvent} event */
  function undoOnControlZ(event) {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.repeat;
    const last = closed.at(-1);
    if (isUndo && last && !document.querySelector("dialog[open]")) {
      reportingFailure(() => undo(last));
    }
  }

  addEventListener("keydown", undoOnControlZ, { signal });
  gains.load();
  const first = id ? await call(`GET /teach/${encodeURIComponent(id)}`, { signal }) : await fetchNext();
  await show(viewOf(first));
  poll(gainsPollMs, signal, gains.load);
  return h("div", { class: "page" }, heading(queue), h("div", { class: "teach" }, questionArea, gains.element));
}
