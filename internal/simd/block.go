package simd

//go:generate go run ./gen -out block_amd64.s -stubs block_amd64.go -pkg simd block

// BlockDistance returns the sum of absolute differences between two blocks of 32 bytes.
func BlockDistance(a, b *[32]byte) uint32 {
	switch {
	case active >= avx2:
		return blockDistanceAVX2(a, b)
	case active == neon:
		return blockDistanceNEON(a, b)
	}
	sum := 0
	for i, v := range a {
		d := int(v) - int(b[i])
		sum += max(d, -d)
	}
	return uint32(sum)
}
