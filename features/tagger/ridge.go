package tagger

import (
	"slices"

	"example.com/akin/internal/simd"
)

const (
	// ridgeWeight is small against a kernel whose diagonal is about 1. Accuracy is flat for a factor of five either way.
	ridgeWeight = 0.01
	// jitter keeps duplicate landmarks from making their kernel matrix singular.
	jitter = 1e-3
)

// A ridge is a kernel ridge regression by Nyström's method, factored so that any targets can be
// fitted cheaply. It is exact when every sample is a landmark.
type ridge struct {
	// z holds the samples in coordinates in which the fit to targets Y is z·zᵀ·Y.
	z simd.Matrix
	// The whiteners lead from a row of kernel values to those coordinates, first one and then the other.
	whiteners [2]simd.Matrix
}

// newRidge takes the kernel between each sample and each landmark, and overwrites it.
func newRidge(al *algebra, kernel simd.Matrix, landmarks []int) *ridge {
	among := simd.NewMatrix(len(landmarks), len(landmarks))
	for l, i := range landmarks {
		copy(among.Row(l), kernel.Row(i))
	}
	r := &ridge{z: kernel}
	r.whiteners[0] = al.whitener(among, jitter)
	al.transform(r.z, r.whiteners[0])
	r.whiteners[1] = al.whitener(al.cross(r.z, r.z), ridgeWeight)
	al.transform(r.z, r.whiteners[1])
	return r
}

// coefficients returns, for each column of targets, the weights that turn kernel values into its score.
func (r *ridge) coefficients(al *algebra, targets simd.Matrix) simd.Matrix {
	return al.mul(al.mul(al.cross(targets, r.z), r.whiteners[1]), r.whiteners[0])
}

// heldOut returns the scores that each sample would get from a fit to all samples outside its group.
// No refitting is needed: with H = z·zᵀ, a group's held-out residuals are (I − H)⁻¹ times its fitted ones.
func (r *ridge) heldOut(al *algebra, targets simd.Matrix, groups [][]int) simd.Matrix {
	scores := al.mulT(r.z, al.cross(targets, r.z))
	if al.err != nil {
		return scores
	}
	al.err = parallel(al.ctx, len(groups), func(g int) error {
		members, own := groups[g], &algebra{ctx: al.ctx}
		slack, residuals := simd.NewMatrix(len(members), len(members)), simd.NewMatrix(len(members), targets.Cols)
		for a, i := range members {
			for b, j := range members[:a+1] {
				slack.Row(a)[b] = -simd.Dot(r.z.Row(i), r.z.Row(j))
			}
			slack.Row(a)[a]++
			for c, target := range targets.Row(i) {
				residuals.Row(a)[c] = target - scores.Row(i)[c]
			}
		}
		w := own.whitener(slack, 1e-5)
		residuals = own.cross(w, own.mul(w, residuals))
		for a, i := range members {
			for c, target := range targets.Row(i) {
				scores.Row(i)[c] = target - residuals.Row(a)[c]
			}
		}
		return own.err
	})
	return scores
}

// largestGroup bounds the cubic cost of holding a group out. A larger one is no patient but a
// placeholder that many share, and is held out in parts.
const largestGroup = 512

// membersOf lists the samples of each group.
func membersOf(groups []int) (parts [][]int) {
	members := make([][]int, slices.Max(groups)+1)
	for i, g := range groups {
		members[g] = append(members[g], i)
	}
	for _, group := range members {
		parts = slices.AppendSeq(parts, slices.Chunk(group, largestGroup))
	}
	return parts
}
