package box

import (
	"image"
	"math"
	"math/cmplx"

	"example.com/akin/internal/simd"
)

// A picture is an image, or a part of one, in the form that can be sampled.
type picture struct {
	grey simd.Matrix
	// origin is the position of the top left corner in the image, and pixel is the width and height of a pixel.
	origin, pixel point
}

// newPicture converts a whole image. The result lies in the memory of buffer.
func newPicture(buffer *simd.Matrix, img *image.Gray) picture {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	if min(width, height) < leastPictureSide {
		return reducedPicture(buffer, img, wholeImage, 0)
	}
	grey := buffer.Reuse(height, width)
	for y := range height {
		row := grey.Row(y)
		for x, level := range img.Pix[y*img.Stride:][:width] {
			row[x] = float32(level)
		}
	}
	extent := extentOf(img)
	return picture{grey: grey, pixel: complex(real(extent)/float64(width), imag(extent)/float64(height))}
}

// leastPictureSide is the number of pixels that interpolation needs in each direction.
const leastPictureSide = 2

// pictureAround converts the part of an image in which a grid lies at a pose, with a margin for the pose to change.
// It averages pixels that are much finer than the grid's samples, whose noise would otherwise count as structure.
func pictureAround(buffer *simd.Matrix, img *image.Gray, g *grid, p pose) picture {
	place := p.place(g.area)
	margin := cmplx.Abs(place.size) / 2
	place.size += complex(margin, margin)
	// Pixels are kept a little finer than the samples, because interpolation blurs them once more.
	const pixelShare = 0.8
	leastPixel := pixelShare * g.sampleSpacing() * p.scale()
	return reducedPicture(buffer, img, place.rect(extentOf(img)), leastPixel)
}

// reducedPicture converts a part of an image, with pixels that are no smaller than leastPixel.
func reducedPicture(buffer *simd.Matrix, img *image.Gray, part Rect, leastPixel float64) picture {
	pixels := part.Pixels(img.Rect.Size())
	covered := areaOf(RectOf(pixels, img.Rect.Size()), extentOf(img))
	count := func(length float64, available int) int {
		wanted := min(math.Ceil(length/leastPixel), float64(available))
		return max(leastPictureSide, int(wanted))
	}
	width := count(real(covered.size), pixels.Dx())
	height := count(imag(covered.size), pixels.Dy())

	grey := buffer.Reuse(height, width)
	source := img.SubImage(pixels.Add(img.Rect.Min)).(*image.Gray)
	simd.RowsOf(source).AreaMeans(width, height, func(y int, means []float32) { copy(grey.Row(y), means) })
	return picture{
		grey:   grey,
		origin: covered.centre - covered.size/2,
		pixel:  complex(real(covered.size)/float64(width), imag(covered.size)/float64(height)),
	}
}

// sample fills line with the grey levels from start on, a step apart. Beyond the picture, its edge is repeated.
func (p picture) sample(line []float32, start, step point) {
	// The value of a pixel belongs to its centre.
	start -= p.origin + p.pixel/2
	x, y := real(start)/real(p.pixel), imag(start)/imag(p.pixel)
	dx, dy := real(step)/real(p.pixel), imag(step)/imag(p.pixel)
	simd.Sample(line, p.grey, float32(x), float32(y), float32(dx), float32(dy))
}
