// The box on a radiograph: its outline, and the area in which a user draws it.
// All coordinates are in the original's pixels.

import { h, setContent, svg } from "../dom.js";
import { actionButton } from "./controls.js";

/** @type {Record<string, Akin.Point>} */
const arrowDirections = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** An arrow key moves or resizes the box by this share of the image's longer side. */
const arrowStepShare = 1 / 50;

/** A drag of fewer pixels of the screen than this is a click, and changes nothing. */
const leastDragOnScreen = 6;

const primaryButton = 0;

const drawHint = "Drag a box round a finding to search by that part alone.";
const keyHint = "Arrow keys move the box, and with Shift resize it. Esc clears it.";

/**
 * Returns the outline of a box, as a layer that fits over its image in a stage.
 * @param {Akin.Box} box
 */
export function boxOutline(box) {
  return svg("svg", { class: "box", viewBox: `0 0 ${box.columns} ${box.rows}`, "aria-hidden": "true" }, edges(box));
}

/**
 * Returns a box as the API's parameter has it.
 * @param {Akin.Box | undefined} box
 */
export function boxParameter(box) {
  return box && [box.x, box.y, box.width, box.height].join();
}

/**
 * Reads what boxParameter wrote. It returns nothing unless the text is a box within the image.
 * @param {string} text
 * @param {Akin.Size} size of the original
 * @returns {Akin.Box | undefined}
 */
export function parseBox(text, { rows, columns }) {
  if (!/^\d+(,\d+){3}$/.test(text)) {
    return undefined;
  }
  const [x, y, width, height] = text.split(",").map(Number);
  const fits = width > 0 && height > 0 && x + width <= columns && y + height <= rows;
  return fits ? { x, y, width, height, rows, columns } : undefined;
}

/**
 * Returns the edges twice, so that a dark line sets the coloured one off from white bone.
 * @param {Akin.Box} box
 */
function edges({ x, y, width, height }) {
  return ["halo", "edge"].map((className) => svg("rect", { class: className, x, y, width, height }));
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.min(Math.max(Math.round(value), low), high);
}

/**
 * Returns a stage that shows a radiograph and takes a box by mouse, touch or keyboard, and the line of tools below it.
 * @param {string} pictureURL
 * @param {Akin.Size} size of the original
 * @param {Akin.Box | undefined} initial
 * @param {(box: Akin.Box | undefined) => void} onChange is called when a drag or a key has ended
 */
export function boxEditor(pictureURL, { rows, columns }, initial, onChange) {
  /** @type {Akin.Box | undefined} the box that is shown */
  let box;
  /** @type {Akin.Box | undefined} the box that onChange was last told of */
  let committed = initial;
  /** @type {{pointer: number, from: Akin.Point, moves: Akin.Box | undefined} | undefined} */
  let drag;

  const layer = svg("svg", { class: "box", viewBox: `0 0 ${columns} ${rows}` });
  const stage = h("div", {
    class: "stage boxed",
    tabindex: 0,
    role: "application",
    "aria-label": `Search box. ${keyHint}`,
    onpointerdown: onPointerDown,
    onpointermove: onPointerMove,
    onpointerup: onPointerUp,
    onpointercancel: cancelDrag,
    onkeydown: onKeyDown,
    onkeyup: commit,
    onblur: commit,
  });
  stage.append(h("img", { src: pictureURL, alt: "Radiograph" }), layer);
  const hint = h("p", { class: "hint", "aria-live": "polite" });
  const clearButton = actionButton("Clear the box", clear);

  /** @param {Akin.Box | undefined} changed */
  function show(changed) {
    box = changed;
    setContent(layer, box && edges(box));
  }

  function commit() {
    if (drag || boxParameter(box) === boxParameter(committed)) {
      return;
    }
    committed = box;
    drawTools();
    onChange(box);
  }

  function drawTools() {
    clearButton.hidden = !box;
    hint.textContent = box ? `Searching by ${box.width} × ${box.height} pixels at ${box.x}, ${box.y}.` : drawHint;
  }

  function clear() {
    drag = undefined;
    show(undefined);
    commit();
    // The button has just been hidden, and would take the focus with it.
    stage.focus({ preventScroll: true });
  }

  /**
   * Returns the box between two corners, as far as it lies within the image.
   * @param {Akin.Point} corner
   * @param {Akin.Point} opposite
   * @returns {Akin.Box}
   */
  function boxBetween([x1, y1], [x2, y2]) {
    const x = clamp(Math.min(x1, x2), 0, columns - 1);
    const y = clamp(Math.min(y1, y2), 0, rows - 1);
    const right = clamp(Math.max(x1, x2), x + 1, columns);
    const bottom = clamp(Math.max(y1, y2), y + 1, rows);
    return { x, y, width: right - x, height: bottom - y, rows, columns };
  }

  /**
   * Returns a box moved as far as the image's edges allow.
   * @param {Akin.Box} from
   * @param {number} dx
   * @param {number} dy
   */
  function moved(from, dx, dy) {
    return { ...from, x: clamp(from.x + dx, 0, columns - from.width), y: clamp(from.y + dy, 0, rows - from.height) };
  }

  function toScreen() {
    return layer.getScreenCTM() ?? new DOMMatrix();
  }

  /**
   * @param {PointerEvent} event
   * @returns {Akin.Point}
   */
  function pointOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen().inverse());
    return [x, y];
  }

  /**
   * A drag from within the box moves it, and any other draws a new one.
   * @param {PointerEvent} event
   */
  function onPointerDown(event) {
    if (event.button !== primaryButton || drag) {
      return;
    }
    stage.setPointerCapture(event.pointerId);
    const [x, y] = pointOf(event);
    const isInside = box && x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;
    drag = { pointer: event.pointerId, from: [x, y], moves: isInside ? box : undefined };
  }

  /** @param {PointerEvent} event */
  function onPointerMove(event) {
    if (drag?.pointer !== event.pointerId) {
      return;
    }
    const to = pointOf(event);
    const dx = to[0] - drag.from[0];
    const dy = to[1] - drag.from[1];
    if (drag.moves) {
      show(moved(drag.moves, dx, dy));
      return;
    }
    const drawn = boxBetween(drag.from, to);
    const isLargeEnough = Math.min(drawn.width, drawn.height) * toScreen().a >= leastDragOnScreen;
    show(isLargeEnough ? drawn : committed);
  }

  /** @param {PointerEvent} event */
  function onPointerUp(event) {
    if (drag?.pointer === event.pointerId) {
      drag = undefined;
      commit();
    }
  }

  function cancelDrag() {
    drag = undefined;
    show(committed);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Escape") {
      clear();
      return;
    }
    const direction = arrowDirections[event.key];
    // With Alt, the arrows belong to the browser's history.
    if (!direction || event.altKey) {
      return;
    }
    event.preventDefault();
    const step = Math.ceil(arrowStepShare * Math.max(rows, columns));
    const [dx, dy] = direction.map((sign) => sign * step);
    if (!box) {
      show(boxBetween([columns / 3, rows / 3], [(2 * columns) / 3, (2 * rows) / 3]));
    } else if (event.shiftKey) {
      const right = box.x + Math.max(box.width + dx, step);
      const bottom = box.y + Math.max(box.height + dy, step);
      show(boxBetween([box.x, box.y], [right, bottom]));
    } else {
      show(moved(box, dx, dy));
    }
  }

  show(initial);
  drawTools();
  const keys = h("p", { class: "hint keys" }, keyHint);
  return [stage, h("div", { class: "row box-tools" }, h("div", { class: "grow" }, hint, keys), clearButton)];
}
