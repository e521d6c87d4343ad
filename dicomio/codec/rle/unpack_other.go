//go:build !amd64

package rle

// This lets rle.go compile. It is never called, since useAssembly is always false here.
var unpackAVX2 func(dst, src []byte) (in, out int)
