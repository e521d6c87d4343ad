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
	s := v.survey()
	return Signature{Key: s.key, Detail: packDetail(s.shapes.Row(0))}
}

// keyScale is the one of the cellGrids from which a key is made.
const keyScale = 1

// key holds the gradient directions on a 5×5 grid, a 7×7 thumbnail, and seven copies of the aspect. It overwrites cells.
func (w *workspace) key(p, cells plane, aspect float64) Key {
	const gridSide, thumbnailSide = 5, 7
	key := make([]byte, 0, len(Key{}))
	put := func(v float32) { key = append(key, uint8(simd.Clamp(v, 0, 255)+0.5)) }

	height := cells.Rows / directions
	for y := range height {
		cell := cells.Data[y*directions*cells.Stride:]
		for x := range cells.Cols {
			total := float32(faint)
			for d := range directions {
				total += cell[d*cells.Stride+x]
			}
			for d := range directions {
				cell[d*cells.Stride+x] /= total
			}
		}
	}
	shares := w.reduce(&w.reduced, cells, directions, newBlur(cells.Cols, height, gridSide, gridSide, 0.4))
	for y := range shares.Rows {
		for _, share := range shares.Row(y) {
			put(255 * sqrt(share))
		}
	}
	thumbnail := w.reduce(&w.reduced, p, 1, newBlur(p.Cols, p.Rows, thumbnailSide, thumbnailSide, 0.4))
	for y := range thumbnail.Rows {
		for _, grey := range thumbnail.Row(y) {
			put(96 * grey)
		}
	}
	for len(key) < cap(key) {
		put(128 + 128*float32(math.Log(aspect)))
	}
	return Key(key)
}

// detailStep is the width of one of Detail's 16 levels, a third of the typical value in a shape vector.
var detailStep = 1 / (3 * sqrt(shapeLen))

// packDetail stores a shape vector at four bits a value.
func packDetail(shape []float32) []byte {
	detail := make([]byte, len(shape)/2)
	for i, v := range shape {
		detail[i/2] |= uint8(simd.Clamp(v/detailStep+8, 0, 15)) << (i % 2 * 4)
	}
	return detail
}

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
	return float64(simd.NibbleDistance(s.Detail, t.Detail)) * float64(detailStep*detailStep) / 2
}
