//go:build !arm64

package simd

// These let their callers compile. They are never called, since active is never neon here.
// They are not variables, because a call through a function value would move its operands to the heap.

func dotInt8NEON(_, _ []int8) int32                  { panic("no NEON") }
func byteDistancesNEON(_ []uint32, _, _ *[256]byte)  { panic("no NEON") }
func nibbleDistanceNEON(_, _ []byte) uint32          { panic("no NEON") }
func sketchDistancesNEON(_ []uint32, _, _ *[32]int8) { panic("no NEON") }
func blockDistanceNEON(_, _ *[32]byte) uint32        { panic("no NEON") }

func poolPairNEON(_, _, _ *poolPoint, _, _ *poolShares, _ float32) { panic("no NEON") }
