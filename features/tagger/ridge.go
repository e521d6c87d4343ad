package tagger

import (
	"context"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/internal/simd"
)

const (
	// ridgeWeight is the strength of the regularisation. It is small against a kernel whose diagonal is about 1.
	// Accuracy is flat for a factor of five either way.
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
func newRidge(al *algebra.Algebra, kernel simd.Matrix, landmarks []int) *ridge {
	amongLandmarks := simd.NewMatrix(len(landmarks), len(landmarks))
	for l, i := range landmarks {
		copy(amongLandmarks.Row(l), kernel.Row(i))
	}
	r := &ridge{z: kernel}
	r.whiteners[0] = al.Whitener(amongLandmarks, jitter)
	al.Transform(r.z, r.whiteners[0])
	r.whiteners[1] = al.Whitener(al.Cross(r.z, r.z), ridgeWeight)
	al.Transform(r.z, r.whiteners[1])
	return r
}

// coefficients returns, for each column of targets, the weights that turn kernel values into its score.
func (r *ridge) coefficients(al *algebra.Algebra, targets simd.Matrix) simd.Matrix {
	// These are the weights in the coordinates of z. The whiteners take them back to kernel values.
	weights := al.Cross(targets, r.z)
	weights = al.Mul(weights, r.whiteners[1])
	return al.Mul(weights, r.whiteners[0])
}

// heldOut returns the scores that each sample would get from a fit to all samples outside its group.
func (r *ridge) heldOut(al *algebra.Algebra, targets simd.Matrix, groups [][]int) simd.Matrix {
	scores := al.MulT(r.z, al.Cross(targets, r.z))
	al.Each(len(groups), func(ctx context.Context, g int) error {
		return r.holdOutGroup(ctx, groups[g], targets, scores)
	})
	return scores
}

// holdOutGroup replaces the fitted scores of a group's members with their held-out scores.
//
// No refitting is needed. With H = z·zᵀ among the members, their held-out residuals are (I − H)⁻¹ times their fitted
// residuals.
func (r *ridge) holdOutGroup(ctx context.Context, members []int, targets, scores simd.Matrix) error {
	// This keeps I − H invertible where rounding would make it singular.
	const leastRidge = 1e-5

	// system is the lower triangle of I − H.
	system := simd.NewMatrix(len(members), len(members))
	residuals := simd.NewMatrix(len(members), targets.Cols)
	for row, i := range members {
		for col, j := range members[:row+1] {
			system.Row(row)[col] = -simd.Dot(r.z.Row(i), r.z.Row(j))
		}
		system.Row(row)[row]++
		for class, target := range targets.Row(i) {
			residuals.Row(row)[class] = target - scores.Row(i)[class]
		}
	}
	// Groups are held out in parallel, so each needs an algebra of its own to record an error in.
	al := algebra.New(ctx)
	w := al.Whitener(system, leastRidge)
	residuals = al.Cross(w, al.Mul(w, residuals))
	for row, i := range members {
		for class, target := range targets.Row(i) {
			scores.Row(i)[class] = target - residuals.Row(row)[class]
		}
	}
	return al.Err
}

// largestGroup bounds the cubic cost of holding a group out. A larger group is not a real patient but a
// placeholder ID that many share, and is held out in parts.
const largestGroup = 512

// membersOf lists the samples of each group, given the group of each sample. It splits a group above largestGroup.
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
