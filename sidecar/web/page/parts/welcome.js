// What the page shows while the installation has no images.

import { h } from "../dom.js";
import { hasRole } from "../site.js";
import { emptyState, withCodeSpans } from "./notice.js";

const exampleConfig = `[archives.main]
kind = "orthanc"
url = "http://127.0.0.1:8042"`;

/** These steps follow the first one, which depends on whether an archive is configured. */
const laterSteps = [
  "Or send images to Akin by C-STORE, or index files with `akin import FOLDER`. Search works from the first image.",
  "Once enough images have a body part in their header or from teaching, Akin trains a model and begins to tag.",
  "To look round first, run `akin demo`.",
];

/**
 * Tells an administrator how to get images into Akin, and anyone else that there are none yet.
 * @param {Akin.Status} status
 */
export function welcome({ archives }) {
  if (!hasRole("admin")) {
    const text = "They appear here as soon as an archive that you may see has sent some.";
    return emptyState("No images yet", h("p", {}, text));
  }
  const hasPACS = archives.some(({ kind }) => kind && kind !== "folder");
  const firstStep = hasPACS ? sendImageStep() : configureStep();
  const steps = [firstStep, ...laterSteps.map(withCodeSpans)];
  const items = steps.map((step) => h("li", {}, step));
  return emptyState("No images yet", h("ol", { class: "steps" }, items));
}

function sendImageStep() {
  return [
    "Send an image to the archive, or start a backfill under ",
    h("a", { href: "#/admin" }, "Administration"),
    ", which also shows whether the archive answers.",
  ];
}

function configureStep() {
  const text = "Name your archive in `akin.toml`, and start again with `akin serve --config akin.toml`.";
  return [...withCodeSpans(text), h("pre", {}, exampleConfig)];
}
