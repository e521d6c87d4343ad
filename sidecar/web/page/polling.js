// Asking the API again at intervals, for what changes without the user's doing.

import { callOnImage } from "./api.js";

const reportPollMs = 1500;

/**
 * Runs a task repeatedly, never twice at once, until it returns false or the signal aborts.
 * The task is left out while the tab is hidden.
 * @param {number} pauseMs the pause before each run
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean | void>} task its failure is ignored, since the next run may succeed
 */
export function poll(pauseMs, signal, task) {
  setTimeout(async () => {
    if (signal.aborted) {
      return;
    }
    if (!document.hidden) {
      const goOn = await task().catch(() => true);
      if (goOn === false) {
        return;
      }
    }
    poll(pauseMs, signal, task);
  }, pauseMs);
}

/**
 * Tells whether the report of an image's tag, or of one of its markings, is waiting to be sent.
 * @param {Akin.Image} record
 */
function hasPendingReport(record) {
  const markings = record.cervigram?.markings ?? [];
  return [record, ...markings].some(({ report }) => report?.state === "pending");
}

/**
 * Fetches an image's record again whenever one of its reports is pending, so that the page shows the outcome.
 * @param {() => Akin.Image} currentRecord returns the record that the page shows
 * @param {(record: Akin.Image) => void} onChange
 * @param {AbortSignal} signal
 */
export function followReports(currentRecord, onChange, signal) {
  poll(reportPollMs, signal, async () => {
    const shown = currentRecord();
    if (!hasPendingReport(shown)) {
      return;
    }
    const fetched = await callOnImage(shown, "GET", { signal });
    if (currentRecord() !== shown) {
      // The user saved a change in the meantime, so this answer may be out of date.
      return;
    }
    if (JSON.stringify(fetched) !== JSON.stringify(shown)) {
      onChange(fetched);
    }
  });
}
