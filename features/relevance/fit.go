package relevance

import (
	"context"
	"maps"
	"math"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/simd"
)

// findingRidge is the strength of the regularisation, for vectors of length 1. Half or twice as much does as well.
const findingRidge = 0.6

// A trainingSet has a row for each example, and after those one for each mirror image that there is room for.
type trainingSet struct {
	examples     []Example
	exampleOfRow []int
	scale        *scale
	vectors      simd.Matrix
	// kernel has the inner products of the vectors, plus 1. That constant gives a fit its bias.
	kernel simd.Matrix
}

func newTrainingSet(al *algebra.Algebra, examples []Example) *trainingSet {
	t := &trainingSet{examples: examples}
	var rows []tagger.Case
	for n := range examples {
		rows = append(rows, examples[n].Case)
		t.exampleOfRow = append(t.exampleOfRow, n)
	}
	for n, example := range examples {
		if example.Mirrored != nil && len(rows) < MaxExamples {
			rows = append(rows, tagger.Case{Signature: *example.Mirrored, Embedding: example.Embedding})
			t.exampleOfRow = append(t.exampleOfRow, n)
		}
	}
	t.scale = fitScale(rows)
	t.vectors = t.scale.matrix(rows)
	t.kernel = al.MulT(t.vectors, t.vectors)
	for i := range t.kernel.Data {
		t.kernel.Data[i]++
	}
	return t
}

// fit fits a ridge regression to some of the examples. Nothing in the result depends on the others' values.
func (t *trainingSet) fit(al *algebra.Algebra, uses func(example int) bool) fit {
	var rows []int
	var used []*Example
	for row, example := range t.exampleOfRow {
		if uses(example) {
			rows = append(rows, row)
			used = append(used, &t.examples[example])
		}
	}
	targets := targetsOf(used)

	// The inverse of the regularised kernel is whitenerᵀ·whitener.
	whitener := al.Whitener(submatrix(t.kernel, rows), findingRidge)
	coefficients := al.Cross(whitener, al.Mul(whitener, targets))
	ofAllRows := simd.NewMatrix(t.kernel.Rows, targets.Cols)
	bias := make([]float32, targets.Cols)
	for n, row := range rows {
		for column, coefficient := range coefficients.Row(n) {
			ofAllRows.Row(row)[column] = coefficient
			bias[column] += coefficient
		}
	}
	f := fit{
		Weights: al.Cross(ofAllRows, t.vectors),
		Bias:    bias,
		// These scores are held out already for the examples that are not used.
		HeldOut: al.Mul(algebra.RowsOf(t.kernel, 0, len(t.examples)), ofAllRows),
	}

	factor := algebra.Transposed(whitener)
	patients := groupByPatient(used)
	al.Each(len(patients), func(ctx context.Context, p int) error {
		members := patients[p]
		residuals, err := heldOutResiduals(ctx, pickRows(factor, members), pickRows(coefficients, members))
		for n, member := range members {
			isMirrored := rows[member] >= len(t.examples)
			if isMirrored {
				continue
			}
			for column, target := range targets.Row(member) {
				f.HeldOut.Row(rows[member])[column] = target - residuals.Row(n)[column]
			}
		}
		return err
	})
	f.normalise()
	return f
}

// heldOutResiduals returns by how much a fit without one patient would miss that patient's targets.
//
// No refitting is needed. The residuals are the patient's coefficients, times the inverse of the patient's block in the
// inverse of the regularised kernel. That block is factor·factorᵀ.
func heldOutResiduals(ctx context.Context, factor, coefficients simd.Matrix) (simd.Matrix, error) {
	const leastRidge = 1e-7
	block := simd.NewMatrix(factor.Rows, factor.Rows)
	for i := range block.Rows {
		for j := range block.Cols {
			block.Row(i)[j] = simd.Dot(factor.Row(i), factor.Row(j))
		}
	}
	al := algebra.New(ctx)
	whitener := al.Whitener(block, leastRidge)
	residuals := al.Cross(whitener, al.Mul(whitener, coefficients))
	return residuals, al.Err
}

// normalise scales a fit so that the scores of the examples have a root mean square length of 1.
func (f *fit) normalise() {
	var meanSquare float64
	for _, value := range f.HeldOut.Data {
		meanSquare += float64(value*value) / float64(f.HeldOut.Rows)
	}
	gain := float32(1 / math.Sqrt(meanSquare+tiny))
	for _, values := range [][]float32{f.Weights.Data, f.Bias, f.HeldOut.Data} {
		for i := range values {
			values[i] *= gain
		}
	}
}

// groupByPatient returns the indexes of each patient's examples. The patients are in alphabetical order.
func groupByPatient(examples []*Example) (groups [][]int) {
	byPatient := map[string][]int{}
	for n, example := range examples {
		byPatient[example.Patient] = append(byPatient[example.Patient], n)
	}
	for _, patient := range slices.Sorted(maps.Keys(byPatient)) {
		groups = append(groups, byPatient[patient])
	}
	return groups
}

// submatrix copies the rows and the columns of a square matrix that have some indexes.
func submatrix(m simd.Matrix, indexes []int) simd.Matrix {
	out := simd.NewMatrix(len(indexes), len(indexes))
	for i, row := range indexes {
		from, to := m.Row(row), out.Row(i)
		for j, column := range indexes {
			to[j] = from[column]
		}
	}
	return out
}

func pickRows(m simd.Matrix, rows []int) simd.Matrix {
	out := simd.NewMatrix(len(rows), m.Cols)
	for i, row := range rows {
		copy(out.Row(i), m.Row(row))
	}
	return out
}
