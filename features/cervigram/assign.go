package cervigram

import "math"

// An assigner solves assignment problems of up to MaxRegions a side by the
// Hungarian method, without allocating.
type assigner struct {
	rowPrice, colPrice, reach [MaxRegions]float64
	colOf, rowOf, cameFrom    [MaxRegions]int
	settled                   [MaxRegions]bool
}

// assign gives each row a column of its own at the least total cost. There must
// be no more rows than columns. The result is good until the next call.
func (a *assigner) assign(costs []float32, rows, cols int) []int {
	for col := range cols {
		a.rowOf[col], a.colPrice[col] = -1, 0
	}
	for row := range rows {
		a.rowPrice[row], a.colOf[row] = 0, -1
		// Each row on the path takes the column that it reached, and frees its own.
		for col := a.cheapestPath(costs, row, cols); col >= 0; {
			r := a.cameFrom[col]
			a.rowOf[col], a.colOf[r], col = r, col, a.colOf[r]
		}
	}
	return a.colOf[:rows]
}

// cheapestPath runs Dijkstra's search from a new row, through columns and the
// rows that hold them, and returns the first free column. It moves the prices so
// that no cost less its two prices is negative, and those on the path are 0.
func (a *assigner) cheapestPath(costs []float32, start, cols int) int {
	for col := range cols {
		a.reach[col], a.settled[col] = math.Inf(1), false
	}
	row, length, next := start, 0.0, 0
	for row >= 0 {
		next = -1
		for col := range cols {
			if a.settled[col] {
				continue
			}
			if d := length + float64(costs[row*cols+col]) - a.rowPrice[row] - a.colPrice[col]; d < a.reach[col] {
				a.reach[col], a.cameFrom[col] = d, row
			}
			if next < 0 || a.reach[col] < a.reach[next] {
				next = col
			}
		}
		a.settled[next], length, row = true, a.reach[next], a.rowOf[next]
	}
	a.rowPrice[start] += length
	for col := range cols {
		if a.settled[col] && col != next {
			a.rowPrice[a.rowOf[col]] += length - a.reach[col]
			a.colPrice[col] -= length - a.reach[col]
		}
	}
	return next
}
