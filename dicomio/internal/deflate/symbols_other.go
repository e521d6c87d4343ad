//go:build !amd64

package deflate

// This lets symbols.go compile. It is never called, since useAssembly is always false here.
var commonSymbolsBMI2 func(
	dst, src []byte, literals, distances *uint32, pos uint, written int, first uint32,
) (newPos uint, newWritten int)
