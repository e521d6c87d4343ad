package box

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/internal/simd"
)

const (
	// freedoms is the number of ways in which a pose can move: along x and y, in scale and in tilt.
	freedoms = 4
	// probe is the move, in cells, over which the slope of a description is measured.
	probe = 0.3
	// damping keeps a pose still in a freedom that the query says little about, as along the shaft of a bone.
	damping = 0.003
	// overshoot lengthens each step. Two people's anatomy agrees only in part, so the steps come out too short.
	overshoot = 1.5
	mostSteps = 4
)

// A template is the query's description on a grid, with what is needed to align a candidate with it.
//
// The method is Lucas and Kanade's, in its inverse compositional form and on descriptions in place of pixels.
type template struct {
	*grid
	query description
	// steps has a row for each freedom. Its product with the difference between a candidate's description and the
	// query's says how far the candidate is displaced in that freedom.
	steps [freedoms][]float32
}

func newTemplate(w *workspace, g *grid, query picture) *template {
	t := &template{grid: g, query: g.describe(w, query, samePlace)}

	// Each row of slopes is how the description changes with one freedom.
	slopes := mat.NewDense(freedoms, len(t.query), nil)
	for freedom := range freedoms {
		var amounts [freedoms]float64
		amounts[freedom] = probe
		ahead := g.describe(w, query, samePlace.moved(t.moveOf(amounts), g.centre))
		amounts[freedom] = -probe
		behind := g.describe(w, query, samePlace.moved(t.moveOf(amounts), g.centre))
		for n := range ahead {
			slopes.Set(freedom, n, float64(ahead[n]-behind[n])/(2*probe))
		}
	}

	var normal, steps mat.Dense
	normal.Mul(slopes, slopes.T())
	for freedom := range freedoms {
		normal.Set(freedom, freedom, normal.At(freedom, freedom)+damping)
	}
	// A damped normal matrix is positive definite, so there is always a solution.
	_ = steps.Solve(&normal, slopes)
	for freedom := range freedoms {
		t.steps[freedom] = make([]float32, len(t.query))
		for n, step := range steps.RawRowView(freedom) {
			t.steps[freedom][n] = float32(step)
		}
	}
	return t
}

// moveOf returns the move by so much in each freedom. An amount of 1 takes a typical point of the grid one cell away.
func (t *template) moveOf(amounts [freedoms]float64) move {
	cell := math.Sqrt(real(t.cellSize()) * imag(t.cellSize()))
	// This is the root mean square distance of a rectangle's points from its centre.
	radius := math.Hypot(real(t.size), imag(t.size)) / math.Sqrt(12)
	return move{
		shift:  times(complex(amounts[0], amounts[1]), cell),
		growth: times(complex(amounts[2], amounts[3]), cell/radius),
	}
}

// A fit is a candidate at some pose under a template.
type fit struct {
	pose        pose
	description description
	// cosine is that between the candidate's description and the query's.
	cosine float32
}

func (t *template) fitAt(w *workspace, candidate picture, p pose) fit {
	d := t.describe(w, candidate, p)
	return fit{pose: p, description: d, cosine: simd.Dot(d, t.query)}
}

// align improves a pose step by step, for as long as that makes the candidate more like the query.
func (t *template) align(w *workspace, candidate picture, start pose) fit {
	best := t.fitAt(w, candidate, start)
	for range mostSteps {
		var amounts [freedoms]float64
		for freedom, step := range t.steps {
			displaced := simd.Dot(step, best.description) - simd.Dot(step, t.query)
			amounts[freedom] = -overshoot * float64(displaced)
		}
		next := best.pose.moved(t.moveOf(amounts), t.centre)
		if !isPlausible(next) {
			break
		}
		tried := t.fitAt(w, candidate, next)
		if tried.cosine <= best.cosine {
			break
		}
		best = tried
	}
	return best
}

// isPlausible reports whether two radiographs of one body part can differ by this pose.
func isPlausible(p pose) bool {
	const (
		largestScale = 1.7
		largestTilt  = 25 * math.Pi / 180
	)
	return max(p.scale(), 1/p.scale()) <= largestScale && math.Abs(p.tilt()) <= largestTilt
}
