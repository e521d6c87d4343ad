//go:build !amd64

package simd

// These let jpegls.go compile. They are never called, since active is always plainGo here.
var (
	jpeglsPrepareAVX2 func(m *JPEGLS, above *uint16, span int)

	jpeglsLosslessAVX2, jpeglsNearLosslessAVX2 func(m *JPEGLS, line, above *uint16, span, left int, code *[1<<16 + 8]byte, from uint) (done int, pos uint, ok bool)
)
