// A stored image: #/case/SOP_INSTANCE_UID?archive=NAME. Viewers link here.

import { callOn, poll, Problem } from "../api.js";
import { fill, h } from "../dom.js";
import { large } from "../parts/cases.js";
import { cervigram } from "../parts/cervigram.js";
import { cause, empty } from "../parts/notice.js";
import { radiograph } from "../parts/radiograph.js";
import { framed } from "../site.js";
import { viewerLink } from "../viewer.js";
import { dotted, patientID, patientName } from "../words.js";

/**
 * @param {Akin.Image} record
 * @param {AbortSignal} signal
 */
function view(record, signal) {
  const subject = { record, title: dotted(patientName(record), record.study_date), picture: `${record.thumbnail}&size=${large}` };
  const { birth_date: born } = record.patient;
  return [
    h("div", { class: "row head" }, h("h1", {}, h("bdi", {}, patientName(record))),
      h("span", { class: "muted grow" }, dotted(patientID(record), born && `born ${born}`, record.study_date, record.modality, record.archive)),
      !framed && viewerLink(record, "Open in the viewer")),
    record.cervigram ? cervigram(subject, record.cervigram, signal) : radiograph(subject, signal),
  ];
}

/** @param {Akin.Route} route */
export async function caseScreen({ id, query, signal }) {
  if (!id) {
    return empty("No image in view", h("p", {}, "Choose a radiograph or a cervigram in the viewer."));
  }
  const page = h("div", { class: "page" });
  const load = async () => fill(page, view(await callOn({ sop_instance_uid: id, archive: query.get("archive") ?? "" }, "GET", { signal }), signal));
  try {
    await load();
  } catch (error) {
    if (!(error instanceof Problem && error.status === 404)) {
      throw error;
    }
    fill(page, empty("Akin does not have this image", error.message.includes(": ") && h("p", {}, cause(error)), h("p", {}, "One that has only just arrived appears here by itself.")));
    let tries = 0;
    poll(3000, signal, async () => ++tries <= 40 && load().then(() => false));
  }
  return page;
}
