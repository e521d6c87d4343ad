// The drawing area. It turns pointer and keyboard input into calls on a Sketch, and draws that over the photograph.

import { h, setContent, svg } from "../dom.js";
import { actionButton } from "./controls.js";
import { clockFace, dot, dotPath, linePath, outlines, photograph, pointOnClock } from "./outlines.js";

/** @typedef {import("./sketch.js").Tool} Tool */

const howToOutline = "Drag round it, or click its corners and press Enter.";

/** @type {Record<Tool, {name: string, hint: string}>} */
const tools = {
  os: { name: "Os", hint: "Click the centre of the os." },
  lesion: { name: "Lesion", hint: `Outline a lesion. ${howToOutline}` },
  hole: { name: "Hole", hint: `Cut a hole inside a lesion. ${howToOutline}` },
  cervix: { name: "Cervix", hint: `Outline the cervix. ${howToOutline}` },
  adjust: {
    name: "Adjust",
    hint: "Drag a corner, an edge, the os or the 12 o'clock mark. Delete removes the corner under the pointer.",
  },
};

/** @type {Record<string, Akin.Point>} */
const arrowDirections = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// These distances are in the screen's pixels, so that they feel the same however large the photograph is shown.
const hitRadiusOnScreen = 9;
const arrowStepOnScreen = 12;
const fineArrowStepOnScreen = 2;

const primaryButton = 0;

/**
 * Keeps a coordinate inside the photograph, and rounds it to a tenth of a pixel.
 * @param {number} value
 * @param {number} max
 */
function clampCoordinate(value, max) {
  const clamped = Math.min(max, Math.max(0, value));
  return Math.round(10 * clamped) / 10;
}

/**
 * Returns the editor's elements, and a function that draws them again.
 * @param {string} pictureURL
 * @param {import("./sketch.js").Sketch} sketch
 * @param {() => Akin.Outlines | undefined} pendingProposal while there is one, it is shown and the sketch is locked
 * @param {AbortSignal} signal aborts when the user leaves the screen
 */
export function sketchEditor(pictureURL, sketch, pendingProposal, signal) {
  const { rows, columns } = sketch.size;
  /** @type {Akin.Point} where the pointer or the arrow keys last went, in the photograph's pixels */
  let cursor = [columns / 2, rows / 2];
  /** The editor draws a cursor only for the keyboard, since the pointer has its own. */
  let cursorIsDrawn = false;
  /** This is the ID of the pointer that was last pressed to draw. */
  let drawingPointer = -1;

  const overlay = svg("g");
  const canvas = photograph(pictureURL, sketch.size, overlay);
  const toolbar = h("div", { class: "row", role: "toolbar", "aria-label": "Drawing tools" });
  const hint = h("p", { class: "hint", "aria-live": "polite" });
  const drawingArea = h("div", {
    class: "stage canvas",
    tabindex: 0,
    role: "application",
    "aria-label": "Drawing area. Arrow keys move the cursor, with Shift in small steps, and Space clicks.",
    onkeydown: onKeyDown,
    onpointerdown: onPointerDown,
    onpointermove: followPointer,
    onpointerup: onPointerUp,
    onpointercancel: onPointerUp,
    ondblclick: () => sketch.closeOutline(),
  });
  drawingArea.append(canvas);
  // A step may be made by a button that then goes, so these keys work wherever the focus is.
  addEventListener("keydown", onUndoKey, { signal });
  // A stroke that is under way when the screen goes counts as drawn.
  signal.addEventListener("abort", () => sketch.release());

  /** Returns the transform from the photograph's pixels to the screen's, and fits the sketch's hit radius to it. */
  function updateScale() {
    const toScreen = canvas.getScreenCTM() ?? new DOMMatrix();
    const scale = toScreen.a;
    sketch.hitRadius = hitRadiusOnScreen / scale;
    return { toScreen, scale };
  }

  /**
   * Moves the cursor, and with it whatever is being dragged.
   * @param {number} x
   * @param {number} y
   */
  function moveCursor(x, y) {
    cursor = [clampCoordinate(x, columns), clampCoordinate(y, rows)];
    sketch.dragTo?.(cursor);
  }

  /**
   * Tells whether another pointer is drawing, as when a palm touches the screen beside a pen.
   * @param {PointerEvent} event
   */
  function isStray({ pointerId }) {
    return pointerId !== drawingPointer && drawingArea.hasPointerCapture(drawingPointer);
  }

  /** @param {PointerEvent} event */
  function followPointer(event) {
    if (isStray(event)) {
      return;
    }
    const { toScreen } = updateScale();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    cursorIsDrawn = false;
    moveCursor(x, y);
    if (sketch.dragTo || sketch.openOutline.length > 0) {
      drawOverlay();
    }
  }

  /** @param {PointerEvent} event */
  function onPointerDown(event) {
    if (event.button !== primaryButton || pendingProposal() || isStray(event)) {
      return;
    }
    drawingPointer = event.pointerId;
    drawingArea.setPointerCapture(drawingPointer);
    followPointer(event);
    sketch.press(cursor);
    draw();
  }

  /** @param {PointerEvent} event */
  function onPointerUp(event) {
    if (isStray(event)) {
      return;
    }
    sketch.release();
    draw();
  }

  /** Space acts as a click. With the tool Adjust, one press picks a handle up and the next puts it down. */
  function pressSpace() {
    if (sketch.dragTo) {
      sketch.release();
      return;
    }
    sketch.press(cursor);
    if (sketch.tool !== "adjust") {
      sketch.release();
    }
  }

  /**
   * Returns what a key does, or nothing if the editor has no use for it.
   * @param {KeyboardEvent} event
   * @param {number} scale the screen's pixels for each of the photograph's
   * @returns {(() => void) | undefined}
   */
  function commandFor(event, scale) {
    const direction = arrowDirections[event.key];
    // With Alt, the arrows belong to the browser's history.
    if (direction && !event.altKey) {
      const step = (event.shiftKey ? fineArrowStepOnScreen : arrowStepOnScreen) / scale;
      return () => {
        cursorIsDrawn = true;
        moveCursor(cursor[0] + step * direction[0], cursor[1] + step * direction[1]);
      };
    }
    switch (event.key) {
      case " ":
        return pressSpace;
      case "Enter":
        return () => sketch.closeOutline();
      case "Escape":
        return () => sketch.dropOutline();
      case "Delete":
      case "Backspace":
        return () => sketch.removeCorner(cursor);
      default:
        return undefined;
    }
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { scale } = updateScale();
    const command = commandFor(event, scale);
    if (command && !pendingProposal()) {
      event.preventDefault();
      command();
      draw();
    }
  }

  /**
   * Undoes on Ctrl+Z, and redoes on Ctrl+Shift+Z or Ctrl+Y. A text field and a dialog keep these keys to themselves.
   * @param {KeyboardEvent} event
   */
  function onUndoKey(event) {
    const key = event.key.toLowerCase();
    const isShortcut = (event.ctrlKey || event.metaKey) && (key === "z" || key === "y");
    const isElsewhere = document.querySelector(":is(input, textarea):read-write:focus, dialog[open]");
    if (!isShortcut || isElsewhere || pendingProposal()) {
      return;
    }
    event.preventDefault();
    if (key === "y" || event.shiftKey) {
      sketch.redo();
    } else {
      sketch.undo();
    }
  }

  /** Returns the dots that the tool Adjust can drag: every corner, and the 12 o'clock mark. */
  function handles() {
    const corners = sketch.polygons.flat();
    const { marking, size } = sketch;
    return [
      svg("path", { class: "dot corner", d: corners.map(dotPath).join("") }),
      marking.os && dot(pointOnClock(marking, size, 12), "twelve"),
    ];
  }

  /** Returns the outline being drawn, up to the cursor. A large dot marks its start, where a click closes it. */
  function openOutline() {
    const points = sketch.openOutline;
    return [svg("path", { class: "trail", d: linePath([...points, cursor]) }), dot(points[0], "twelve")];
  }

  function drawOverlay() {
    const proposal = pendingProposal();
    const marking = proposal ?? sketch.marking;
    const isAdjusting = !proposal && sketch.tool === "adjust";
    setContent(
      overlay,
      marking.os && clockFace(marking, sketch.size),
      outlines(marking, { proposed: Boolean(proposal) }),
      isAdjusting && handles(),
      sketch.openOutline.length > 0 && openOutline(),
      cursorIsDrawn && [dot(cursor, "halo"), dot(cursor, "cursor")],
    );
  }

  /**
   * @param {Tool} tool
   * @param {boolean} disabled
   */
  function toolButton(tool, disabled) {
    function selectTool() {
      sketch.selectTool(tool);
      draw();
    }
    return actionButton(tools[tool].name, selectTool, { disabled, "aria-pressed": String(tool === sketch.tool) });
  }

  function draw() {
    drawOverlay();
    const isLocked = Boolean(pendingProposal());
    const allTools = /** @type {Tool[]} */ (Object.keys(tools));
    const toolButtons = allTools.map((tool) => toolButton(tool, isLocked));
    const undoButton = actionButton("Undo", () => sketch.undo(), {
      class: "quiet",
      disabled: isLocked || !sketch.canUndo,
    });
    const redoButton = actionButton("Redo", () => sketch.redo(), {
      class: "quiet",
      disabled: isLocked || !sketch.canRedo,
    });
    setContent(toolbar, h("div", { class: "segments" }, toolButtons), h("div", {}, undoButton, redoButton));
    hint.textContent = isLocked ? "" : tools[sketch.tool].hint;
  }

  return { elements: [toolbar, drawingArea, hint], draw };
}
