// A marking while it is being drawn: what a press, a drag and a release do to it. It knows nothing of the screen.

import { bearing, contains, distance, distanceToEdge, edgeAt } from "./geometry.js";
import { pointOnClock } from "./outlines.js";

/** @typedef {Akin.Point} Point */
/** @typedef {"adjust" | "os" | "lesion" | "hole" | "cervix"} Tool */

/** A polygon has at least this many corners. */
const minCorners = 3;

/** A press that adds more corners than this while it is held is a freehand stroke, and not an unsteady click. */
const maxCornersOfUnsteadyClick = 3;

export class Sketch {
  /** @type {Akin.Outlines} */
  marking = { axis_degrees: 0, regions: [] };

  /** @type {Tool} */
  tool = "os";

  /** @type {Point[]} the corners of the outline that is being drawn, and is not yet part of the marking */
  openOutline = [];

  /** @type {((to: Point) => void) | undefined} moves what is being dragged; it is set from a press to its release */
  dragTo;

  /** A press must come this near to a handle to hit it, in the photograph's pixels. */
  hitRadius = 1;

  /** @type {string[]} the marking before each change, as JSON */
  #undoStack = [];

  /** This is the marking as of the last commit, as JSON. */
  #committed = "";

  /** Whether the open outline is a freehand stroke, which closes on release. */
  #isFreehand = false;

  /**
   * @param {Akin.Size} size of the photograph
   * @param {() => void} onChange is called when a change is committed or undone
   */
  constructor(size, onChange) {
    this.size = size;
    this.onChange = onChange;
  }

  /** Whether the marking has been changed since it was loaded. */
  get edited() {
    return this.#undoStack.length > 0;
  }

  /** Every closed outline: the regions, their holes and the cervix. These are the marking's own arrays, not copies. */
  get polygons() {
    const { cervix, regions } = this.marking;
    const polygons = regions.flatMap(({ polygon, holes = [] }) => [polygon, ...holes]);
    if (cervix) {
      polygons.push(cervix);
    }
    return polygons;
  }

  /**
   * Starts again, from a copy of a marking or from an empty one, with nothing to undo.
   * @param {Akin.Outlines} [marking]
   */
  load(marking) {
    this.marking = structuredClone({ axis_degrees: 0, ...marking, regions: marking?.regions ?? [] });
    this.#undoStack = [];
    this.#committed = JSON.stringify(this.marking);
    this.selectTool(this.marking.os ? "adjust" : "os");
  }

  /**
   * Changes the tool, which abandons any open outline or drag.
   * @param {Tool} tool
   */
  selectTool(tool) {
    this.tool = tool;
    this.openOutline = [];
    this.dragTo = undefined;
  }

  /** Makes what has changed since the last commit one step for undo. */
  commit() {
    const current = JSON.stringify(this.marking);
    if (current !== this.#committed) {
      this.#undoStack.push(this.#committed);
      this.#committed = current;
      this.onChange();
    }
  }

  /** Takes back the last corner of the open outline, or else the last committed change. */
  undo() {
    if (this.openOutline.length > 0) {
      this.openOutline.pop();
      return;
    }
    const previous = this.#undoStack.pop();
    if (previous) {
      this.#committed = previous;
      this.marking = JSON.parse(previous);
      this.onChange();
    }
  }

  /**
   * Starts a click or a drag with the current tool.
   * @param {Point} point
   */
  press(point) {
    if (this.tool === "os") {
      this.marking.os = point;
      this.dragTo = (to) => {
        this.marking.os = to;
      };
    } else if (this.tool === "adjust") {
      this.dragTo = this.#grabHandle(point);
    } else if (this.openOutline.length >= minCorners && this.#hits(point, this.openOutline[0])) {
      this.closeOutline();
    } else {
      this.#extendOutline(point);
      const cornersAtPress = this.openOutline.length;
      this.dragTo = (to) => {
        this.#extendOutline(to);
        const cornersAdded = this.openOutline.length - cornersAtPress;
        this.#isFreehand = cornersAdded > maxCornersOfUnsteadyClick;
      };
    }
  }

  /** Ends a click or a drag. Once the os is placed, it moves on to the tool that is needed next. */
  release() {
    const placedOs = this.tool === "os" && this.dragTo !== undefined;
    this.dragTo = undefined;
    if (this.#isFreehand) {
      this.closeOutline();
    } else if (placedOs) {
      this.selectTool(this.marking.regions.length > 0 ? "adjust" : "lesion");
    }
    this.#isFreehand = false;
    this.commit();
  }

  /** Adds the open outline to the marking as a lesion, the cervix or a hole, if it has enough corners. */
  closeOutline() {
    const { openOutline, marking } = this;
    if (openOutline.length < minCorners) {
      return;
    }
    if (this.tool === "lesion") {
      marking.regions.push({ type: "acetowhite", polygon: openOutline });
    } else if (this.tool === "cervix") {
      marking.cervix = openOutline;
    } else {
      // A hole belongs to the topmost region in which it starts. It is dropped if there is none.
      const region = marking.regions.findLast(({ polygon }) => contains(polygon, openOutline[0]));
      if (region) {
        region.holes ??= [];
        region.holes.push(openOutline);
      }
    }
    this.selectTool("adjust");
    this.commit();
  }

  /**
   * Removes the corner at a point. A hole that has only three corners is removed whole.
   * Any other outline keeps its last three.
   * @param {Point} point
   */
  removeCorner(point) {
    const corner = this.#cornerAt(point);
    if (corner && corner.polygon.length > minCorners) {
      corner.polygon.splice(corner.index, 1);
    } else if (corner) {
      this.#removeIfHole(corner.polygon);
    }
    this.commit();
  }

  /** @param {Point[]} polygon */
  #removeIfHole(polygon) {
    for (const region of this.marking.regions) {
      if (region.holes) {
        region.holes = region.holes.filter((hole) => hole !== polygon);
      }
    }
  }

  /**
   * @param {Point} point
   * @param {Point} handle
   */
  #hits(point, handle) {
    return distance(point, handle) < this.hitRadius;
  }

  /**
   * Adds a corner to the open outline, unless it is too near the one before.
   * @param {Point} point
   */
  #extendOutline(point) {
    const last = this.openOutline.at(-1);
    if (!last || !this.#hits(point, last)) {
      this.openOutline.push(point);
    }
  }

  /**
   * Of all the polygons' corners, returns the one with the least distance, if that is within the hit radius.
   * @param {(polygon: Point[], index: number) => number} distanceOf
   */
  #nearest(distanceOf) {
    let nearest;
    let leastDistance = this.hitRadius;
    for (const polygon of this.polygons) {
      for (const index of polygon.keys()) {
        const candidate = distanceOf(polygon, index);
        if (candidate < leastDistance) {
          leastDistance = candidate;
          nearest = { polygon, index };
        }
      }
    }
    return nearest;
  }

  /** @param {Point} point */
  #cornerAt(point) {
    return this.#nearest((polygon, index) => distance(point, polygon[index]));
  }

  /**
   * Adds a corner at a point if that is on an edge, and returns where the corner is.
   * @param {Point} point
   */
  #splitEdgeAt(point) {
    const edgeStart = this.#nearest((polygon, index) => distanceToEdge(point, edgeAt(polygon, index)));
    if (!edgeStart) {
      return undefined;
    }
    const { polygon } = edgeStart;
    const index = edgeStart.index + 1;
    polygon.splice(index, 0, point);
    return { polygon, index };
  }

  /**
   * Returns a function that drags what is at a point, or nothing if there is nothing.
   * It tries the os, the 12 o'clock mark, the corners, and then the edges, where it adds a corner to drag.
   * @param {Point} point
   * @returns {((to: Point) => void) | undefined}
   */
  #grabHandle(point) {
    const { marking } = this;
    const { os } = marking;
    if (os && this.#hits(point, os)) {
      return (to) => {
        marking.os = to;
      };
    }
    if (os && this.#hits(point, pointOnClock(marking, this.size, 12))) {
      return (to) => {
        marking.axis_degrees = Math.round(bearing(os, to));
      };
    }
    const corner = this.#cornerAt(point) ?? this.#splitEdgeAt(point);
    if (corner) {
      return (to) => {
        corner.polygon[corner.index] = to;
      };
    }
    return undefined;
  }
}
