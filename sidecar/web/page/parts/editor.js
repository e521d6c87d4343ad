// The photograph on which a sketch is drawn, by pointer or by keyboard.

import { fill, h, svg } from "../dom.js";
import { action } from "./controls.js";
import { clockFace, dot, onClock, outlines, path, photograph } from "./outlines.js";

const drawing = "Drag round it, or click its corners and press Enter.";

/** @type {Record<import("./sketch.js").Tool, [name: string, hint: string]>} */
const tools = {
  os: ["Os", "Click the centre of the os."],
  lesion: ["Lesion", `Outline a lesion. ${drawing}`],
  hole: ["Hole", `Cut a hole inside a lesion. ${drawing}`],
  cervix: ["Cervix", `Outline the cervix. ${drawing}`],
  edit: ["Adjust", "Drag a corner, an edge, the os or the 12 o'clock mark. Delete removes the corner under the pointer."],
};

/** @type {Record<string, Akin.Point>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {string} picture its address
 * @param {import("./sketch.js").Sketch} sketch
 * @param {() => Akin.Outlines | undefined} proposal what to show in place of the sketch, until it is accepted or discarded
 */
export function editor(picture, sketch, proposal) {
  const { rows, columns } = sketch.size;
  /** @type {Akin.Point} */
  let cursor = [columns / 2, rows / 2];
  let byKeyboard = false;
  const layer = svg("g");
  const canvas = photograph(picture, sketch.size, layer);
  const toolbar = h("div", { class: "row", role: "toolbar", "aria-label": "Drawing tools" });
  const hint = h("p", { class: "hint", "aria-live": "polite" });
  const stage = h("div", {
    class: "stage canvas", tabindex: 0, role: "application", onkeydown: key,
    "aria-label": "Drawing area. Arrow keys move the cursor, with Shift in small steps, and Space clicks.",
    onpointerdown: (event) => {
      if (event.button === 0 && !proposal()) {
        stage.setPointerCapture(event.pointerId);
        point(event);
        sketch.press(cursor);
        draw();
      }
    },
    onpointermove: point, onpointerup: release, onpointercancel: release, ondblclick: () => sketch.close(),
  }, canvas);

  /** @param {Akin.Point} to */
  function move([x, y]) {
    /** @type {(value: number, most: number) => number} */
    const within = (value, most) => Math.round(10 * Math.min(most, Math.max(0, value))) / 10;
    cursor = [within(x, columns), within(y, rows)];
    sketch.held?.(cursor);
  }

  /** @param {PointerEvent} event */
  function point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(measure().inverse());
    byKeyboard = false;
    move([x, y]);
    if (sketch.held || sketch.trail.length) {
      drawLayer();
    }
  }

  /** Keeps handles as easy to hit at any scale. */
  function measure() {
    const toScreen = canvas.getScreenCTM() ?? new DOMMatrix();
    sketch.reach = 9 / toScreen.a;
    return toScreen;
  }

  function release() {
    sketch.release();
    draw();
  }

  /** Space clicks. When adjusting, it picks a handle up, and a second one puts it down. */
  function space() {
    if (!sketch.held) {
      sketch.press(cursor);
      if (sketch.tool === "edit") {
        return;
      }
    }
    sketch.release();
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    const arrow = arrows[event.key];
    const step = (event.shiftKey ? 2 : 12) / measure().a;
    const run = arrow ? () => move([cursor[0] + step * arrow[0], cursor[1] + step * arrow[1]]) : {
      " ": space, Enter: () => sketch.close(), Escape: () => sketch.use("edit"), Delete: () => sketch.erase(cursor), Backspace: () => sketch.erase(cursor),
      z: event.ctrlKey || event.metaKey ? () => sketch.undo() : undefined,
    }[event.key];
    if (run && !proposal()) {
      event.preventDefault();
      byKeyboard ||= Boolean(arrow);
      run();
      draw();
    }
  }

  function drawLayer() {
    const proposed = proposal();
    const marking = proposed ?? sketch.marking;
    const adjusting = !proposed && sketch.tool === "edit";
    fill(layer, marking.os && clockFace(marking, sketch.size), outlines(marking, Boolean(proposed)),
      adjusting && svg("path", { class: "dot corner", d: sketch.rings.flat().map((corner) => `M${corner}h0`).join("") }),
      adjusting && marking.os && dot(onClock(marking, sketch.size, 12), "twelve"),
      sketch.trail.length > 0 && [svg("path", { class: "trail", d: path([...sketch.trail, cursor]) }), dot(sketch.trail[0], "twelve")],
      byKeyboard && [dot(cursor, "halo"), dot(cursor, "cursor")]);
  }

  function draw() {
    const disabled = Boolean(proposal());
    /** @type {(change: () => void) => () => void} */
    const andDraw = (change) => () => {
      change();
      draw();
    };
    drawLayer();
    fill(toolbar,
      h("div", { class: "segments" }, Object.entries(tools).map(([tool, [name]]) =>
        action(name, andDraw(() => sketch.use(/** @type {keyof typeof tools} */ (tool))), { disabled, "aria-pressed": String(tool === sketch.tool) }))),
      action("Undo", andDraw(() => sketch.undo()), { class: "quiet", disabled: disabled || !(sketch.edited || sketch.trail.length) }));
    hint.textContent = disabled ? "" : tools[sketch.tool][1];
  }

  return { toolbar, stage, hint, draw };
}
