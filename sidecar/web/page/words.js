// The API's values, as a reader would say them.

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} name such as "acetic_acid" */
export const label = (name) => capital(name.replaceAll("_", " "));

/** @param {string} text a message of the API's */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/**
 * Rounds down, so that only certainty reads as 100%.
 * @param {number} share
 */
export const percent = (share) => `${Math.floor(100 * share + 1e-9)}%`;

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {(string | false | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} time in RFC 3339 */
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * Turns Family^Given^Middle (PS3.5 6.2.1) into "Family, Given Middle", in each script. Any other name stays as it is.
 * @param {Akin.Summary} image
 */
export function patientName({ patient, source }) {
  const given = patient.name ?? "";
  const spellings = given.split("=").map((group) => group.split("^")).map(([family, ...rest]) => [family, rest.join(" ").trim()].filter(Boolean).join(", "));
  const name = given.includes("^") ? dotted(...spellings) : given;
  return name || patient.id || source?.split(/[\\/]/).pop() || "No patient ID";
}

/** @param {Akin.Summary} image */
export const patientID = (image) => (image.patient.id === patientName(image) ? "" : image.patient.id);

/** @param {Akin.Position} region */
export const clock = (region) => (region.circumferential ? "round the os" : `at ${region.clock} o'clock`);

/** @param {Akin.Findings} findings */
export const findingsLine = ({ histology, hpv, swede_score }) =>
  dotted(histology, hpv && `HPV ${hpv}`, swede_score !== undefined && `Swede ${swede_score}`);

/** @param {Akin.Case} image */
export function shows({ cervigram, meaning, kind }) {
  if (!cervigram) {
    return capital(meaning ?? (kind === "cervigram" ? kind : "not tagged"));
  }
  const [marking] = cervigram.markings;
  const regions = (marking?.regions ?? []).map((region) => `${region.type.replaceAll("_", " ")} ${clock(region)}`);
  return capital(regions.join("; ") || (marking ? "cervigram, no lesion marked" : "cervigram, not marked"));
}

/** @param {Pick<Akin.Summary, "sop_instance_uid" | "archive">} image */
export const caseAddress = (image) => `#/case/${encodeURIComponent(image.sop_instance_uid)}?archive=${encodeURIComponent(image.archive)}`;
