package simd

// These are declared by hand, since the generator reads the layout of their types from this package.

//go:noescape
func jpeglsPrepareAVX2(m *JPEGLS, above *uint16, span int)

//go:noescape
func jpeglsLosslessAVX2(m *JPEGLS, line, above *uint16, span, left int, code *[1<<16 + 8]byte, from uint) (done int, pos uint, ok bool)

//go:noescape
func jpeglsNearLosslessAVX2(m *JPEGLS, line, above *uint16, span, left int, code *[1<<16 + 8]byte, from uint) (done int, pos uint, ok bool)
