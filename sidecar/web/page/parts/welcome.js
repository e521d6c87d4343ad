// What an installation without images says.

import { h } from "../dom.js";
import { may } from "../site.js";
import { empty, prose } from "./notice.js";

const example = '[archives.main]\nkind = "orthanc"\nurl = "http://127.0.0.1:8042"';

/** @param {Akin.Status} status */
export function welcome({ archives }) {
  if (!may("admin")) {
    return empty("No images yet", h("p", {}, "They appear here as soon as an archive that you may see has sent some."));
  }
  const connected = archives.some(({ kind }) => kind && kind !== "folder");
  return empty("No images yet", h("ol", { class: "steps" },
    connected
      ? h("li", {}, "Send an image to the archive, or start a backfill under ", h("a", { href: "#/admin" }, "Administration"), ", which also shows whether the archive answers.")
      : h("li", {}, prose("Name your archive in `akin.toml`, and start again with `akin serve --config akin.toml`."), h("pre", {}, example)),
    h("li", {}, prose("Or send images to Akin by C-STORE, or index files with `akin import FOLDER`. Search works from the first image.")),
    h("li", {}, "Once enough images have a body part in their header, Akin trains a model and begins to tag."),
    h("li", {}, prose("To look round first, run `akin demo`."))));
}
