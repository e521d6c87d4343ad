// The administrator's list of the site's models, with the buttons that train, approve and activate them.

import { call, hasStatus } from "../api.js";
import { h, setContent } from "../dom.js";
import { poll } from "../polling.js";
import { asSentence, countOf, localTime } from "../words.js";
import { actionButton, formDialog } from "./controls.js";
import { evaluationDetails } from "./evaluation.js";
import { labelGroups } from "./labels.js";
import { mutedParagraph, section, table } from "./layout.js";
import { loadingArea } from "./loading.js";
import { errorNotice, errorText, showToast, warningNotice, withCodeSpans } from "./notice.js";

const modelsPollMs = 2000;

const statusConflict = 409;

const taintedRemark = "Learnt from a patient who has been forgotten.";

/** The badge of each state of a model. One that is merely available has none. */
const stateBadges = {
  active: { text: "Active", tone: "good" },
  available: undefined,
  overridden: { text: "Overridden", tone: "warn" },
  missing: { text: "File missing", tone: "bad" },
  unusable: { text: "Unusable", tone: "bad" },
  removed: { text: "Removed", tone: "" },
};

/**
 * Says what becomes of reports if a model tags from now on.
 * @param {Akin.Model} model
 * @param {Akin.Model | undefined} present the model that is chosen to tag
 */
function effectOnReports({ version, approved }, present) {
  if (approved) {
    return h("p", {}, `Version ${version} is approved, so its tags of new images are reported.`);
  }
  const effect = present?.approved ? "Reports of tags stop" : "No tag is reported";
  return warningNotice(`${effect} until you approve version ${version}.`);
}

/**
 * Tells of a training that is under way, or that has failed.
 * @param {Akin.Models["training"]} training
 */
function trainingNotice(training) {
  if (training?.running) {
    const text = `Training a model, since ${localTime(training.started_at)}. It goes on if you leave this page.`;
    return h("div", { class: "notice" }, h("progress", { "aria-label": "Training" }), h("p", {}, text));
  }
  return (
    training?.failure && errorNotice(`The training of ${localTime(training.started_at)} failed: ${training.failure}`)
  );
}

/**
 * Returns the panel, and a function that loads its list again.
 * @param {() => Akin.Status} currentStatus
 * @param {() => Promise<void>} refreshStatus
 * @param {AbortSignal} screenSignal
 */
export function modelsPanel(currentStatus, refreshStatus, screenSignal) {
  /** The evaluation of this version is shown below the list. */
  let evaluatedVersion = 0;
  /** The answer that the list shows, as JSON. */
  let shownAnswer = "";
  const trainingArea = h("div", { role: "status" });
  const evaluation = loadingArea(screenSignal, loadEvaluation);
  const list = loadingArea(screenSignal, loadList);

  /** @param {AbortSignal} signal */
  async function loadEvaluation(signal) {
    const heading = h("h3", {}, `Evaluation of version ${evaluatedVersion}`);
    const answer = await call(`GET /models/${evaluatedVersion}/evaluation`, { signal });
    return [heading, evaluationDetails(answer)];
  }

  /** @param {number} version */
  function showEvaluation(version) {
    evaluatedVersion = version;
    return evaluation.load();
  }

  /**
   * Calls an operation that makes or changes a model, and shows the new state.
   * @param {string} route
   * @returns {Promise<Akin.Model>}
   */
  async function callAndReload(route) {
    const model = await call(route);
    await refreshStatus();
    await list.load();
    return model;
  }

  async function train() {
    setContent(trainingArea, trainingNotice({ running: true, started_at: new Date().toISOString() }));
    try {
      const { version, check } = await call("POST /models");
      showToast(`Version ${version} was ${check.verdict}.`);
    } catch (error) {
      if (!hasStatus(error, statusConflict)) {
        throw error;
      }
      // A refusal, as for too few labels, is true only for the moment, so it must not stay on the page.
      showToast(errorText(error));
    } finally {
      await list.load();
    }
  }

  /**
   * @param {Akin.Model} model
   * @param {Akin.Model | undefined} present
   * @param {string} verb "Use" or "Roll back"
   */
  function openActivateDialog(model, present, verb) {
    const { version, check } = model;
    formDialog({
      title: `Tag with version ${version}?`,
      content: [
        h("p", {}, "Stored images are tagged again in Akin. The reports that are already written stay as they are."),
        effectOnReports(model, present),
        !check.passed && h("p", {}, `This version was ${check.verdict}.`),
      ],
      submitText: verb,
      onSubmit: () => callAndReload(`POST /models/${version}/use`),
    });
  }

  /** @param {Akin.Model} model */
  function openApproveDialog({ version, check, tainted }) {
    const consequence =
      "Its tags, and those of the versions that succeed it, " +
      "will enter patients' records in archives that take reports.";
    formDialog({
      title: `Approve version ${version} for reports?`,
      content: [
        tainted && warningNotice(taintedRemark),
        check.summary && h("p", {}, check.summary),
        h("p", {}, consequence),
        labelGroups(screenSignal),
      ],
      submitText: "Approve",
      onSubmit: () => callAndReload(`POST /models/${version}/approve`),
    });
  }

  /**
   * Returns only the buttons whose action can succeed and has an effect.
   * @param {Akin.Model} model
   * @param {Akin.Models} all
   */
  function modelButtons(model, { models, pinned }) {
    const { version, state } = model;
    const present = models.find(({ active }) => active);
    const verb = present && version < present.version ? "Roll back" : "Use";
    const canUse = state === "available" && !model.tainted && !pinned;
    const canApprove = !model.approved && (state === "active" || canUse);
    const showPlots = () => showEvaluation(version);
    const approve = () => openApproveDialog(model);
    const activate = () => openActivateDialog(model, present, verb);
    return [
      actionButton("Plots", showPlots, { class: "quiet", "aria-label": `Plots of version ${version}` }),
      canApprove && actionButton("Approve", approve, { "aria-label": `Approve version ${version}` }),
      canUse && actionButton(verb, activate, { "aria-label": `${verb}: version ${version}` }),
    ];
  }

  /**
   * @param {Akin.Model} model
   * @param {Akin.Models} all
   */
  function modelRow(model, all) {
    const { check, state, reason } = model;
    const badge = stateBadges[state];
    const name = [
      h("strong", {}, `Version ${model.version} `),
      badge && h("span", { class: `badge ${badge.tone}` }, badge.text),
      " ",
      model.approved && state !== "removed" && h("span", { class: "badge" }, "Approved"),
    ];
    const remarks = [
      mutedParagraph(asSentence(check.verdict)),
      reason && h("p", {}, withCodeSpans(asSentence(reason))),
      model.tainted && h("p", {}, taintedRemark),
    ];
    return h(
      "tr",
      {},
      h("td", {}, name, mutedParagraph(localTime(model.trained_at))),
      h("td", {}, countOf(model.images, "image"), mutedParagraph(`${model.classes} classes`)),
      h("td", {}, `Error ${check.error.toFixed(1)} per 1,000`, remarks),
      h("td", {}, h("div", { class: "row end" }, modelButtons(model, all))),
    );
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    /** @type {Akin.Models} */
    const answer = await call("GET /models", { signal });
    const { models } = answer;
    shownAnswer = JSON.stringify(answer);
    setContent(trainingArea, trainingNotice(answer.training));
    const taggingState = mutedParagraph(withCodeSpans(asSentence(currentStatus().tagging)));
    if (models.length === 0) {
      return taggingState;
    }

    // Versions count from 1, and the API lists the oldest first.
    const newestVersion = models.length;
    showEvaluation(models.find((model) => model.active)?.version ?? newestVersion);
    const rows = models.toReversed().map((model) => modelRow(model, answer));
    return [taggingState, table("list models", ["Model", "Learnt from", "Check", ""], rows), evaluation.element];
  }

  list.load();
  poll(modelsPollMs, screenSignal, async () => {
    const answer = await call("GET /models", { signal: screenSignal });
    if (JSON.stringify(answer) !== shownAnswer) {
      await list.load();
    }
  });
  const element = section("Model", actionButton("Train now", train), trainingArea, list.element);
  return { element, load: list.load };
}
