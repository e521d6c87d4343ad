package radiograph

import (
	"image"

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

// Describe computes the signature of a working copy.
func Describe(img *image.Gray) Signature {
	return Signature{Key: Key(resize(img, 16, 16).Pix), Detail: resize(img, 32, 32).Pix}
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
	for i, v := range s.Detail {
		d := int(v) - int(t.Detail[i])
		sum += d * d
	}
	return float64(sum) / float64(len(s.Detail)*128*128)
}
