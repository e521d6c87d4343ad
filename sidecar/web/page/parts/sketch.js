// A marking while it is being drawn: what a press, a drag and a release do to it. It knows nothing of the screen.

import { bearing, contains, distance, distanceToEdge, edgeAt } from "./geometry.js";
import { pointOnClock } from "./outlines.js";
import { Steps } from "./steps.js";

/** @typedef {Akin.Point} Point */
/** @typedef {"adjust" | "os" | "lesion" | "hole" | "cervix"} Tool */

/** A polygon has at least this many corners. */
const minCorners = 3;

/** A press that adds more corners than this while it is held is a freehand stroke, and not an unsteady click. */
const maxCornersOfUnsteadyClick = 3;

/**
 * Returns a copy of a marking, or an empty one, in the one form that is compared and sent.
 * @param {Akin.Outlines} [marking]
 * @returns {Akin.Outlines}
 */
function copyOf(marking) {
  const regions = (marking?.regions ?? []).map(({ type, polygon, holes }) => {
    return { type, polygon, holes: holes?.length ? holes : undefined };
  });
  const os = marking?.os ?? undefined;
  return structuredClone({ os, axis_degrees: marking?.axis_degrees ?? 0, cervix: marking?.cervix, regions });
}

/**
 * @param {Akin.Outlines | undefined} a
 * @param {Akin.Outlines | undefined} b
 */
function isSameMarking(a, b) {
  return JSON.stringify(copyOf(a)) === JSON.stringify(copyOf(b));
}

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

  /** Each step is a drawing, as JSON. */
  #steps = new Steps(JSON.stringify(this.drawing));

  /** @type {Akin.Outlines | undefined} the marking as Akin has it */
  #saved;

  /** Whether the open outline is a freehand stroke, which closes on release. */
  #isFreehand = false;

  /**
   * @param {Akin.Size} size of the photograph
   * @param {(hasOtherShape: boolean) => void} onChange is called after each step; an open outline changes no shape
   */
  constructor(size, onChange) {
    this.size = size;
    this.onChange = onChange;
  }

  /** Whether anything is drawn that is not saved. */
  get edited() {
    return this.openOutline.length > 0 || !isSameMarking(this.marking, this.#saved);
  }

  get canUndo() {
    return this.#steps.canUndo;
  }

  get canRedo() {
    return this.#steps.canRedo;
  }

  /** @returns {Akin.Drawing} a copy of all that is drawn, the open outline included */
  get drawing() {
    const marking = copyOf(this.marking);
    if (this.openOutline.length === 0) {
      return { marking };
    }
    return { marking, open_outline: [...this.openOutline], tool: this.tool };
  }

  /** @returns {string | undefined} why the open outline cannot be closed, if it cannot */
  get obstacleToClosing() {
    if (this.openOutline.length < minCorners) {
      return "it has fewer than three corners";
    }
    if (this.tool === "hole" && !this.#regionRoundOutline()) {
      return "a hole must lie inside a lesion";
    }
    return undefined;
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
   * Starts again from a saved marking or from an empty one, and calls no onChange.
   * @param {Akin.Outlines} [saved]
   * @param {Akin.Drawing} [draft] is shown as the first step from there
   */
  load(saved, draft) {
    this.#saved = saved;
    this.#show({ marking: copyOf(saved) });
    this.#steps = new Steps(JSON.stringify(this.drawing));
    if (draft) {
      this.#show(draft);
      this.#steps.add(JSON.stringify(this.drawing));
    }
  }

  /**
   * Puts another drawing in place of this one, as one step.
   * @param {Akin.Drawing} drawing
   */
  replace(drawing) {
    this.commit();
    this.#show(drawing);
    this.commit();
  }

  /**
   * Goes to a saved marking or to an empty one, as one step.
   * @param {Akin.Outlines} [saved]
   */
  revertTo(saved) {
    this.#saved = saved;
    this.replace({ marking: copyOf(saved) });
  }

  /**
   * Notes that Akin has saved a marking. Whatever has been drawn since it was sent stays.
   * @param {Akin.Outlines} sent
   * @param {Akin.Outlines} saved may differ, since Akin closes the loops that overshoot their start
   */
  noteSaved(sent, saved) {
    this.#saved = saved;
    if (isSameMarking(this.marking, sent) && !this.dragTo) {
      this.marking = copyOf(saved);
      this.#steps.current = JSON.stringify(this.drawing);
    }
  }

  /**
   * Changes the tool. An open outline is closed if it can be, and otherwise dropped.
   * @param {Tool} tool
   */
  selectTool(tool) {
    if (tool !== this.tool) {
      this.closeOutline();
      this.#startTool(tool);
      this.commit();
    }
  }

  /** Drops the open outline, as one step. */
  dropOutline() {
    this.commit();
    this.#startTool("adjust");
    this.commit();
  }

  /** Makes what has changed since the last commit one step for undo. */
  commit() {
    const state = JSON.stringify(this.drawing);
    const before = this.#steps.current;
    if (state !== before) {
      this.#steps.add(state);
      this.#announceChangeFrom(before);
    }
  }

  undo() {
    this.#goThroughSteps(() => this.#steps.undo());
  }

  redo() {
    this.#goThroughSteps(() => this.#steps.redo());
  }

  /** @param {() => void} move */
  #goThroughSteps(move) {
    // A drag may be under way.
    this.commit();
    const before = this.#steps.current;
    move();
    if (this.#steps.current !== before) {
      this.#show(JSON.parse(this.#steps.current));
      this.#announceChangeFrom(before);
    }
  }

  /** @param {string} before the step that has been left */
  #announceChangeFrom(before) {
    this.onChange(!isSameMarking(this.marking, JSON.parse(before).marking));
  }

  /** @param {Akin.Drawing} drawing */
  #show({ marking, open_outline = [], tool }) {
    this.marking = copyOf(marking);
    this.#startTool(tool ?? (this.marking.os ? "adjust" : "os"));
    this.openOutline = [...open_outline];
  }

  /**
   * Takes up a tool, with no open outline and no drag.
   * @param {Tool} tool
   */
  #startTool(tool) {
    this.tool = tool;
    this.openOutline = [];
    this.dragTo = undefined;
    this.#isFreehand = false;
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
      this.#startTool(this.marking.regions.length > 0 ? "adjust" : "lesion");
    }
    this.#isFreehand = false;
    this.commit();
  }

  /** Adds the open outline to the marking as a lesion, the cervix or a hole, if it can be closed. */
  closeOutline() {
    const { openOutline, marking } = this;
    if (this.obstacleToClosing) {
      return;
    }
    const region = this.#regionRoundOutline();
    if (this.tool === "lesion") {
      marking.regions.push({ type: "acetowhite", polygon: openOutline });
    } else if (this.tool === "cervix") {
      marking.cervix = openOutline;
    } else if (region) {
      region.holes ??= [];
      region.holes.push(openOutline);
    }
    this.#startTool("adjust");
    this.commit();
  }

  /** Returns the topmost region in which the open outline starts. As a hole, it would belong to that. */
  #regionRoundOutline() {
    return this.marking.regions.findLast(({ polygon }) => contains(polygon, this.openOutline[0]));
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
