package kernel

// These are declared by hand, since the generator reads the layout of their types from this package.

//go:noescape
func prepareAVX2(m *Decoder, above *uint16, span int)

//go:noescape
func decodeLosslessAVX2(
	m *Decoder, line, above *uint16, span, left int, code *[1<<16 + 8]byte, from uint,
) (done int, pos uint, ok bool)

//go:noescape
func decodeNearLosslessAVX2(
	m *Decoder, line, above *uint16, span, left int, code *[1<<16 + 8]byte, from uint,
) (done int, pos uint, ok bool)
