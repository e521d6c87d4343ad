package encoder

import (
	"image"
	"math"

	"example.com/akin/internal/simd"
)

const layerNormEpsilon = 1e-6

// A workspace is the memory that one image needs on its way through the network.
// Unless noted, a matrix has a row for each token.
type workspace struct {
	resizer
	// patches has a row of pixels for each patch.
	patches simd.Matrix
	// tokens is the residual stream: each block reads it, and adds its results to it.
	tokens simd.Matrix
	// normed holds the tokens after a layer normalisation.
	normed simd.Matrix
	// hidden holds the values inside a perceptron.
	hidden simd.Matrix
	// rounded is the input of the next linear map.
	rounded simd.Quantized

	// The rest belongs to self-attention.
	queries, values, attended simd.Matrix
	// keys has extra rows of zeros, up to a multiple of keyPadding.
	keys simd.Matrix
	// scores belongs to one head at a time, and has a column for each row of keys.
	scores  simd.Matrix
	operand simd.Packed
}

// keyPadding is the multiple of columns that suits the matrix kernels.
const keyPadding = 32

// newWorkspace returns the memory for an image that is cut into so many columns and rows of patches.
func newWorkspace(a architecture, grid image.Point) *workspace {
	patches := grid.X * grid.Y
	// The class token comes before those of the patches.
	tokens := 1 + patches
	paddedTokens := (tokens + keyPadding - 1) / keyPadding * keyPadding
	return &workspace{
		resizer:  resizer{size: grid.Mul(a.patch)},
		patches:  simd.NewMatrix(patches, a.patch*a.patch),
		tokens:   simd.NewMatrix(tokens, a.width),
		normed:   simd.NewMatrix(tokens, a.width),
		hidden:   simd.NewMatrix(tokens, a.hidden),
		queries:  simd.NewMatrix(tokens, a.width),
		values:   simd.NewMatrix(tokens, a.width),
		attended: simd.NewMatrix(tokens, a.width),
		keys:     simd.NewMatrix(paddedTokens, a.width),
		scores:   simd.NewMatrix(tokens, paddedTokens),
	}
}

// tokenize sets w.tokens to the first block's input.
func (n *network) tokenize(w *workspace, img *image.Gray) {
	copy(w.tokens.Data, n.blackTokens.Data)
	n.addChannel(w, img, n.projection)
}

// addChannel cuts one channel of an image into patches, and adds their projections to w.tokens.
func (n *network) addChannel(w *workspace, channel *image.Gray, projection *simd.Packed) {
	resized := w.resize(channel)
	columns := w.size.X / n.patch
	for p := range w.patches.Rows {
		top := p / columns * n.patch
		left := p % columns * n.patch
		patch := resized.Block(top, left, n.patch, n.patch)
		for y := range n.patch {
			copy(w.patches.Row(p)[y*n.patch:], patch.Row(y))
		}
	}
	patchTokens := w.tokens.Block(1, 0, w.patches.Rows, n.width)
	simd.MulAdd(patchTokens, w.patches, projection)
}

// transform runs one block on w.tokens: self-attention, then a perceptron. Each reads the
// normalised tokens, and adds its result to them.
func (n *network) transform(w *workspace, b *block) {
	b.attentionNorm.apply(w.normed, w.tokens)
	w.rounded.Set(w.normed)
	b.query.Apply(w.queries, &w.rounded)
	b.key.Apply(w.keys.Block(0, 0, w.tokens.Rows, n.width), &w.rounded)
	b.value.Apply(w.values, &w.rounded)
	for head := range n.heads {
		w.attend(head*n.headWidth(), n.headWidth())
	}
	w.rounded.Set(w.attended)
	b.output.Add(w.tokens, &w.rounded)

	b.perceptronNorm.apply(w.normed, w.tokens)
	w.rounded.Set(w.normed)
	b.expand.Apply(w.hidden, &w.rounded)
	simd.GELU(w.hidden.Data)
	w.rounded.Set(w.hidden)
	b.contract.Add(w.tokens, &w.rounded)
}

// attend computes softmax(Q·Kᵀ)·V for the head that owns the given columns.
func (w *workspace) attend(first, width int) {
	head := func(m simd.Matrix) simd.Matrix { return m.Block(0, first, m.Rows, width) }
	count := w.tokens.Rows
	w.operand.Set(head(w.keys))
	simd.Mul(w.scores, head(w.queries), &w.operand, nil)
	// The columns of the padding get the lowest score there is, so that the softmax gives them no weight.
	for i := range count {
		row := w.scores.Row(i)
		for j := count; j < len(row); j++ {
			row[j] = -math.MaxFloat32
		}
	}
	simd.Softmax(w.scores.Block(0, 0, count, w.scores.Cols))
	w.operand.SetTransposed(head(w.values))
	simd.Mul(head(w.attended), w.scores.Block(0, 0, count, count), &w.operand, nil)
}

// apply sets each row of dst to the normalised row of src.
func (l layerNorm) apply(dst, src simd.Matrix) {
	for i := range src.Rows {
		simd.LayerNorm(dst.Row(i), src.Row(i), l.gain, l.bias, layerNormEpsilon)
	}
}
