// The administrator's list of the site's models, with the buttons that train, approve and activate them.

import { call } from "../api.js";
import { h } from "../dom.js";
import { asSentence, countOf, localTime } from "../words.js";
import { actionButton, formDialog } from "./controls.js";
import { evaluationDetails } from "./evaluation.js";
import { labelGroups } from "./labels.js";
import { mutedParagraph, section, table } from "./layout.js";
import { loadingArea } from "./loading.js";
import { showToast, withCodeSpans } from "./notice.js";

/**
 * Returns the panel, and a function that loads its list again.
 * @param {() => Akin.Status} currentStatus
 * @param {() => Promise<void>} refreshStatus
 * @param {AbortSignal} screenSignal
 */
export function modelsPanel(currentStatus, refreshStatus, screenSignal) {
  /** The evaluation of this version is shown below the list. */
  let evaluatedVersion = 0;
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
    showToast("Training. It may take minutes; keep this page open.");
    const { version, check } = await callAndReload("POST /models");
    showToast(`Version ${version} was ${check.verdict}.`);
  }

  /**
   * @param {Akin.Model} model
   * @param {string} verb "Use" or "Roll back"
   */
  function openActivateDialog({ version, check }, verb) {
    formDialog({
      title: `Tag with version ${version}?`,
      content: [
        h("p", {}, "Stored images are tagged again in Akin. No report changes."),
        !check.passed && h("p", {}, `This version was ${check.verdict}.`),
      ],
      submitText: verb,
      onSubmit: () => callAndReload(`POST /models/${version}/use`),
    });
  }

  /** @param {Akin.Model} model */
  function openApproveDialog({ version, check }) {
    const consequence =
      "Its tags, and those of the versions that succeed it, " +
      "will enter patients' records in archives that take reports.";
    formDialog({
      title: `Approve version ${version} for reports?`,
      content: [check.summary && h("p", {}, check.summary), h("p", {}, consequence), labelGroups(screenSignal)],
      submitText: "Approve",
      onSubmit: () => callAndReload(`POST /models/${version}/approve`),
    });
  }

  /**
   * @param {Akin.Model} model
   * @param {number} activeVersion
   */
  function modelButtons(model, activeVersion) {
    const { version } = model;
    const verb = version < activeVersion ? "Roll back" : "Use";
    const showPlots = () => showEvaluation(version);
    const approve = () => openApproveDialog(model);
    const activate = () => openActivateDialog(model, verb);
    return [
      actionButton("Plots", showPlots, { class: "quiet", "aria-label": `Plots of version ${version}` }),
      !model.approved && actionButton("Approve", approve, { "aria-label": `Approve version ${version}` }),
      !model.active && actionButton(verb, activate, { "aria-label": `${verb}: version ${version}` }),
    ];
  }

  /**
   * @param {Akin.Model} model
   * @param {number} activeVersion
   */
  function modelRow(model, activeVersion) {
    const { check } = model;
    const name = [
      h("strong", {}, `Version ${model.version} `),
      model.active && h("span", { class: "badge good" }, "Active"),
      " ",
      model.approved && h("span", { class: "badge" }, "Approved"),
    ];
    return h(
      "tr",
      {},
      h("td", {}, name, mutedParagraph(localTime(model.trained_at))),
      h("td", {}, countOf(model.images, "image"), mutedParagraph(`${model.classes} classes`)),
      h("td", {}, `Error ${check.error.toFixed(1)} per 1,000`, mutedParagraph(asSentence(check.verdict))),
      h("td", {}, h("div", { class: "row end" }, modelButtons(model, activeVersion))),
    );
  }

  /** @param {AbortSignal} signal */
  async function loadList(signal) {
    const answer = await call("GET /models", { signal });
    /** @type {Akin.Model[]} */
    const models = answer.models ?? [];
    const taggingState = mutedParagraph(withCodeSpans(asSentence(currentStatus().tagging)));
    if (models.length === 0) {
      return taggingState;
    }

    // Versions count from 1, and the API lists the oldest first.
    const newestVersion = models.length;
    const activeVersion = models.find((model) => model.active)?.version ?? 0;
    showEvaluation(activeVersion || newestVersion);
    const rows = models.toReversed().map((model) => modelRow(model, activeVersion));
    return [taggingState, table("list models", ["Model", "Learnt from", "Check", ""], rows), evaluation.element];
  }

  list.load();
  return { element: section("Model", actionButton("Train now", train), list.element), load: list.load };
}
