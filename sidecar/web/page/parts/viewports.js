// The pictures of the side-by-side dialog, which share one zoom, one pan and one window.

import { h, setContent, svg } from "../dom.js";
import { actionButton } from "./controls.js";

/**
 * @typedef {object} Viewport
 * @property {HTMLElement} stage
 * @property {HTMLElement} layers holds the picture and what is drawn over it
 * @property {Akin.Box} [box]
 */

/** The zoom's slider counts doublings. */
const leastDoublings = -2;
const mostDoublings = 4;
const doublingsPerKey = 0.5;
const doublingsPerWheelPixel = 1 / 300;

const panPerKey = 40;
/** @type {Record<string, Akin.Point>} the picture moves against the arrow, as a page does when it scrolls */
const panDirections = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** A box that is zoomed to fills this share of its stage. */
const boxShare = 0.7;

/** A working copy has so many levels of grey. */
const greyLevels = 256;
const narrowestWindow = 8;

const primaryButton = 0;

/**
 * @param {string} text
 * @param {string} name
 * @param {import("../dom.js").Attributes} range
 */
function slider(text, name, range) {
  const input = h("input", { type: "range", name, ...range });
  const output = h("output");
  return { input, output, element: h("label", { class: "slider" }, h("span", {}, text), input, output) };
}

/** Returns the controls of some linked viewports, a function that adds one, and a listener for the dialog's keys. */
export function linkedViewports() {
  /** @type {Viewport[]} */
  const viewports = [];
  /** The pan is in the screen's pixels. */
  let panX = 0;
  let panY = 0;
  let doublings = 0;
  /** On the boxes, each picture has its own box in the centre, and the boxes are shown equally large. */
  let onBoxes = false;

  const zoom = slider("Zoom", "zoom", { min: leastDoublings, max: mostDoublings, step: 0.1, value: 0 });
  const level = slider("Level", "level", { min: 0, max: greyLevels, value: greyLevels / 2 });
  const width = slider("Width", "width", { min: narrowestWindow, max: greyLevels, value: greyLevels });
  zoom.input.addEventListener("input", () => zoomBy(zoom.input.valueAsNumber - doublings, [0, 0]));
  level.input.addEventListener("input", drawWindow);
  width.input.addEventListener("input", drawWindow);
  const boxButton = actionButton("Zoom to the box", () => centre(true), { hidden: true });

  const ramps = [svg("feFuncR"), svg("feFuncG"), svg("feFuncB")];
  const transfer = svg("feComponentTransfer", {}, ramps);
  const filter = svg("filter", { id: "window", "color-interpolation-filters": "sRGB" }, transfer);
  const controls = h(
    "div",
    { class: "viewing", role: "group", "aria-label": "Zoom and window" },
    [zoom.element, level.element, width.element],
    h("div", { class: "row" }, boxButton, actionButton("Reset", reset)),
    svg("svg", { class: "definitions", "aria-hidden": "true" }, filter),
  );

  /** Maps the greys within the window to the whole range from black to white. */
  function drawWindow() {
    const slope = greyLevels / width.input.valueAsNumber;
    const intercept = 0.5 - level.input.valueAsNumber / width.input.valueAsNumber;
    for (const ramp of ramps) {
      ramp.setAttribute("type", "linear");
      ramp.setAttribute("slope", String(slope));
      ramp.setAttribute("intercept", String(intercept));
    }
    level.output.value = level.input.value;
    width.output.value = width.input.value;
  }

  /**
   * Returns -1 for a picture that pans the other way, so that a left and a right limb keep showing the same place.
   * No picture is ever flipped.
   * @param {Viewport} viewport
   */
  function sideOf({ box }) {
    return onBoxes && box?.mirrored ? -1 : 1;
  }

  /**
   * Returns the point that a viewport centres, from the centre of its stage, and its scale before the zoom.
   * @param {Viewport} viewport
   */
  function focusOf({ stage, box }) {
    if (!onBoxes || !box) {
      return { x: 0, y: 0, scale: 1 };
    }
    const imageFit = Math.min(stage.clientWidth / box.columns, stage.clientHeight / box.rows);
    const boxFit = Math.min(stage.clientWidth / box.width, stage.clientHeight / box.height);
    return {
      x: (box.x + box.width / 2 - box.columns / 2) * imageFit,
      y: (box.y + box.height / 2 - box.rows / 2) * imageFit,
      scale: (boxShare * boxFit) / imageFit,
    };
  }

  function draw() {
    for (const viewport of viewports) {
      const focus = focusOf(viewport);
      const scale = focus.scale * 2 ** doublings;
      const x = sideOf(viewport) * panX - scale * focus.x;
      const y = panY - scale * focus.y;
      viewport.layers.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
      viewport.layers.style.setProperty("--zoom", String(scale));
    }
    zoom.input.valueAsNumber = doublings;
    zoom.output.value = `${(2 ** doublings).toFixed(1)}×`;
    boxButton.hidden = !viewports.every(({ box }) => box);
  }

  /**
   * @param {number} change in doublings
   * @param {Akin.Point} fixed the point that stays where it is, from the centre of the stage
   */
  function zoomBy(change, [x, y]) {
    const before = doublings;
    doublings = Math.min(Math.max(doublings + change, leastDoublings), mostDoublings);
    const factor = 2 ** (doublings - before);
    panX = x + (panX - x) * factor;
    panY = y + (panY - y) * factor;
    draw();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  function panBy(dx, dy) {
    panX += dx;
    panY += dy;
    draw();
  }

  /** @param {boolean} boxes whether to centre the boxes, or the whole pictures */
  function centre(boxes) {
    onBoxes = boxes;
    panX = 0;
    panY = 0;
    doublings = 0;
    draw();
  }

  function reset() {
    level.input.value = level.input.defaultValue;
    width.input.value = width.input.defaultValue;
    drawWindow();
    centre(false);
  }

  /**
   * Lets the wheel zoom, and a drag pan.
   * @param {Viewport} viewport
   */
  function followPointer(viewport) {
    const { stage } = viewport;
    /** @type {PointerEvent | undefined} the latest event of a drag */
    let last;
    stage.addEventListener("pointerdown", (event) => {
      if (event.button === primaryButton && event.isPrimary) {
        stage.setPointerCapture(event.pointerId);
        last = event;
      }
    });
    stage.addEventListener("pointermove", (event) => {
      if (last?.pointerId === event.pointerId) {
        panBy(sideOf(viewport) * (event.clientX - last.clientX), event.clientY - last.clientY);
        last = event;
      }
    });
    stage.addEventListener("lostpointercapture", () => {
      last = undefined;
    });
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const bounds = stage.getBoundingClientRect();
      const x = event.clientX - bounds.left - bounds.width / 2;
      const y = event.clientY - bounds.top - bounds.height / 2;
      zoomBy(-event.deltaY * doublingsPerWheelPixel, [sideOf(viewport) * x, y]);
    });
  }

  /** Returns a new stage, and a function that shows a picture in it. The zoom, pan and window outlast the picture. */
  function add() {
    const layers = h("div", { class: "layers" });
    /** @type {Viewport} */
    const viewport = { stage: h("div", { class: "stage viewport" }, layers), layers };
    viewports.push(viewport);
    followPointer(viewport);
    new ResizeObserver(draw).observe(viewport.stage);

    /**
     * @param {import("../dom.js").Child} picture
     * @param {Akin.Box} [box]
     */
    function show(picture, box) {
      viewport.box = box;
      setContent(layers, picture);
      draw();
    }
    return { stage: viewport.stage, show };
  }

  /**
   * Acts on a key, and tells whether it was one for the viewports or their sliders.
   * @param {KeyboardEvent} event
   */
  function takesKey({ key, shiftKey, ctrlKey, metaKey, target }) {
    const direction = panDirections[key];
    if (direction && target instanceof HTMLInputElement) {
      return true;
    }
    // With Ctrl, these keys zoom the whole page.
    if (ctrlKey || metaKey) {
      return false;
    }
    if (direction && shiftKey) {
      panBy(direction[0] * panPerKey, direction[1] * panPerKey);
    } else if (key === "+" || key === "=") {
      zoomBy(doublingsPerKey, [0, 0]);
    } else if (key === "-") {
      zoomBy(-doublingsPerKey, [0, 0]);
    } else if (key === "0") {
      reset();
    } else {
      return false;
    }
    return true;
  }

  drawWindow();
  return { controls, add, takesKey };
}
