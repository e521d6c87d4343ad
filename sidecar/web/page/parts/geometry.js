// Points, edges and polygons in the plane.

/** @typedef {Akin.Point} Point */

/**
 * @param {Point} a
 * @param {Point} b
 */
export function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/**
 * Returns the ends of the edge that starts at one of a polygon's corners. The last edge ends at the first corner.
 * @param {Point[]} polygon
 * @param {number} index
 * @returns {[start: Point, end: Point]}
 */
export function edgeAt(polygon, index) {
  return [polygon[index], polygon[(index + 1) % polygon.length]];
}

/**
 * Returns the distance from a point to the nearest point of an edge.
 * @param {Point} point
 * @param {[start: Point, end: Point]} edge
 */
export function distanceToEdge(point, [start, end]) {
  const dx = end[0] - start[0];
  const dy = end[1] - start[1];
  const lengthSquared = dx * dx + dy * dy;
  if (lengthSquared === 0) {
    return distance(point, start);
  }
  // The point is projected onto the edge's line, where 0 is the start and 1 is the end.
  const projected = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / lengthSquared;
  const along = Math.min(1, Math.max(0, projected));
  return distance(point, [start[0] + along * dx, start[1] + along * dy]);
}

/**
 * Tells whether a point is inside a polygon. It is if a ray from it to the right crosses an odd number of edges.
 * @param {Point[]} polygon
 * @param {Point} point
 */
export function contains(polygon, [x, y]) {
  let crossings = 0;
  for (const index of polygon.keys()) {
    const [[startX, startY], [endX, endY]] = edgeAt(polygon, index);
    const startsBelow = startY > y;
    const endsBelow = endY > y;
    if (startsBelow === endsBelow) {
      continue;
    }
    const crossingX = startX + ((y - startY) * (endX - startX)) / (endY - startY);
    if (x < crossingX) {
      crossings++;
    }
  }
  return crossings % 2 === 1;
}

/**
 * Returns the direction from a centre to a point, in degrees clockwise from straight up. The y axis points down.
 * @param {Point} centre
 * @param {Point} point
 */
export function bearing(centre, point) {
  const radians = Math.atan2(point[0] - centre[0], centre[1] - point[1]);
  return (radians * 180) / Math.PI;
}
