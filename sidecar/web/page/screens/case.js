// The screen of one stored image, at #/case/SOP_INSTANCE_UID?archive=NAME. Viewers link to it.

import { call, callOnImage, hasStatus } from "../api.js";
import { h, setContent } from "../dom.js";
import { changesSettled } from "../edit.js";
import { cervigramView } from "../parts/cervigram.js";
import { collectButton } from "../parts/collections.js";
import { actionButton } from "../parts/controls.js";
import { duplicateNotice } from "../parts/duplicates.js";
import { storedFrameChooser } from "../parts/frames.js";
import { openHistory } from "../parts/history.js";
import { detailsLine } from "../parts/layout.js";
import { emptyState, errorText } from "../parts/notice.js";
import { pictureSizes, pictureURL } from "../parts/picture.js";
import { queueLine } from "../parts/queues.js";
import { radiographView } from "../parts/radiograph.js";
import { reportTextSection } from "../parts/report-text.js";
import { poll } from "../polling.js";
import { framed, site } from "../site.js";
import { viewerLink } from "../viewer.js";
import { joinWithDots, patientID, patientName, sexAndAge } from "../words.js";

// A viewer can show an image before Akin has indexed it, so the screen goes on asking for two minutes.
const retryPauseMs = 3000;
const maxRetries = 40;

/** @param {Akin.Route} route */
export async function caseScreen(route) {
  const { id, signal } = route;
  if (!id) {
    return emptyState("No image in view", h("p", {}, "Choose a radiograph or a cervigram in the viewer."));
  }
  const image = { sop_instance_uid: id, archive: route.get("archive") };
  const page = h("div", { class: "page" });

  async function load() {
    await changesSettled(id);
    const record = await callOnImage(image, "GET", { signal });
    const aboveView = [duplicateNotice(record), reportTextSection(record), storedFrameChooser(record)];
    const queue = queueLine(record, route);
    // The queue's line is loaded before anything is shown, so that it does not push the image away.
    const [view] = await Promise.all([caseView(record, route, queue?.load), queue?.load()]);
    setContent(page, queue?.element, caseHeading(record), aboveView, view);
  }

  // The case does not wait for the status, and is of use without it.
  refreshStatus(signal).catch(() => undefined);
  try {
    await load();
  } catch (error) {
    if (!hasStatus(error, 404)) {
      throw error;
    }
    setContent(page, notFound(error));
    retryUntilLoaded(load, signal);
  }
  return page;
}

/**
 * Fetches the status, which tells whether saving writes a report. A viewer's panel may outlast a change of that.
 * @param {AbortSignal} signal
 */
async function refreshStatus(signal) {
  site.status = await call("GET /status", { signal });
}

/**
 * @param {() => Promise<void>} load
 * @param {AbortSignal} signal
 */
function retryUntilLoaded(load, signal) {
  let retries = 0;
  poll(retryPauseMs, signal, async () => {
    retries++;
    if (retries <= maxRetries) {
      // If this throws, the polling goes on.
      await load();
    }
    return false;
  });
}

/** @param {Error} error the API's 404 */
function notFound(error) {
  // If Akin knows why it lacks the image, the API's message gives the reason after a colon.
  const hasReason = error.message.includes(": ");
  return emptyState(
    "Akin does not have this image",
    hasReason && h("p", {}, errorText(error)),
    h("p", {}, "If it arrives within two minutes, it appears here by itself."),
  );
}

/** @param {Akin.Image} record */
function caseHeading(record) {
  const birthDate = record.patient.birth_date;
  const born = birthDate && `born ${birthDate}`;
  const ofPatient = [patientID(record), born, sexAndAge(record)];
  const ofStudy = [record.study_date, record.accession, record.modality, record.station, record.archive];
  const details = detailsLine(...ofPatient, ...ofStudy);
  return h(
    "div",
    { class: "row head" },
    h("h1", {}, h("bdi", {}, patientName(record))),
    h("span", { class: "muted grow" }, details),
    collectButton("Save to a collection", record),
    actionButton("History", () => openHistory(record), { class: "quiet" }),
    !framed && viewerLink(record, "Open in the viewer"),
  );
}

/**
 * @param {Akin.Image} record
 * @param {Akin.Route} route
 * @param {() => unknown} [onTagChange]
 */
function caseView(record, route, onTagChange) {
  /** @type {Akin.Subject} */
  const subject = {
    record,
    title: joinWithDots(patientName(record), record.study_date),
    picture: pictureURL(record, pictureSizes.large),
  };
  if (record.cervigram) {
    return cervigramView(subject, record.cervigram, route);
  }
  return radiographView(subject, record, route, onTagChange);
}
