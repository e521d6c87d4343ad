package propose

import (
	"errors"
	"image"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/features/encoder"
	"example.com/akin/internal/simd"
)

// An Encoder is the pretrained network of package encoder, which makes the outlines better.
type Encoder interface {
	PatchTokens(img image.Image, grid image.Point, blocks ...int) [][]float32
}

// patchBlocks are the encoder's blocks whose tokens are used. Later ones add nothing to these.
var patchBlocks = [...]int{4, 6, 8}

const (
	// patchGridSide is the number of patches along the photograph's long side.
	patchGridSide = 24
	// patchFeatures is the length of a patch's row of features: its tokens, and the constant 1.
	patchFeatures = len(patchBlocks)*encoder.TokenLen + 1
	// ridgePenalty is added to each feature's variance, as a share of it.
	ridgePenalty = 0.03
	// patchGain brings a patch's score, which is fitted to −1 and 1, to the scale of the networks' log odds.
	patchGain = 8
	// patchShift makes up for least squares, which leaves a small lesion's score below 0.
	patchShift = 0.05
)

// WithEncoder returns the scene with the encoder's description of the photograph that it was made from.
func (s Scene) WithEncoder(e Encoder, img image.Image) Scene {
	tokens := e.PatchTokens(img, s.patchGrid(), patchBlocks[:]...)
	s.patches = simd.NewMatrix(len(tokens), patchFeatures)
	for p, token := range tokens {
		row := s.patches.Row(p)
		copy(row, token)
		row[patchFeatures-1] = 1
	}
	return s
}

func (s Scene) hasPatches() bool { return s.patches.Rows > 0 }

func (s Scene) patchGrid() image.Point { return plane.Fit(s.size, patchGridSide) }

// A patchModel is a linear function of a patch's features, which is positive where it is acetowhite.
type patchModel []float32

// score returns what the patches add to each cell's log odds of being acetowhite.
func (weights patchModel) score(s Scene) plane.Plane {
	grid := s.patchGrid()
	scores := plane.New(grid.X, grid.Y).Map(func(p int) float32 {
		return patchGain * (simd.Dot(s.patches.Row(p), weights) + patchShift)
	})
	// A patch is about three cells wide, so the blur interpolates between the patches.
	return scores.Resize(s.light.W, s.light.H).Blur(1)
}

// fitPatches fits a patchModel by ridge regression. It returns nil if no outlined example has patches.
func fitPatches(examples []Labelled) (patchModel, error) {
	// These are the two sides of the normal equations, XᵀX and Xᵀy.
	products := mat.NewSymDense(patchFeatures, nil)
	targets := mat.NewVecDense(patchFeatures, nil)
	for _, e := range examples {
		if len(e.Regions) > 0 && e.Scene.hasPatches() {
			addToNormalEquations(products, targets, e)
		}
	}
	const constant = patchFeatures - 1
	count := products.At(constant, constant)
	if count == 0 {
		return nil, nil
	}
	for j := range constant {
		total := products.At(j, constant)
		squaredDeviations := products.At(j, j) - total*total/count
		products.SetSym(j, j, products.At(j, j)+ridgePenalty*squaredDeviations)
	}

	var factors mat.Cholesky
	if !factors.Factorize(products) {
		return nil, errors.New("the photographs to fit to are too alike")
	}
	var solution mat.VecDense
	if err := factors.SolveVecTo(&solution, targets); err != nil {
		return nil, err
	}
	weights := make(patchModel, patchFeatures)
	for j := range weights {
		weights[j] = float32(solution.AtVec(j))
	}
	return weights, nil
}

// addToNormalEquations adds one photograph's patches. A patch's target runs from −1 to 1 as the regions cover it.
func addToNormalEquations(products *mat.SymDense, targets *mat.VecDense, e Labelled) {
	grid := e.Scene.patchGrid()
	cover := e.Scene.cover(e.Regions).Resize(grid.X, grid.Y)
	byFeature := simd.NewMatrix(patchFeatures, len(cover.Pix))
	for p, share := range cover.Pix {
		for j, v := range e.Scene.patches.Row(p) {
			byFeature.Row(j)[p] = v
			targets.SetVec(j, targets.AtVec(j)+float64(v*(2*share-1)))
		}
	}
	own := simd.NewMatrix(patchFeatures, patchFeatures)
	simd.Mul(own, byFeature, simd.Pack(byFeature), nil)
	for i := range patchFeatures {
		for j := i; j < patchFeatures; j++ {
			products.SetSym(i, j, products.At(i, j)+float64(own.Row(i)[j]))
		}
	}
}
