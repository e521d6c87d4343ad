package record

import (
	"image"

	"golang.org/x/image/draw"

	"example.com/akin/features/radiograph"
)

// Two pictures are compared as grids of blocks, in which the noise of lossy compression averages out.
const (
	comparedBlocks = 32
	// blockTolerance is in levels of 255.
	blockTolerance = 6
)

// SamePicture tells whether two working copies show the same exposure. It allows for what an archive does when it
// compresses an image again, which changes the digest of the pixels but nothing that a person could see.
func SamePicture(a, b image.Image) bool {
	if a.Bounds().Size() != b.Bounds().Size() {
		return false
	}
	blocksOfA, blocksOfB := blockMeans(a), blockMeans(b)
	for n, level := range blocksOfA {
		if max(level, blocksOfB[n])-min(level, blocksOfB[n]) > blockTolerance {
			return false
		}
	}
	return true
}

// IsBlankOrPattern tells whether a working copy is of one colour, or is a radiograph of a geometric figure or of noise.
func IsBlankOrPattern(picture image.Image) bool {
	grey, isGrey := picture.(*image.Gray)
	if isGrey && radiograph.NewView(grey).IsTestPattern() {
		return true
	}
	const channels = 4
	blocks := blockMeans(picture)
	for n, level := range blocks {
		inFirstBlock := blocks[n%channels]
		if max(level, inFirstBlock)-min(level, inFirstBlock) > blockTolerance {
			return false
		}
	}
	return true
}

func blockMeans(picture image.Image) []uint8 {
	blocks := image.NewRGBA(image.Rect(0, 0, comparedBlocks, comparedBlocks))
	draw.BiLinear.Scale(blocks, blocks.Rect, picture, picture.Bounds(), draw.Src, nil)
	return blocks.Pix
}
