// Package encoder describes an image with DINOv2 ViT-S/14, a vision transformer that Meta AI
// trained on photographs without labels (Oquab et al., arXiv:2304.07193).
//
// It reads the publisher's weights from a folder, and runs them in Go.
//
// The inference is written here because the usual runtimes need cgo or a shared library. The weights' file is only a
// JSON header and raw floats, and the resizing must match PyTorch's. The blocks' linear maps multiply 16-bit integers,
// and all else is float32. So embeddings from different processors may be compared, but are not equal bit for bit.
//
// An image is stretched to 224×224, and its tokens pass through the final layer norm before they are pooled. The
// embedding has two parts, each of length 1. The summary, of 384 values, is the class token plus the mean patch token
// after block 12. The layout, of 1,536 values, is the mean patch token of each quadrant after block 8. Alone, the
// layout does best on images of the hospital that a classifier learnt from, and the summary on those of another.
//
// Most tests use a small network with random weights. Those that load the real file need AKIN_ENCODER.
package encoder

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"example.com/akin/internal/simd"
)

// The published weights, which are the only ones that Load accepts.
const (
	Repository    = "facebook/dinov2-small" // on huggingface.co
	WeightsFile   = "model.safetensors"
	WeightsSize   = 88_249_960
	WeightsSHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
)

// An embedding has two parts, each of Euclidean length 1.
const (
	// SummaryLen values come first and say what the image shows: the class token plus the mean
	// patch token, after the last block. This part carries over best to another hospital.
	SummaryLen = 384
	// LayoutLen values follow and say where: the mean patch token of each quadrant, in reading
	// order, after the eighth block. This part separates views best.
	LayoutLen = 4 * SummaryLen
	// Len is the length of an embedding.
	Len = SummaryLen + LayoutLen
)

// name is what Encoder.Name returns. It must change with the weights, the resampling or the pooling.
const name = "dinov2-small/1"

// dinov2Small follows the config.json beside the weights, for an input of 224×224.
var dinov2Small = architecture{
	width:       SummaryLen,
	hidden:      1536,
	heads:       6,
	blocks:      12,
	layoutBlock: 8,
	patch:       14,
	grid:        16,
	trainedGrid: 37,
}

// ErrWrongWeights means that a file is not the published one.
var ErrWrongWeights = errors.New("damaged, or not the weights of " + Repository)

// An Encoder turns images into embeddings. It holds 47 MB, and is safe for concurrent use.
type Encoder struct {
	*network
	workspaces sync.Pool
}

// Load reads WeightsFile in dir. The error matches fs.ErrNotExist if there is none, and
// ErrWrongWeights if its checksum is wrong.
func Load(dir string) (*Encoder, error) {
	f, err := os.Open(filepath.Join(dir, WeightsFile))
	if err != nil {
		return nil, fmt.Errorf("encoder: %w", err)
	}
	defer f.Close()
	e, err := load(f)
	if err != nil {
		return nil, fmt.Errorf("encoder: %s: %w", f.Name(), err)
	}
	return e, nil
}

// load reads the file twice: first for its checksum, and then for the weights. So it parses only bytes that have been
// checked, and never holds the whole file in memory.
func load(f io.ReaderAt) (*Encoder, error) {
	hash := sha256.New()
	if _, err := io.Copy(hash, io.NewSectionReader(f, 0, WeightsSize+1)); err != nil {
		return nil, err
	}
	if hex.EncodeToString(hash.Sum(nil)) != WeightsSHA256 {
		return nil, fmt.Errorf("%w, which have the SHA-256 %s", ErrWrongWeights, WeightsSHA256)
	}
	n, err := readNetwork(f, dinov2Small)
	if err != nil {
		return nil, err
	}
	return &Encoder{network: n}, nil
}

// Name identifies the embedding. Two embeddings may be compared only if their names are equal.
func (e *Encoder) Name() string { return name }

// Embed returns the Len values that describe img, which it stretches to a square. An image with
// no pixels counts as black. The work is done on the caller's goroutine.
func (e *Encoder) Embed(img *image.Gray) []float32 {
	w, ok := e.workspaces.Get().(*workspace)
	if !ok {
		w = newWorkspace(e.architecture, e.squareGrid())
	}
	defer e.workspaces.Put(w)

	// The layout has a mean for each of 2×2 quadrants, and the summary is as long as one of them.
	const layoutCells = 2
	embedding := make([]float32, (1+layoutCells*layoutCells)*e.width)
	summary, layout := embedding[:e.width], embedding[e.width:]
	e.tokenize(w, img)
	for i := range e.stack {
		e.transform(w, &e.stack[i])
		if i+1 == e.layoutBlock {
			e.finalNorm.apply(w.normed, w.tokens)
			e.addPatchMeans(layout, w.normed, layoutCells)
		}
	}
	e.finalNorm.apply(w.normed, w.tokens)
	classToken := w.normed.Row(0)
	copy(summary, classToken)
	e.addPatchMeans(summary, w.normed, 1)
	normalize(summary)
	normalize(layout)
	return embedding
}

// addPatchMeans divides the patches into cells×cells squares, and adds each one's mean to dst.
func (a architecture) addPatchMeans(dst []float32, tokens simd.Matrix, cells int) {
	// side is the number of patches along a square's side.
	side := a.grid / cells
	for p := range a.patches() {
		row, col := p/a.grid, p%a.grid
		cell := (row/side)*cells + col/side
		// The patches' tokens follow the class token.
		addScaled(dst[cell*a.width:], 1/float32(side*side), tokens.Row(1+p))
	}
}

// addScaled adds factor times src to the start of dst.
func addScaled(dst []float32, factor float32, src []float32) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] += factor * v
	}
}

// scale multiplies v by factor, in place.
func scale(v []float32, factor float32) {
	for i := range v {
		v[i] *= factor
	}
}

// normalize scales v to a Euclidean length of 1.
func normalize(v []float32) {
	length := math.Sqrt(float64(simd.Dot(v, v)))
	scale(v, float32(1/length))
}
