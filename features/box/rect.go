package box

import (
	"image"
	"math"

	"example.com/akin/features/radiograph"
)

// A Rect is a part of an image. Its edges are shares of the image's width and height, from 0 to 1, so it means the same
// in the original, the working copy and the miniature.
type Rect struct {
	Left, Top, Right, Bottom float64
}

// RectOf returns the Rect that has these pixels in an image of this size.
func RectOf(pixels image.Rectangle, size image.Point) Rect {
	width, height := float64(size.X), float64(size.Y)
	return Rect{
		Left:   float64(pixels.Min.X) / width,
		Top:    float64(pixels.Min.Y) / height,
		Right:  float64(pixels.Max.X) / width,
		Bottom: float64(pixels.Max.Y) / height,
	}
}

// Pixels returns the part of r that lies within an image of this size. That is always at least one pixel.
func (r Rect) Pixels(size image.Point) image.Rectangle {
	left, right := pixelSpan(r.Left, r.Right, size.X)
	top, bottom := pixelSpan(r.Top, r.Bottom, size.Y)
	return image.Rect(left, top, right, bottom)
}

func pixelSpan(from, to float64, length int) (first, end int) {
	first = int(math.Round(from * float64(length)))
	first = max(0, min(first, length-1))
	end = int(math.Round(to * float64(length)))
	end = max(first+1, min(end, length))
	return first, end
}

// Turned returns where r lies once its image has been turned by [radiograph.Turn.Apply].
func (r Rect) Turned(turn radiograph.Turn) Rect {
	for range turn / radiograph.QuarterRight {
		r = Rect{Left: 1 - r.Bottom, Top: r.Left, Right: 1 - r.Top, Bottom: r.Right}
	}
	return r
}

// TurnedBack returns where r lies once its image has been turned by [radiograph.Turn.Undo].
func (r Rect) TurnedBack(turn radiograph.Turn) Rect {
	const fullTurn = 360
	return r.Turned(fullTurn - turn)
}

// Overlap returns the area that two rectangles share, over the area that they cover together.
func (r Rect) Overlap(other Rect) float64 {
	shared := r.intersect(other).area()
	return shared / (r.area() + other.area() - shared)
}

// wholeImage is the Rect of all of an image.
var wholeImage = Rect{Right: 1, Bottom: 1}

func (r Rect) intersect(other Rect) Rect {
	return Rect{
		Left:   max(r.Left, other.Left),
		Top:    max(r.Top, other.Top),
		Right:  min(r.Right, other.Right),
		Bottom: min(r.Bottom, other.Bottom),
	}
}

func (r Rect) area() float64 { return max(0, r.Right-r.Left) * max(0, r.Bottom-r.Top) }
