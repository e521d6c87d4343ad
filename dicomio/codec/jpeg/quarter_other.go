//go:build !amd64

package jpeg

// This lets quarter.go compile. It is never called, since useAssembly is always false here.
var quarterBlocksAVX2 func(
	upper, lower []uint16, window *byte, dc, ac *uint8, pairs *int16,
	weights *quarterWeights, shift, highest float32, pos uint, prediction int32,
) (columns int, newPos uint, newPrediction int32)
