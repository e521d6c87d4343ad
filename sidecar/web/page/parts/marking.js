// The marking of a cervigram: its drawing, its list of regions, proposals, and saving it.

import { call, callOn, upload } from "../api.js";
import { fill, h } from "../dom.js";
import { may, takesReports } from "../site.js";
import { clock, label } from "../words.js";
import { action, ask, field, section, select } from "./controls.js";
import { editor } from "./editor.js";
import { toast, warning } from "./notice.js";
import { Sketch } from "./sketch.js";
import { reportLine } from "./tag.js";

export const regionTypes = [
  "acetowhite", "mosaic", "punctation", "atypical_vessels", "columnar_epithelium", "squamous_epithelium", "metaplasia", "blood", "mucus", "polyp", "cyst", "other",
];

/**
 * @param {Akin.Subject} subject its record is replaced when a marking is saved
 * @param {Akin.Size} size
 * @param {() => void} changed is called when the sketch has another shape
 */
export function markingPanel(subject, size, changed) {
  /** @type {Akin.Marking | undefined} the stored marking that the sketch began as */
  let source;
  /** @type {Akin.Outlines | undefined} */
  let proposal;
  /** @type {Akin.Position[]} as the API placed the sketch's regions */
  let positions = [];
  const sketch = new Sketch(size, () => {
    positions = [];
    draw();
    changed();
  });
  const canvas = editor(subject.picture, sketch, () => proposal);
  const panel = h("div", { class: "marking" });
  const stored = () => subject.record?.cervigram?.markings ?? [];
  const own = () => stored().find((m) => m.own && m.editable);

  /** @param {Akin.Marking | undefined} marking */
  function open(marking) {
    source = marking;
    proposal = undefined;
    positions = marking?.regions ?? [];
    sketch.load(marking?.marking);
    draw();
  }

  /** @param {() => unknown} change */
  const edit = (change) => {
    change();
    sketch.commit();
    draw();
  };

  async function propose() {
    const { record, file } = subject;
    const draft = record ? await callOn(record, "GET /proposal") : file && await call("POST /proposal", { body: upload(file) });
    proposal = { ...draft.marking, regions: draft.marking.regions ?? [] };
    draw();
  }

  /** @param {Akin.Outlines} accepted */
  const accept = (accepted) => edit(() => {
    proposal = undefined;
    sketch.marking = accepted;
    sketch.use("edit");
  });

  /** @param {Akin.Image} record */
  async function save(record) {
    // What is drawn over another person's marking becomes the caller's own, and leaves theirs as it is.
    const confirming = source?.proposal && source.editable;
    subject.record = await callOn(record, confirming ? `PUT /markings/${source?.id}` : "POST /markings", { body: sketch.marking });
    open(own() ?? stored()[0]);
    toast("The marking is saved.");
  }

  /** @type {(record: Akin.Image, marking: Akin.Marking) => void} */
  const remove = (record, marking) => ask("Delete this marking?", "Delete", async () => {
    subject.record = await callOn(record, `DELETE /markings/${marking.id}`);
    open(own() ?? stored()[0]);
    changed();
  }, h("p", {}, `The marking by ${marking.author} is deleted, and any report of it is withdrawn.`));

  function regionList() {
    const { regions, cervix } = sketch.marking;
    return h("ol", { class: "regions" },
      regions.map((region, n) => h("li", {},
        h("span", { class: "muted" }, n + 1),
        select({ "aria-label": `Type of region ${n + 1}`, onchange: ({ target }) => edit(() => (region.type = target.value)) },
          [...new Set([...regionTypes, region.type])].map((type) => [type, label(type)]), region.type),
        h("span", { class: "grow" }, positions[n] && clock(positions[n])),
        action("Remove", () => edit(() => regions.splice(n, 1)), { class: "quiet", "aria-label": `Remove region ${n + 1}` }))),
      cervix && h("li", {}, h("span", { class: "grow" }, "Outline of the cervix"),
        action("Remove", () => edit(() => delete sketch.marking.cervix), { class: "quiet", "aria-label": "Remove the outline of the cervix" })));
  }

  function axisSlider() {
    const degrees = ((Math.round(sketch.marking.axis_degrees) % 360) + 540) % 360 - 180;
    const shown = h("output", {}, `${degrees}°`);
    /** @param {{target: HTMLInputElement}} event */
    const turn = ({ target }) => {
      sketch.marking.axis_degrees = target.valueAsNumber;
      shown.value = `${target.value}°`;
      canvas.draw();
    };
    return h("label", { class: "slider" }, h("span", {}, "Turn the clock"),
      h("input", { type: "range", name: "axis", min: -180, max: 180, value: degrees, oninput: turn, onchange: () => sketch.commit() }), shown);
  }

  /** @param {Akin.Image} record */
  function saving(record) {
    const marking = source;
    const unconfirmed = marking?.proposal ?? false;
    const verb = (unconfirmed ? "Confirm" : own() && marking?.id !== own()?.id ? "Replace mine" : "Save") + (takesReports(record.archive) ? " and report" : "");
    return h("div", { class: "row" },
      action(verb, () => save(record), { class: "primary", disabled: !sketch.marking.os || !(sketch.edited || unconfirmed) }),
      marking?.editable && action(unconfirmed ? "Discard" : "Delete", () => remove(record, marking)),
      sketch.edited ? h("span", { class: "badge warn" }, "Not saved") : marking && reportLine(stored().find(({ id }) => id === marking.id) ?? marking));
  }

  function draw() {
    const { record } = subject;
    const proposed = proposal;
    const authors = stored().map((m) => [String(m.id), (m.author || "Unnamed") + (m.proposal ? " (proposal)" : "")]);
    canvas.draw();
    fill(panel, proposed
      ? h("div", { class: "notice warn" }, h("p", {}, "A program proposed this os and these outlines. Check them against the photograph."),
        action("Accept", () => accept(proposed), { class: "primary" }), action("Discard", () => edit(() => (proposal = undefined))))
      : section("Marking", action("Propose", propose),
        authors.length > 0 && field("By", select({
          name: "author", disabled: sketch.edited,
          onchange: ({ target }) => {
            open(stored().find(({ id }) => String(id) === target.value));
            changed();
          },
        }, authors, String(source?.id))),
        source?.proposal && warning("A program drew this marking, and no person has confirmed it."),
        source?.landmark === "proposed" && !source.proposal && warning("A program placed the os, so check the clock positions."),
        regionList(), sketch.marking.os && axisSlider(), record && may("annotator") && saving(record)));
  }

  open(own() ?? stored()[0]);
  return {
    sketch, draw,
    elements: [canvas.toolbar, canvas.stage, canvas.hint, panel],
    /** @param {Akin.Position[]} placed */
    place(placed) {
      if (positions.length === 0) {
        positions = placed;
        draw();
      }
    },
  };
}
