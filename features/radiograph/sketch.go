package radiograph

import (
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

// An Exemplar is an upright image, in the form in which Likeness compares others with it.
type Exemplar struct {
	shapes            []int8
	length, logAspect float64
}

// NewExemplar makes one of an image's Even cues, whose memory it shares.
func NewExemplar(even []int8) Exemplar {
	shapes := even[:sketchLen]
	return Exemplar{
		shapes:    shapes,
		length:    math.Sqrt(float64(simd.DotInt8(shapes, shapes)) + leastSquaredLength),
		logAspect: float64(even[EvenLen-1]) / aspectGain,
	}
}

// Likeness says, for each of the turns, how much the image resembles its nearest exemplars once that turn is undone.
// A likeness is at most 1.
//
// It is an estimate from a sketch, and costs a small part of what the Cues of the turned pixels do.
func (v *View) Likeness(turns []Turn, exemplars []Exemplar) map[Turn]float64 {
	// aspectWeight is what a squared difference in the logarithm of the aspect takes from a likeness.
	const aspectWeight = 0.05

	sketches := v.sketches(turns)
	// The likeness of a turn is the mean of that to its nearest exemplar and that to the next.
	nearest := make([]float64, len(turns))
	next := make([]float64, len(turns))
	for _, e := range exemplars {
		for i, s := range sketches {
			cosine := float64(simd.DotInt8(s.shapes, e.shapes)) / (sketchScale * e.length)
			aspectGap := s.logAspect - e.logAspect
			likeness := cosine - aspectWeight*aspectGap*aspectGap
			next[i] = max(next[i], min(nearest[i], likeness))
			nearest[i] = max(nearest[i], likeness)
		}
	}

	byTurn := map[Turn]float64{}
	for i, turn := range turns {
		byTurn[turn] = (nearest[i] + next[i]) / 2
	}
	return byTurn
}

// A sketch is a rough estimate of an image's Even cues. It rests on a small sample of the patches, without any tilt.
type sketch struct {
	// shapes estimates the first sketchLen of the cues. As a vector, it has the length sketchScale.
	shapes    []int8
	logAspect float64
}

const (
	// sketchLen covers the 24 leading principal components of each word.
	sketchLen   = 24 * words
	sketchScale = CueScale / 2
)

// sketchSteps is the distance in cells between the patches that a sketch samples, for each of the cellGrids.
var sketchSteps = [len(cellGrids)]int{2, 3, 4}

// sketches returns the sketch that the image has once each of the turns is undone. It turns patches, not pixels.
func (v *View) sketches(turns []Turn) []sketch {
	grids := v.upright().grids
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	sample := w.samplePatches(grids)

	sketches := make([]sketch, len(turns))
	for n, turn := range turns {
		shapes := w.shapes.Reuse(2, shapeLen)
		builtinVocabulary().shapes(w, turnedPatches{sample: sample, turn: turn}, largeShares, shapes)
		even := shapes.Row(0)[:sketchLen]
		for i, mirrored := range shapes.Row(1)[:sketchLen] {
			even[i] += mirrored
		}
		gain := sketchScale / sqrt(simd.Dot(even, even)+leastSquaredLength)
		sketches[n].shapes = appendBytes(make([]int8, 0, sketchLen), even, gain)
		sketches[n].logAspect = math.Log(v.field().aspect())
		if turn.isSideways() {
			sketches[n].logAspect *= -1
		}
	}
	return sketches
}

// A sampledPatch holds what eachPatch tells about one patch.
type sampledPatch struct {
	roots      [patchLen]float32
	gain, x, y float32
}

// samplePatches returns evenly spaced patches of each grid. They are valid until the next call.
func (w *workspace) samplePatches(g grids) []sampledPatch {
	w.sample = w.sample[:0]
	for i, grid := range g {
		step := sketchSteps[i]
		// Patches overhang the grid by one cell on each side, and eachPatch visits them column by column.
		const overhang = 2
		columns := grid.Cols + overhang + 1 - patchSide
		rows := grid.Rows/directions + overhang + 1 - patchSide
		// The sample is centred as nearly as the step allows.
		firstColumn := (columns - 1) % step / 2
		firstRow := (rows - 1) % step / 2
		n := 0
		w.eachPatch(grid, func(roots []float32, gain, x, y float32) {
			column, row := n/rows, n%rows
			if column%step == firstColumn && row%step == firstRow {
				w.sample = append(w.sample, sampledPatch{roots: [patchLen]float32(roots), gain: gain, x: x, y: y})
			}
			n++
		})
	}
	return w.sample
}

// turnedPatches are the patches of a sample as they lie once a turn is undone.
type turnedPatches struct {
	sample []sampledPatch
	turn   Turn
}

func (p turnedPatches) visitPatches(_ *workspace, visit func(roots []float32, gain, x, y float32)) {
	var destinations [patchLen]int
	for i := range destinations {
		destinations[i] = i
		for range p.turn / QuarterRight {
			destinations[i] = anticlockwiseIndex(destinations[i])
		}
	}
	var roots [patchLen]float32
	for n := range p.sample {
		patch := &p.sample[n]
		for i, to := range &destinations {
			roots[to] = patch.roots[i]
		}
		x, y := patch.x, patch.y
		for range p.turn / QuarterRight {
			x, y = y, -x
		}
		visit(roots[:], patch.gain, x, y)
	}
}

// anticlockwiseIndex returns where value i of a patch lies after a quarter turn anticlockwise.
func anticlockwiseIndex(i int) int {
	cell, direction := i/directions, i%directions
	y, x := cell/patchSide, cell%patchSide
	turnedX, turnedY := y, patchSide-1-x
	turnedDirection := (direction + directions - directions/4) % directions
	return (turnedY*patchSide+turnedX)*directions + turnedDirection
}

// clone returns a copy of the grids that outlives their workspace.
func (g grids) clone() grids {
	for i := range g {
		g[i].Data = slices.Clone(g[i].Data)
	}
	return g
}
