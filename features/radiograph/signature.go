package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

// SignatureVersion changes whenever View.Signature does. Signatures of two versions must not be compared.
const SignatureVersion = 1

// A Key is the part of a signature that a search scans. Keys are compared by L1 distance.
type Key [256]byte

// A Signature describes an image for search. It depends on no model.
type Signature struct {
	Key Key
	// Detail re-ranks the images that Key has shortlisted.
	Detail []byte
}

// Signature computes the signature. Like the cues, it sees only the exposed field.
func (v *View) Signature() Signature {
	upright := v.upright()
	return Signature{Key: upright.key, Detail: packDetail(upright.shapes.Row(0))}
}

// keyScale is the index in cellGrids of the grid from which a key is made.
const keyScale = 1

// key makes a key from a plane and its grid of cells, which it overwrites. The key holds the gradient directions on a
// 5×5 grid, a 7×7 thumbnail, and seven copies of the aspect.
func (w *workspace) key(p, cells plane, aspect float64) Key {
	const (
		gridSide      = 5
		thumbnailSide = 7
		blurDeviation = 0.4
		// The thumbnail uses only so much of a byte's range, so that it counts for less than the directions.
		thumbnailWhite = 96
	)
	key := make([]byte, 0, len(Key{}))
	put := func(v float32) { key = append(key, uint8(simd.Clamp(v, 0, 255)+0.5)) }

	directionShares(cells)
	toGrid := newBlur(cells.Cols, cells.Rows/directions, gridSide, gridSide, blurDeviation)
	shares := w.reduce(&w.reduced, cells, directions, toGrid)
	for y := range shares.Rows {
		for _, share := range shares.Row(y) {
			put(255 * sqrt(share))
		}
	}

	toThumbnail := newBlur(p.Cols, p.Rows, thumbnailSide, thumbnailSide, blurDeviation)
	thumbnail := w.reduce(&w.reduced, p, 1, toThumbnail)
	for y := range thumbnail.Rows {
		for _, grey := range thumbnail.Row(y) {
			put(thumbnailWhite * grey)
		}
	}

	// The aspect fills the rest. A square is in the middle of the byte's range.
	for len(key) < cap(key) {
		put(128 + 128*float32(math.Log(aspect)))
	}
	return Key(key)
}

// directionShares replaces the strength of each direction in each cell with its share of that cell's gradient.
func directionShares(cells plane) {
	for y := range cells.Rows / directions {
		layers := cells.Data[y*directions*cells.Stride:]
		for x := range cells.Cols {
			total := float32(faintGradient)
			for d := range directions {
				total += layers[d*cells.Stride+x]
			}
			for d := range directions {
				layers[d*cells.Stride+x] /= total
			}
		}
	}
}

// detailStep is the width of one of Detail's 16 levels, a third of the typical value in a shape vector.
var detailStep = 1 / (3 * sqrt(shapeLen))

// packDetail stores a shape vector at four bits a value, with 0 at level 8.
// The first value of a byte is in its low bits.
func packDetail(shape []float32) []byte {
	detail := make([]byte, len(shape)/2)
	for i, v := range shape {
		level := uint8(simd.Clamp(v/detailStep+8, 0, 15))
		detail[i/2] |= level << (i % 2 * 4)
	}
	return detail
}

// DetailLen is the number of values in a signature's Detail.
const DetailLen = shapeLen

// UnpackDetail sets out to the levels of the values in Detail, from 0 to 15. It reports false if Detail is missing.
func (s *Signature) UnpackDetail(out *[DetailLen]float32) bool {
	if len(s.Detail) != DetailLen/2 {
		return false
	}
	for i, pair := range (*[DetailLen / 2]byte)(s.Detail) {
		*(*[2]float32)(out[2*i:]) = levelPairs[pair]
	}
	return true
}

// levelPairs has the two levels that each byte of a Detail holds.
var levelPairs = func() (pairs [256][2]float32) {
	for pair := range pairs {
		pairs[pair] = [2]float32{float32(pair % 16), float32(pair / 16)}
	}
	return pairs
}()

// KeyDistances sets out[i] to the L1 distance from query to keys[i]. out must be at least as long as keys.
func KeyDistances(query *Key, keys []Key, out []uint32) {
	simd.ByteDistances(out[:len(keys)], query, keys)
}

// Distance compares two signatures by their Detail. It is 0 for the same image, about 1 for
// unrelated ones, and 1 if either Detail is missing.
func (s *Signature) Distance(t *Signature) float64 {
	if len(s.Detail) != len(t.Detail) || len(s.Detail) == 0 {
		return 1
	}
	// Shape vectors have a length of 1, so the squared distance between two at right angles is 2.
	squaredLevels := float64(simd.NibbleDistance(s.Detail, t.Detail))
	return squaredLevels * float64(detailStep*detailStep) / 2
}
