package dicomio

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
)

// PixelSummary describes the stored values of a frame, so that decoders can be compared.
type PixelSummary struct {
	// Min, Max and Mean have one value for each channel. They are taken before any
	// greyscale transform, but after YBR has become RGB and a palette has been looked up.
	Min  []int64   `json:"min"`
	Max  []int64   `json:"max"`
	Mean []float64 `json:"mean"`
	// SHA256 is the hash, in hexadecimal, of the stored values as little-endian
	// 32-bit integers, row by row with channels interleaved and at full size.
	// YBR and palette indices are hashed as they are.
	SHA256 string `json:"sha256"`
}

// Summarize decodes a frame, counted from 0, in full. Floating-point pixels lose
// their fractions in all but the mean, and count as 0 if they are not finite.
func (o *Object) Summarize(frame int) (PixelSummary, error) {
	r, err := o.raster(frame, detail{})
	if err != nil {
		return PixelSummary{}, err
	}
	rows, err := o.rgbRows(r)
	if err != nil {
		return PixelSummary{}, err
	}
	channels := 3
	if r.model == monochrome {
		channels = 1
	}
	s := PixelSummary{
		Min:  slices.Repeat([]int64{math.MaxInt64}, channels),
		Max:  slices.Repeat([]int64{math.MinInt64}, channels),
		Mean: make([]float64, channels),
	}
	hash := sha256.New()
	var encoded []byte
	r.eachRow(func(_ int, values []float64) {
		encoded = encoded[:0]
		for i, v := range values {
			fitsInteger := math.Abs(v) < math.MaxInt64 // false for NaN too
			if !fitsInteger {
				values[i] = 0
			}
			encoded = binary.LittleEndian.AppendUint32(encoded, uint32(int64(values[i])))
		}
		hash.Write(encoded)
		for pixel := range slices.Chunk(rows.convert(values), channels) {
			for c, v := range pixel {
				s.Min[c] = min(s.Min[c], int64(v))
				s.Max[c] = max(s.Max[c], int64(v))
				s.Mean[c] += v
			}
		}
	})
	for c := range s.Mean {
		s.Mean[c] /= float64(r.width * r.height)
	}
	s.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return s, r.err
}
