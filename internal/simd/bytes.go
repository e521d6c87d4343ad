package simd

import "fmt"

//go:generate go run ./gen -out bytes_amd64.s -stubs bytes_amd64.go -pkg simd bytes

// AddScaledBytes adds weight×src[i] to each sums[i].
func AddScaledBytes(sums []uint32, src []byte, weight uint32) {
	checkLengths(len(sums), len(src))
	done := 0
	if active >= avx2 {
		addScaledBytesAVX2(sums, src, weight)
		done = len(src) &^ 31
	}
	for i := done; i < len(src); i++ {
		sums[i] += weight * uint32(src[i])
	}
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
	if active >= avx2 {
		const batch = 4096 // the scheduler cannot interrupt assembly
		for i := 0; i < len(keys); i += batch {
			byteDistancesAVX2(out[i:min(i+batch, len(out))], q, (*[256]byte)(keys[i][:]))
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

// DotInt8 returns the inner product of two vectors of one length, which is exact below 2¹⁷ values.
func DotInt8(a, b []int8) (sum int32) {
	checkLengths(len(a), len(b))
	done := 0
	if active >= avx2 {
		sum, done = dotInt8AVX2(a, b), len(a)&^31
	}
	for i := done; i < len(a); i++ {
		sum += int32(a[i]) * int32(b[i])
	}
	return sum
}
