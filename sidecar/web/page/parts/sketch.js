// A marking while it is being drawn: what a press, a move and a release do to it. It knows nothing of the screen.

import { onClock } from "./outlines.js";

/** @typedef {Akin.Point} Point */
/** @typedef {"edit" | "os" | "lesion" | "hole" | "cervix"} Tool */

/** @type {(a: Point, b: Point) => number} */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(p: Point, a: Point, b: Point) => number} the distance from p to the edge from a to b */
function fromEdge(p, a, b) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const t = Math.min(1, Math.max(0, ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy || 1)));
  return apart(p, [a[0] + t * dx, a[1] + t * dy]);
}

/** @type {(ring: Point[], p: Point) => boolean} by the even-odd rule */
const encloses = (ring, [x, y]) =>
  ring.filter(([ax, ay], n) => {
    const [bx, by] = ring[(n + 1) % ring.length];
    return ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  }).length % 2 === 1;

export class Sketch {
  /** @type {Akin.Outlines} */
  marking = { axis_degrees: 0, regions: [] };
  /** @type {Tool} */
  tool = "os";
  /** @type {Point[]} the outline that is not closed yet */
  trail = [];
  /** @type {((to: Point) => void) | undefined} moves what is being dragged */
  held;
  /** How near a press must come to a handle, in the image's pixels. */
  reach = 1;
  /** @type {string[]} */
  #history = [];
  #settled = "";
  /** The trail was dragged, and so closes on release. */
  #freehand = false;

  /**
   * @param {Akin.Size} size
   * @param {() => void} changed is called when a change is complete
   */
  constructor(size, changed) {
    this.size = size;
    this.changed = changed;
  }

  get edited() {
    return this.#history.length > 0;
  }

  get rings() {
    const { cervix, regions } = this.marking;
    return [...regions.flatMap(({ polygon, holes = [] }) => [polygon, ...holes]), ...(cervix ? [cervix] : [])];
  }

  /**
   * Starts afresh.
   * @param {Akin.Outlines} [marking]
   */
  load(marking) {
    this.marking = structuredClone({ axis_degrees: 0, ...marking, regions: marking?.regions ?? [] });
    this.#history = [];
    this.#settled = JSON.stringify(this.marking);
    this.use(this.marking.os ? "edit" : "os");
  }

  /** @param {Tool} tool */
  use(tool) {
    this.tool = tool;
    this.trail = [];
    this.held = undefined;
  }

  /** Makes what has changed since the last call one step for undo. */
  commit() {
    const now = JSON.stringify(this.marking);
    if (now !== this.#settled) {
      this.#history.push(this.#settled);
      this.#settled = now;
      this.changed();
    }
  }

  undo() {
    const before = this.trail.pop() ? undefined : this.#history.pop();
    if (before) {
      this.marking = JSON.parse((this.#settled = before));
      this.changed();
    }
  }

  /** @param {Point} p */
  press(p) {
    if (this.tool === "os") {
      this.held = (to) => (this.marking.os = to);
      this.held(p);
    } else if (this.tool === "edit") {
      this.held = this.#grab(p);
    } else if (this.trail.length > 2 && apart(p, this.trail[0]) < this.reach) {
      this.close();
    } else {
      this.#extend(p);
      const pressed = this.trail.length;
      this.held = (to) => {
        this.#extend(to);
        this.#freehand = this.trail.length > pressed + 3;
      };
    }
  }

  release() {
    const { held, tool } = this;
    this.held = undefined;
    if (this.#freehand) {
      this.close();
    } else if (held && tool === "os") {
      this.use(this.marking.regions.length ? "edit" : "lesion");
    }
    this.#freehand = false;
    this.commit();
  }

  /** Ends the trail as a lesion, a hole or the cervix. */
  close() {
    const { trail, marking } = this;
    if (trail.length < 3) {
      return;
    }
    if (this.tool === "lesion") {
      marking.regions.push({ type: "acetowhite", polygon: trail });
    } else if (this.tool === "cervix") {
      marking.cervix = trail;
    } else {
      const region = marking.regions.findLast(({ polygon }) => encloses(polygon, trail[0]));
      if (region) {
        region.holes = [...(region.holes ?? []), trail];
      }
    }
    this.use("edit");
    this.commit();
  }

  /**
   * Removes the corner at a point. A hole goes with its third last corner; other outlines keep three.
   * @param {Point} p
   */
  erase(p) {
    const corner = this.#corner(p);
    if (corner && corner.ring.length > 3) {
      corner.ring.splice(corner.n, 1);
    } else if (corner) {
      this.marking.regions.forEach((region) => (region.holes &&= region.holes.filter((hole) => hole !== corner.ring)));
    }
    this.commit();
  }

  /** @param {Point} p */
  #extend(p) {
    const last = this.trail.at(-1);
    if (!last || apart(p, last) >= this.reach) {
      this.trail.push(p);
    }
  }

  /** @param {(ring: Point[], n: number) => number} distance */
  #nearest(distance) {
    const near = this.rings.flatMap((ring) => ring.map((_, n) => ({ ring, n, distance: distance(ring, n) })));
    return near.filter((place) => place.distance < this.reach).sort((a, b) => a.distance - b.distance).at(0);
  }

  /** @param {Point} p */
  #corner(p) {
    return this.#nearest((ring, n) => apart(p, ring[n]));
  }

  /**
   * @param {Point} p
   * @returns {((to: Point) => void) | undefined}
   */
  #grab(p) {
    const { marking } = this;
    const { os } = marking;
    if (os && apart(p, os) < this.reach) {
      return (to) => (marking.os = to);
    }
    if (os && apart(p, onClock(marking, this.size, 12)) < this.reach) {
      return ([x, y]) => (marking.axis_degrees = Math.round((Math.atan2(x - os[0], os[1] - y) * 180) / Math.PI));
    }
    const corner = this.#corner(p);
    if (corner) {
      return (to) => (corner.ring[corner.n] = to);
    }
    const edge = this.#nearest((ring, n) => fromEdge(p, ring[n], ring[(n + 1) % ring.length]));
    edge?.ring.splice(edge.n + 1, 0, p);
    return edge && ((to) => (edge.ring[edge.n + 1] = to));
  }
}
