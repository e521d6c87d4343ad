package kernel

import "math"

//go:generate go run ./gen -out wavelet_amd64.s -stubs wavelet_amd64.go -pkg kernel wavelet

// These kernels lead from the coefficients of JPEG 2000 to its samples. Citations are of ITU-T T.800.

// Lift53 applies step 0 or 1 of the inverse 5-3 filter to each sample of a row, given its neighbours (F.3.8.1).
func Lift53(step int, row, before, after []int32) {
	before, after = before[:len(row)], after[:len(row)]
	// Step 0 subtracts (before + after + 2) / 4, and step 1 adds (before + after) / 2.
	sign := int32(2*step - 1)
	shift := uint32(2-step) & 3
	done := inVectors(len(row))
	if done > 0 {
		liftIntegersAVX2(row, before, after, sign, shift)
	}
	for i := done; i < len(row); i++ {
		row[i] += sign * ((before[i] + after[i] + int32(shift&2)) >> shift)
	}
}

// LiftReals adds weight×(before[i] + after[i]) to each row[i].
func LiftReals(weight float32, row, before, after []float32) {
	before, after = before[:len(row)], after[:len(row)]
	done := inVectors(len(row))
	if done > 0 {
		liftRealsAVX2(row, before, after, weight)
	}
	for i := done; i < len(row); i++ {
		row[i] += float32(weight * (before[i] + after[i])) // the conversion forbids a fused operation
	}
}

// InterleaveIntegers fills dst from even and odd in turn.
func InterleaveIntegers(dst, even, odd []int32) {
	interleave(dst, even, odd, interleaveIntegersAVX2)
}

// InterleaveReals fills dst from even and odd in turn.
func InterleaveReals(dst, even, odd []float32) {
	interleave(dst, even, odd, interleaveRealsAVX2)
}

func interleave[T any](dst, even, odd []T, assembly func(dst, even, odd []T)) {
	even = even[:(len(dst)+1)/2]
	odd = odd[:len(dst)/2]
	done := inVectors(len(odd))
	if done > 0 {
		assembly(dst, even, odd)
	}
	for i := done; i < len(odd); i++ {
		dst[2*i], dst[2*i+1] = even[i], odd[i]
	}
	if len(even) > len(odd) {
		dst[len(dst)-1] = even[len(odd)]
	}
}

// DequantiseIntegers fills dst from coefficients that have a sign in bit 31 and
// twice a magnitude below it. It rounds towards zero (E.1.2).
func DequantiseIntegers(dst []int32, src []uint32) {
	src = src[:len(dst)]
	done := inVectors(len(dst))
	if done > 0 {
		dequantiseIntegersAVX2(dst, src)
	}
	for i := done; i < len(dst); i++ {
		sign := int32(src[i]) >> 31 // all ones if negative
		magnitude := int32(src[i] << 1 >> 2)
		dst[i] = (magnitude ^ sign) - sign
	}
}

// DequantiseReals is like [DequantiseIntegers], but multiplies by a step and does not round (E.1.1).
func DequantiseReals(dst []float32, src []uint32, step float32) {
	const signBit = 1 << 31
	src = src[:len(dst)]
	done := inVectors(len(dst))
	if done > 0 {
		dequantiseRealsAVX2(dst, src, step/2)
	}
	for i := done; i < len(dst); i++ {
		magnitude := float32(int32(src[i]&^signBit)) * (step / 2)
		dst[i] = math.Float32frombits(math.Float32bits(magnitude) | src[i]&signBit)
	}
}

// SampleRange is the limits of a sample, and the level shift that follows them (G.1.2).
type SampleRange struct{ Low, High, Shift int32 }

// fit clamps v to the range, then applies the level shift.
func (r SampleRange) fit(v int32) uint16 {
	return uint16(min(max(v, r.Low), r.High) + r.Shift)
}

// NarrowIntegers limits and shifts each value of src, and writes its low 16 bits to dst.
func NarrowIntegers(dst []uint16, src []int32, r SampleRange) {
	dst = dst[:len(src)]
	done := inVectors(len(src))
	if done > 0 {
		narrowIntegersAVX2(dst, src, r.Low, r.High, r.Shift)
	}
	for i := done; i < len(src); i++ {
		dst[i] = r.fit(src[i])
	}
}

// NarrowReals is like [NarrowIntegers], after rounding to the nearest integer.
// A value beyond ±2²² gives some sample within the range.
func NarrowReals(dst []uint16, src []float32, r SampleRange) {
	dst = dst[:len(src)]
	done := inVectors(len(src))
	if done > 0 {
		narrowRealsAVX2(dst, src, r.Low, r.High, r.Shift)
	}
	// In a float32 of this size the last bit is a unit, so the addition rounds.
	const rounder = 3 << 22
	for i := done; i < len(src); i++ {
		dst[i] = r.fit(int32(math.Float32bits(src[i]+rounder) - math.Float32bits(rounder)))
	}
}
