package tagger

import (
	"context"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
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
	z algebra.Tall
	// The whiteners lead from a row of kernel values to those coordinates, first one and then the other.
	whiteners [2]storedSquare
}

// newRidge takes the kernel between each sample and each landmark, and overwrites it.
func newRidge(al *algebra.Algebra, space *scratch.Space, kernel algebra.Tall, landmarks []int) *ridge {
	amongLandmarks := simd.NewMatrix(len(landmarks), len(landmarks))
	for l, i := range landmarks {
		kernel.ReadRows(i, amongLandmarks.Row(l))
	}
	r := &ridge{z: kernel}
	whiten := func(covariance simd.Matrix, weight float32) storedSquare {
		whitener := al.Whitener(covariance, weight)
		al.MulTallT(r.z, r.z, whitener)
		return storeSquare(space, whitener)
	}
	r.whiteners[0] = whiten(amongLandmarks, jitter)
	r.whiteners[1] = whiten(al.CrossTall(r.z, r.z), ridgeWeight)
	return r
}

// coefficients returns, for each column of targets, the weights that turn kernel values into its score.
func (r *ridge) coefficients(al *algebra.Algebra, targets algebra.Tall) simd.Matrix {
	// These are the weights in the coordinates of z. The whiteners take them back to kernel values.
	weights := al.CrossTall(targets, r.z)
	weights = al.Mul(weights, r.whiteners[1].read())
	return al.Mul(weights, r.whiteners[0].read())
}

// scoreHeldOut sets scores to those that each sample would get from a fit to all samples outside its group.
func (r *ridge) scoreHeldOut(al *algebra.Algebra, scores, targets algebra.Tall, groups [][]int) {
	al.MulTallT(scores, r.z, al.CrossTall(targets, r.z))
	al.Each(len(groups), func(ctx context.Context, g int) error {
		return r.holdOutGroup(ctx, groups[g], targets, scores)
	})
}

// holdOutGroup replaces the fitted scores of a group's members with their held-out scores.
//
// No refitting is needed. With H = z·zᵀ among the members, their held-out residuals are (I − H)⁻¹ times their fitted
// residuals.
func (r *ridge) holdOutGroup(ctx context.Context, members []int, targets, scores algebra.Tall) error {
	// This keeps I − H invertible where rounding would make it singular.
	const leastRidge = 1e-5

	// system is the lower triangle of I − H.
	system := simd.NewMatrix(len(members), len(members))
	residuals := simd.NewMatrix(len(members), targets.Cols)
	z, release := algebra.Borrow(len(members), r.z.Cols)
	defer release()
	for row, i := range members {
		r.z.ReadRows(i, z.Row(row))
		for col := range row + 1 {
			system.Row(row)[col] = -simd.Dot(z.Row(row), z.Row(col))
		}
		system.Row(row)[row]++
		fitted := scores.Row(i)
		for class, target := range targets.Row(i) {
			residuals.Row(row)[class] = target - fitted[class]
		}
	}
	// Groups are held out in parallel, so each needs an algebra of its own to record an error in.
	al := algebra.New(ctx)
	w := al.Whitener(system, leastRidge)
	residuals = al.Cross(w, al.Mul(w, residuals))
	for row, i := range members {
		heldOut := targets.Row(i)
		for class, residual := range residuals.Row(row) {
			heldOut[class] -= residual
		}
		scores.WriteRows(i, heldOut)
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
