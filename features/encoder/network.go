package encoder

import (
	"fmt"
	"image"
	"io"
	"math"

	"example.com/akin/internal/simd"
)

// An architecture gives the sizes of a vision transformer.
type architecture struct {
	width       int // values in a token
	hidden      int // values inside a block's perceptron
	heads       int
	blocks      int
	layoutBlock int // how many blocks run before the layout is taken
	patch       int // pixels along a patch's side
	grid        int // patches along the input's side
	trainedGrid int // the same, for the stored position embeddings
}

func (a architecture) patches() int   { return a.grid * a.grid }
func (a architecture) headWidth() int { return a.width / a.heads }

// squareGrid returns the columns and rows of patches from which an embedding is made.
func (a architecture) squareGrid() image.Point { return image.Pt(a.grid, a.grid) }

// A network holds the weights, with every constant factor folded into them.
type network struct {
	architecture
	// projection maps a patch's grey levels, from 0 to 255, to what they add to its token.
	projection *simd.Packed
	// channelProjections do the same for a patch's red, green and blue.
	channelProjections [len(channelMean)]*simd.Packed
	// blackPatch is the projection of a black patch.
	blackPatch []float32
	classToken []float32
	// positions has the position embeddings as they were trained: the class token's, then those of the patches.
	positions simd.Matrix
	// blackTokens are the tokens of a black image on the square grid.
	blackTokens simd.Matrix
	stack       []block
	finalNorm   layerNorm
}

// A block is one layer of the transformer: self-attention, and then a perceptron with one hidden layer.
type block struct {
	attentionNorm             layerNorm
	query, key, value, output *simd.Linear

	perceptronNorm   layerNorm
	expand, contract *simd.Linear
}

// A layerNorm holds the learnt weights of a layer normalisation.
type layerNorm struct{ gain, bias []float32 }

// The network was trained on colours from 0 to 1, standardised by ImageNet's statistics.
var (
	channelMean      = [3]float32{0.485, 0.456, 0.406}
	channelDeviation = [3]float32{0.229, 0.224, 0.225}
)

// A networkReader builds a network from tensors named as in Hugging Face's Dinov2Model.
type networkReader struct {
	architecture
	*tensorFile
	weights []float32 // reused from one matrix to the next
}

// readNetwork reads the weights of an architecture from a safetensors file.
func readNetwork(file io.ReaderAt, a architecture) (*network, error) {
	tensors, err := openTensors(file)
	if err != nil {
		return nil, err
	}
	r := networkReader{architecture: a, tensorFile: tensors}
	n := &network{architecture: a}
	count := 1 + a.trainedGrid*a.trainedGrid
	n.positions = simd.MatrixOf(count, a.width, r.read(nil, "embeddings.position_embeddings", 1, count, a.width))
	n.finalNorm = r.layerNorm("layernorm")
	n.classToken = r.read(nil, "embeddings.cls_token", 1, 1, a.width)
	r.readProjections(n)
	n.blackTokens = n.blackTokensOn(a.squareGrid())
	for i := range a.blocks {
		n.stack = append(n.stack, r.block(fmt.Sprintf("encoder.layer.%d.", i)))
	}
	if r.err != nil {
		return nil, r.err
	}
	return n, nil
}

// blackTokensOn returns the tokens of a black image that is cut into a grid of patches: the class token, then those of
// the patches. Each has its position embedding added, which is interpolated from the trained grid.
func (n *network) blackTokensOn(grid image.Point) simd.Matrix {
	tokens := simd.NewMatrix(1+grid.X*grid.Y, n.width)
	// The class token has no place in the grid, and keeps its position embedding.
	copy(tokens.Row(0), n.positions.Row(0))
	addScaled(tokens.Row(0), 1, n.classToken)
	columnWeights := cubicWeights(grid.X, n.trainedGrid)
	rowWeights := cubicWeights(grid.Y, n.trainedGrid)
	for p := range grid.X * grid.Y {
		token := tokens.Row(1 + p)
		for y, down := range rowWeights.Row(p / grid.X) {
			for x, across := range columnWeights.Row(p % grid.X) {
				weight := down * across
				if weight != 0 {
					addScaled(token, weight, n.positions.Row(1+y*n.trainedGrid+x))
				}
			}
		}
		addScaled(token, 1, n.blackPatch)
	}
	return tokens
}

// readProjections folds the standardisation of the channels into the patch projection. The projection of a grey image
// is the sum of those of its three equal channels.
func (r *networkReader) readProjections(n *network) {
	const prefix = "embeddings.patch_embeddings.projection."
	pixels := r.patch * r.patch
	const channels = len(channelMean)
	values := r.read(nil, prefix+"weight", r.width, channels, r.patch, r.patch)
	colour := simd.MatrixOf(channels*r.width, pixels, values)
	n.blackPatch = r.read(nil, prefix+"bias", r.width)
	grey := simd.NewMatrix(r.width, pixels)
	for c, deviation := range channelDeviation {
		channel := simd.NewMatrix(r.width, pixels)
		for i := range r.width {
			for k, w := range colour.Row(channels*i + c) {
				channel.Row(i)[k] = w / (255 * deviation)
				grey.Row(i)[k] += channel.Row(i)[k]
				n.blackPatch[i] -= w * channelMean[c] / deviation
			}
		}
		n.channelProjections[c] = simd.Pack(channel)
	}
	n.projection = simd.Pack(grey)
}

// block reads the block whose tensors' names start with prefix. It folds two kinds of factor into the linear maps:
// attention's 1/√(head width) into the queries, and each LayerScale into the map before it.
func (r *networkReader) block(prefix string) block {
	unscaled := func(int) float32 { return 1 }
	attentionScale := func(int) float32 { return float32(1 / math.Sqrt(float64(r.headWidth()))) }
	layerScale := func(name string) func(int) float32 {
		factors := r.read(nil, prefix+name+".lambda1", r.width)
		return func(i int) float32 { return factors[i] }
	}
	return block{
		attentionNorm:  r.layerNorm(prefix + "norm1"),
		query:          r.linear(prefix+"attention.attention.query", r.width, r.width, attentionScale),
		key:            r.linear(prefix+"attention.attention.key", r.width, r.width, unscaled),
		value:          r.linear(prefix+"attention.attention.value", r.width, r.width, unscaled),
		output:         r.linear(prefix+"attention.output.dense", r.width, r.width, layerScale("layer_scale1")),
		perceptronNorm: r.layerNorm(prefix + "norm2"),
		expand:         r.linear(prefix+"mlp.fc1", r.hidden, r.width, unscaled),
		contract:       r.linear(prefix+"mlp.fc2", r.width, r.hidden, layerScale("layer_scale2")),
	}
}

// linear reads a linear map, and multiplies its output i by factor(i).
func (r *networkReader) linear(name string, outputs, inputs int, factor func(i int) float32) *simd.Linear {
	r.weights = r.read(r.weights, name+".weight", outputs, inputs)
	bias := r.read(nil, name+".bias", outputs)
	l := simd.NewLinear(simd.MatrixOf(outputs, inputs, r.weights), bias)
	for i := range outputs {
		l.ScaleOutput(i, factor(i))
	}
	return l
}

func (r *networkReader) layerNorm(name string) layerNorm {
	return layerNorm{
		gain: r.read(nil, name+".weight", r.width),
		bias: r.read(nil, name+".bias", r.width),
	}
}
