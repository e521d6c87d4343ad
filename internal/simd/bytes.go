package simd

import "fmt"

//go:generate go run ./gen -out bytes_amd64.s -stubs bytes_amd64.go -pkg simd bytes

// FirstRise returns the first i at which high[i] exceeds low[i] by step or more, or their length if there is none.
// Step must be positive.
func FirstRise(low, high []byte, step uint8) (i int) {
	checkLengths(len(low), len(high))
	if active >= avx2 {
		i = firstRiseAVX2(low, high, step)
	}
	for i < len(low) && int(high[i])-int(low[i]) < int(step) {
		i++
	}
	return i
}

// A Window is a pair of offsets into a running tally: its start, then its end.
type Window [2]uint16

// MaskedWindowSum slides each window over 128 places x, and sums (tally[end+x] − tally[start+x]) & mask[x],
// subtracting modulo 256. The tally must be long enough for any offset, which spares a check of each.
func MaskedWindowSum(mask *[128]byte, tally *[1<<16 + 128]byte, windows []Window) int {
	if active >= avx2 && len(windows) > 0 {
		return int(maskedWindowSumAVX2(mask, tally[:], &windows[0][0], len(windows)))
	}
	sum := 0
	for x, m := range mask {
		if m == 0 {
			continue
		}
		for _, w := range windows {
			sum += int((tally[int(w[1])+x] - tally[int(w[0])+x]) & m)
		}
	}
	return sum
}

// ByteDistances sets out[i] to the sum of absolute differences between query and keys[i].
func ByteDistances[K ~[256]byte](out []uint32, query *K, keys []K) {
	if len(out) != len(keys) {
		panic(fmt.Sprintf("simd: room for %d distances to %d keys", len(out), len(keys)))
	}
	q := (*[256]byte)((*query)[:])
	if active != plainGo {
		const batch = 4096 // the scheduler cannot interrupt assembly, so keep each call short
		for i := 0; i < len(keys); i += batch {
			part := out[i:min(i+batch, len(out))]
			first := (*[256]byte)(keys[i][:])
			if active == neon {
				byteDistancesNEON(part, q, first)
			} else {
				byteDistancesAVX2(part, q, first)
			}
		}
		return
	}
	for i := range keys {
		sum := 0
		for j, v := range (*[256]byte)(keys[i][:]) {
			d := int(v) - int(q[j])
			sum += max(d, -d)
		}
		out[i] = uint32(sum)
	}
}

// NibbleDistance returns the sum of the squared differences between two strings of 4-bit values.
// They must have the same length, which is below 2²³.
func NibbleDistance(a, b []byte) (sum int) {
	checkLengths(len(a), len(b))
	done := 0
	switch {
	case active >= avx2:
		sum = int(nibbleDistanceAVX2(a, b))
		done = len(a) &^ 31
	case active == neon:
		sum = int(nibbleDistanceNEON(a, b))
		done = len(a) &^ 15
	}
	for i := done; i < len(a); i++ {
		low := int(a[i]&15) - int(b[i]&15)
		high := int(a[i]>>4) - int(b[i]>>4)
		sum += low*low + high*high
	}
	return sum
}

// DotInt8 returns the inner product of two vectors of one length, which is exact below 2¹⁷ values.
// The assembly prefetches b, so b should be the one that is less likely to be in the cache.
func DotInt8(a, b []int8) (sum int32) {
	checkLengths(len(a), len(b))
	done := 0
	switch {
	case active == avx512 && hasVNNI:
		sum = dotInt8VNNI(a, b)
		done = len(a) &^ 127
	case active >= avx2:
		sum = dotInt8AVX2(a, b)
		done = len(a) &^ 31
	case active == neon:
		sum = dotInt8NEON(a, b)
		done = len(a) &^ 31
	}
	for i := done; i < len(a); i++ {
		sum += int32(a[i]) * int32(b[i])
	}
	return sum
}
