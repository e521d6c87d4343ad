package radiograph

import (
	"image"
	"math"

	"example.com/akin/internal/simd"
)

// SignatureVersion changes whenever Describe does. Signatures of two versions must not be compared.
const SignatureVersion = 1

// A Key is the part of a signature that a search scans. Keys are compared by L1 distance.
type Key [256]byte

// A Signature describes an image for search. It depends on no model.
type Signature struct {
	Key Key
	// Detail re-ranks the images that Key has shortlisted.
	Detail []byte
}

// Describe computes the signature of a working copy. Like the cues, it sees only the exposed field.
func Describe(img *image.Gray) Signature {
	f := findField(img)
	return Signature{Key: f.key(), Detail: packDetail(builtinLexicon().shapes(f.plane, 1)[0])}
}

// key holds the gradient directions on a 5×5 grid, a 7×7 thumbnail, and seven copies of the aspect.
func (f field) key() Key {
	const gridSide, thumbnailSide = 5, 7
	key := make([]byte, 0, len(Key{}))
	put := func(v float32) { key = append(key, uint8(clamp(v, 0, 255)+0.5)) }

	fine := cells(f.plane, cellGrids[1])
	for y := range fine.Rows {
		row, w := fine.Row(y), fine.Cols/directions
		for x := range w {
			total := float32(faint)
			for d := range directions {
				total += row[d*w+x]
			}
			for d := range directions {
				row[d*w+x] /= total
			}
		}
	}
	for _, share := range reduce(fine, directions, gridSide, gridSide, 0.4).Data {
		put(255 * sqrt(share))
	}
	for _, grey := range reduce(f.plane, 1, thumbnailSide, thumbnailSide, 0.4).Data {
		put(96 * grey)
	}
	for len(key) < cap(key) {
		put(128 + 128*float32(math.Log(f.aspect)))
	}
	return Key(key)
}

// detailStep is the width of one of Detail's 16 levels, a third of the typical value in a shape vector.
var detailStep = 1 / (3 * sqrt(shapeLen))

// packDetail stores a shape vector at four bits a value.
func packDetail(shape []float32) []byte {
	detail := make([]byte, len(shape)/2)
	for i, v := range shape {
		detail[i/2] |= uint8(clamp(v/detailStep+8, 0, 15)) << (i % 2 * 4)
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
	sum := 0
	for i, a := range s.Detail {
		b := t.Detail[i]
		low, high := int(a&15)-int(b&15), int(a>>4)-int(b>>4)
		sum += low*low + high*high
	}
	return float64(sum) * float64(detailStep*detailStep) / 2
}
