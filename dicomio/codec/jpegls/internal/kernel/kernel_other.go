//go:build !amd64

package kernel

// These let kernel.go compile. They are never called, since useAssembly is always false here.
var (
	prepareAVX2 func(m *Decoder, above *uint16, span int)

	decodeLosslessAVX2, decodeNearLosslessAVX2 func(
		m *Decoder, line, above *uint16, span, left int, code *codeWindow, from uint,
	) (done int, pos uint, ok bool)
)
