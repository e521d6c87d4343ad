// Turns the API's values into the text that the page shows.

/** @param {string} text */
export function capitalize(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Turns a name such as "acetic_acid" into "Acetic acid".
 * @param {string} name
 */
export function humanize(name) {
  return capitalize(name.replaceAll("_", " "));
}

/**
 * Gives one of the API's messages a capital letter and a full stop.
 * @param {string} message
 */
export function asSentence(message) {
  const isPunctuated = /[.?!]$/.test(message);
  return capitalize(message) + (isPunctuated ? "" : ".");
}

/**
 * Writes a share as a percentage. It rounds down, so that only certainty reads as 100%.
 * @param {number} share from 0 to 1
 */
export function percent(share) {
  // Without this allowance 0.29 would read as 28%, since 100 * 0.29 is 28.999… in floating point.
  const allowance = 1e-9;
  return `${Math.floor(100 * share + allowance)}%`;
}

/**
 * Writes a number with its noun, as in "1 image" or "1,200 images".
 * @param {number} count
 * @param {string} noun in the singular
 */
export function countOf(count, noun) {
  const ending = count === 1 ? "" : "s";
  return `${count.toLocaleString("en")} ${noun}${ending}`;
}

/** @param {(string | false | undefined)[]} parts those that are empty are left out */
export function joinWithDots(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {string} time in RFC 3339 */
export function localTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * Turns the DICOM name Family^Given^Middle into "Family, Given Middle". A name without ^ stays as it is.
 * The same name may follow in other scripts, each after an = (PS3.5 §6.2.1).
 * @param {string} dicomName
 */
export function personName(dicomName) {
  if (!dicomName.includes("^")) {
    return dicomName;
  }
  const spellings = dicomName.split("=").map((spelling) => {
    const [family, ...others] = spelling.split("^");
    const otherNames = others.join(" ").trim();
    return [family, otherNames].filter(Boolean).join(", ");
  });
  return joinWithDots(...spellings);
}

/**
 * Returns the patient's name. Without one, it falls back on the patient's ID, and then on the file's name.
 * @param {Akin.Summary} image
 */
export function patientName({ patient, source }) {
  const fileName = source?.split(/[\\/]/).pop();
  return personName(patient.name ?? "") || patient.id || fileName || "No patient ID";
}

/**
 * Returns the patient's ID to show beside patientName, or "" if that shows the ID already.
 * @param {Akin.Summary} image
 */
export function patientID(image) {
  return image.patient.id === patientName(image) ? "" : image.patient.id;
}

/**
 * Returns the patient's sex and their age at the study, as in "F, 54 y".
 * @param {Akin.Summary} image
 */
export function sexAndAge({ sex, age }) {
  const years = age !== undefined && `${age} y`;
  return [sex, years].filter(Boolean).join(", ");
}

/** @param {Pick<Akin.Position, "clock" | "circumferential">} region */
export function clockPosition(region) {
  return region.circumferential ? "round the os" : `at ${region.clock} o'clock`;
}

/** @param {Akin.Findings} findings */
export function findingsLine({ histology, hpv, swede_score }) {
  return joinWithDots(histology, hpv && `HPV ${hpv}`, swede_score !== undefined && `Swede ${swede_score}`);
}

/** These findings have a fixed meaning for a cervigram, and their own fields. */
const cervigramsOwnFindings = ["histology", "hpv", "swede_score", "note"];

/**
 * Returns an image's findings as pairs of name and finding, without a cervigram's own four.
 * @param {Akin.Summary} image
 */
export function namedFindings({ kind, findings = {} }) {
  return Object.entries(findings).filter(([name]) => kind !== "cervigram" || !cervigramsOwnFindings.includes(name));
}

/** @param {Akin.FindingValue} value */
export function findingValue({ number, category, text }) {
  return String(number ?? category ?? text);
}

/** @param {[string, Akin.FindingValue][]} findings */
export function namedFindingsLine(findings) {
  return joinWithDots(...findings.map(([name, value]) => `${humanize(name)} ${findingValue(value)}`));
}

/**
 * Returns an image's first few numbers and categories in one line, for a card or a row, and any proposalRemark.
 * @param {Akin.Case} image
 */
export function briefFindings(image) {
  const maxShown = 4;
  const short = namedFindings(image).filter(([, finding]) => !finding.text);
  const more = short.length > maxShown && `${short.length - maxShown} more`;
  const own = image.cervigram && findingsLine(image.cervigram.findings);
  return joinWithDots(own, namedFindingsLine(short.slice(0, maxShown)), more, proposalRemark(image));
}

/**
 * Says so if one of a cervigram's markings is only a proposal.
 * @param {Akin.Case} image
 */
export function proposalRemark({ cervigram }) {
  return cervigram?.markings.some((marking) => marking.proposal) && "Unconfirmed proposal";
}

/**
 * Returns an image's named findings for a list of facts.
 * @param {Akin.Summary} image
 * @returns {[string, string][]}
 */
export function findingFacts(image) {
  return namedFindings(image).map(([name, finding]) => [humanize(name), findingValue(finding)]);
}

/**
 * Says what an image shows: a radiograph's tag in words, or the regions that each author has marked on a cervigram.
 * @param {Akin.Case} image
 */
export function describeImage({ cervigram, meaning, kind }) {
  if (!cervigram) {
    const fallback = kind === "cervigram" ? "cervigram" : "not tagged";
    return capitalize(meaning ?? fallback);
  }
  const { markings } = cervigram;
  if (markings.length === 0) {
    return "Cervigram, not marked";
  }
  if (markings.length === 1) {
    return capitalize(describeRegions(markings[0]) || "cervigram, no lesion marked");
  }
  const byAuthor = markings.map((marking) => `${authorOf(marking)}: ${describeRegions(marking) || "no lesion marked"}`);
  return joinWithDots(...byAuthor);
}

/** @param {Akin.Marking} marking */
function describeRegions({ regions }) {
  return (regions ?? []).map((region) => `${region.type.replaceAll("_", " ")} ${clockPosition(region)}`).join("; ");
}

/** @param {Akin.Marking} marking */
export function authorOf(marking) {
  return personName(marking.author ?? "") || "Unnamed";
}

/** @param {Akin.Cervigram} cervigram */
export function authorsOf({ markings }) {
  return markings.map(authorOf).join(", ");
}

/**
 * Returns the address of an image's case screen.
 * @param {Pick<Akin.Summary, "sop_instance_uid" | "archive">} image
 */
export function caseAddress(image) {
  return `#/case/${encodeURIComponent(image.sop_instance_uid)}?archive=${encodeURIComponent(image.archive)}`;
}
