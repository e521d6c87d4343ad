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
	patches        simd.Matrix // a row of pixels for each patch
	tokens         simd.Matrix // what the blocks add to
	normed, hidden simd.Matrix
	rounded        simd.Quantized // the input of the next linear map

	queries, values, attended simd.Matrix
	keys                      simd.Matrix // with rows of zeros up to a multiple of 32, which suits the kernels
	scores                    simd.Matrix // of one head, with a column for each row of keys
	operand                   simd.Packed
}

func newWorkspace(a architecture) *workspace {
	n := 1 + a.patches()
	padded := (n + 31) / 32 * 32
	tokens := func() simd.Matrix { return simd.NewMatrix(n, a.width) }
	return &workspace{
		resizer: resizer{side: a.grid * a.patch},
		patches: simd.NewMatrix(a.patches(), a.patch*a.patch),
		tokens:  tokens(), normed: tokens(), hidden: simd.NewMatrix(n, a.hidden),
		queries: tokens(), values: tokens(), attended: tokens(),
		keys: simd.NewMatrix(padded, a.width), scores: simd.NewMatrix(n, padded),
	}
}

// tokenize sets w.tokens to the first block's input.
func (n *network) tokenize(w *workspace, img *image.Gray) {
	square := w.resize(img)
	for p := range n.patches() {
		patch := square.Block(p/n.grid*n.patch, p%n.grid*n.patch, n.patch, n.patch)
		for y := range n.patch {
			copy(w.patches.Row(p)[y*n.patch:], patch.Row(y))
		}
	}
	copy(w.tokens.Data, n.blank.Data)
	simd.MulAdd(w.tokens.Block(1, 0, n.patches(), n.width), w.patches, n.projection)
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

func (l layerNorm) apply(dst, src simd.Matrix) {
	for i := range src.Rows {
		simd.LayerNorm(dst.Row(i), src.Row(i), l.gain, l.bias, layerNormEpsilon)
	}
}
