package cervigram

import "math"

// An assigner solves assignment problems of up to MaxRegions a side by the
// Hungarian method, without allocating.
type assigner struct {
	// The prices are the method's dual variables. A cost less the prices of its row and column is its reduced cost.
	rowPrice, colPrice [MaxRegions]float64
	// colOf and rowOf hold the pairs that have been made, and −1 for a row or column that is free.
	colOf, rowOf [MaxRegions]int

	// The rest is the state of Dijkstra's search, for each column: the length of the shortest path to it so far, the
	// last row on that path, and whether the length is final.
	pathLength [MaxRegions]float64
	cameFrom   [MaxRegions]int
	settled    [MaxRegions]bool
}

// assign gives each row a column of its own at the least total cost. There must
// be no more rows than columns. The result is good until the next call.
func (a *assigner) assign(costs []float32, rows, cols int) []int {
	for col := range cols {
		a.rowOf[col] = -1
		a.colPrice[col] = 0
	}
	for row := range rows {
		a.rowPrice[row] = 0
		a.colOf[row] = -1
		// Going back along the path, each row takes the column that it reached and frees the one that it had.
		col := a.cheapestPath(costs, row, cols)
		for col >= 0 {
			taker := a.cameFrom[col]
			freed := a.colOf[taker]
			a.rowOf[col] = taker
			a.colOf[taker] = col
			col = freed
		}
	}
	return a.colOf[:rows]
}

// cheapestPath runs Dijkstra's search from a new row, through columns and the
// rows that hold them, and returns the first free column. It moves the prices so
// that no reduced cost is negative, and those on the path are 0.
func (a *assigner) cheapestPath(costs []float32, start, cols int) int {
	for col := range cols {
		a.pathLength[col] = math.Inf(1)
		a.settled[col] = false
	}
	row := start
	// next is the nearest column that is not settled, and length is that of the path to it.
	var next int
	var length float64
	for row >= 0 {
		next = -1
		for col := range cols {
			if a.settled[col] {
				continue
			}
			throughRow := length + float64(costs[row*cols+col]) - a.rowPrice[row] - a.colPrice[col]
			if throughRow < a.pathLength[col] {
				a.pathLength[col] = throughRow
				a.cameFrom[col] = row
			}
			if next < 0 || a.pathLength[col] < a.pathLength[next] {
				next = col
			}
		}
		a.settled[next] = true
		length = a.pathLength[next]
		row = a.rowOf[next]
	}
	a.rowPrice[start] += length
	for col := range cols {
		if a.settled[col] && col != next {
			a.rowPrice[a.rowOf[col]] += length - a.pathLength[col]
			a.colPrice[col] -= length - a.pathLength[col]
		}
	}
	return next
}
