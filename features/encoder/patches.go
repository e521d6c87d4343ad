package encoder

import (
	"image"
	"image/draw"
	"slices"
)

// TokenLen is the number of values in one patch's token after one block.
const TokenLen = SummaryLen

// PatchTokens describes each part of a colour image. It stretches the image to a grid of so many columns and rows of
// patches, each 14 pixels square, and returns a slice for each patch, in reading order. The slice has the patch's
// normalised token after each of the given blocks, which count from 1 to 12, the earliest first.
//
// The work is done on the caller's goroutine, and grows a little faster than the number of patches.
func (e *Encoder) PatchTokens(img image.Image, grid image.Point, blocks ...int) [][]float32 {
	w := newWorkspace(e.architecture, grid)
	w.tokens = e.blackTokensOn(grid)
	for c, channel := range splitChannels(img) {
		e.addChannel(w, channel, e.channelProjections[c])
	}

	patches := make([][]float32, grid.X*grid.Y)
	for i := range slices.Max(blocks) {
		e.transform(w, &e.stack[i])
		if !slices.Contains(blocks, i+1) {
			continue
		}
		e.finalNorm.apply(w.normed, w.tokens)
		for p := range patches {
			// The patches' tokens follow the class token.
			patches[p] = append(patches[p], w.normed.Row(1+p)...)
		}
	}
	return patches
}

// splitChannels returns an image's red, green and blue.
func splitChannels(img image.Image) (channels [len(channelMean)]*image.Gray) {
	colour := image.NewRGBA(img.Bounds())
	draw.Draw(colour, colour.Rect, img, colour.Rect.Min, draw.Src)
	for c := range channels {
		channels[c] = image.NewGray(colour.Rect)
		for i := range channels[c].Pix {
			channels[c].Pix[i] = colour.Pix[4*i+c]
		}
	}
	return channels
}
