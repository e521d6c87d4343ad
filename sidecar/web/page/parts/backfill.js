// An archive's backfill: its range, rate and progress, and the buttons that start, pause, resume and stop it.

import { call } from "../api.js";
import { h } from "../dom.js";
import { countOf, joinWithDots } from "../words.js";
import { actionButton, checkbox, field, formDialog } from "./controls.js";
import { dateFields } from "./filters.js";
import { mutedParagraph } from "./layout.js";

/** @typedef {"none" | "under way" | "paused" | "stopped" | "done"} State */

/**
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh fetches the status again, and redraws the cards
 */
export function backfillPanel(archive, refresh) {
  const backfill = archive.backfill ?? archive.stopped_backfill;
  const state = stateOf(archive);
  const title = h("span", { class: "grow" }, backfill ? `Backfill ${state}` : "No backfill");
  return h(
    "div",
    { class: "backfill" },
    h("div", { class: "row" }, title, backfillButtons(archive, state, refresh)),
    backfill && [
      mutedParagraph(describePlan(backfill)),
      progressBar(backfill, state),
      mutedParagraph(describeCounts(backfill)),
      state === "under way" && mutedParagraph(describeTimeLeft(backfill)),
    ],
  );
}

/**
 * @param {Akin.Archive} archive
 * @returns {State}
 */
function stateOf({ backfill, stopped_backfill: stopped }) {
  if (stopped) {
    return stopped.done ? "done" : "stopped";
  }
  if (!backfill) {
    return "none";
  }
  if (backfill.done) {
    return "done";
  }
  return backfill.paused ? "paused" : "under way";
}

/**
 * @param {Akin.Archive} archive
 * @param {State} state
 * @param {() => Promise<void>} refresh
 */
function backfillButtons(archive, state, refresh) {
  const path = `/archives/${archive.name}/backfill`;

  /**
   * @param {string} verb
   * @param {string} route
   */
  function button(verb, route) {
    const callAndRefresh = () => call(route).then(refresh);
    return actionButton(verb, callAndRefresh, { "aria-label": `${verb} the backfill of ${archive.name}` });
  }

  const pause = button("Pause", `POST ${path}/pause`);
  const resume = button("Resume", `POST ${path}/resume`);
  const stop = button("Stop", `DELETE ${path}`);
  const openDialog = () => openBackfillDialog(archive, refresh);
  const start = actionButton("Backfill", openDialog, { "aria-label": `Backfill ${archive.name}` });
  const byState = {
    none: [start],
    "under way": [pause, stop],
    paused: [resume, stop],
    stopped: [resume, start],
    done: [start],
  };
  return byState[state];
}

/**
 * Turns the DICOM date 20240131 into 2024-01-31. An empty one stays empty.
 * @param {string} date
 */
function withDashes(date = "") {
  return date.replace(/^(\d{4})(\d{2})(\d{2})$/, "$1-$2-$3");
}

/** @param {Akin.Backfill} backfill */
function describePlan({ from, to, rate, write_reports: writesReports }) {
  const limits = [from && `from ${withDashes(from)}`, to && `up to ${withDashes(to)}`].filter(Boolean);
  const dates = limits.length > 0 ? `Studies ${limits.join(" ")}` : "All studies";
  const pace = rate ? `at most ${countOf(rate, "image")} a second` : "at the archive's pace";
  return joinWithDots(dates, pace, writesReports && "with reports");
}

/**
 * Without a total the bar has no value, and so shows only that work goes on.
 * @param {Akin.Backfill} backfill
 * @param {State} state
 */
function progressBar({ checked, total, done }, state) {
  if (total && !done) {
    return h("progress", { "aria-label": "Progress of the backfill", value: checked, max: total });
  }
  return state === "under way" && h("progress", { "aria-label": "Backfill under way" });
}

/** @param {Akin.Backfill} backfill */
function describeCounts({ checked, fetched, total, done }) {
  let instances = countOf(checked, "instance");
  if (total && !done) {
    instances = `${checked.toLocaleString("en")} of about ${countOf(total, "instance")}`;
  }
  return joinWithDots(`${instances} checked`, `${fetched.toLocaleString("en")} new`);
}

/** @param {Akin.Backfill} backfill */
function describeTimeLeft({ total, speed, seconds_left: secondsLeft }) {
  const pace = speed ? `${speed.toLocaleString("en", { maximumSignificantDigits: 2 })} a second` : "";
  if (!total) {
    return joinWithDots(pace, "Time left unknown, as the archive has given no total");
  }
  return joinWithDots(pace, secondsLeft ? `About ${roughDuration(secondsLeft)} left` : "Time left not known yet");
}

/**
 * Writes a time in the largest unit of which it has at least two.
 * @param {number} seconds
 */
function roughDuration(seconds) {
  const units = [
    { name: "day", length: 24 * 60 * 60 },
    { name: "hour", length: 60 * 60 },
    { name: "minute", length: 60 },
  ];
  const unit = units.find(({ length }) => seconds >= 2 * length) ?? { name: "second", length: 1 };
  return countOf(Math.round(seconds / unit.length), unit.name);
}

/**
 * The dialog starts with the dates and the rate of a backfill that was stopped. It never starts with reports turned on.
 * @param {Akin.Archive} archive
 * @param {() => Promise<void>} refresh
 */
function openBackfillDialog(archive, refresh) {
  const stopped = archive.stopped_backfill;
  const dates = new URLSearchParams({ from: withDashes(stopped?.from), to: withDashes(stopped?.to) });
  const rateInput = h("input", {
    name: "rate",
    type: "number",
    min: 0,
    step: "any",
    placeholder: "automatic",
    value: stopped?.rate,
  });
  formDialog({
    title: `Backfill ${archive.name}`,
    content: [
      mutedParagraph("Akin indexes the images that the archive already holds. It goes on after a restart."),
      h("div", { class: "filters" }, dateFields(dates), field("Images a second, at most", rateInput)),
      archive.write_reports && checkbox("Also write their reports into the archive", "reports"),
    ],
    submitText: "Start",
    async onSubmit({ from, to, rate, reports }) {
      const body = { from, to, rate: Number(rate), write_reports: Boolean(reports) };
      await call(`PUT /archives/${archive.name}/backfill`, { body });
      await refresh();
    },
  });
}
