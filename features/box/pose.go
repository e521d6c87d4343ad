package box

import (
	"image"
	"math"
	"math/cmplx"
)

// A point is a position or a size, with x as its real part and y as its imaginary part. Multiplying by a complex number
// scales and tilts it.
//
// Lengths are in units of an image's mean side, the root of its area, so they do not depend on its resolution.
type point = complex128

// extentOf returns the width and height of an image. Their product is 1.
func extentOf(img *image.Gray) point {
	aspect := float64(img.Rect.Dx()) / float64(img.Rect.Dy())
	return complex(math.Sqrt(aspect), 1/math.Sqrt(aspect))
}

// times multiplies a point by a real number.
func times(p point, factor float64) point { return complex(real(p)*factor, imag(p)*factor) }

// An area is an upright rectangle in an image.
type area struct {
	centre, size point
}

// areaOf returns the area that a Rect has in an image of this extent.
func areaOf(r Rect, extent point) area {
	topLeft := complex(r.Left*real(extent), r.Top*imag(extent))
	bottomRight := complex(r.Right*real(extent), r.Bottom*imag(extent))
	return area{centre: (topLeft + bottomRight) / 2, size: bottomRight - topLeft}
}

// rect is the inverse of areaOf. The result may reach beyond the image.
func (a area) rect(extent point) Rect {
	topLeft := a.centre - a.size/2
	bottomRight := a.centre + a.size/2
	return Rect{
		Left:   real(topLeft) / real(extent),
		Top:    imag(topLeft) / imag(extent),
		Right:  real(bottomRight) / real(extent),
		Bottom: imag(bottomRight) / imag(extent),
	}
}

// grown returns the area with sides of at least leastSide, as far as that lies within an image of this extent.
func (a area) grown(leastSide float64, extent point) area {
	a.size = complex(max(real(a.size), leastSide), max(imag(a.size), leastSide))
	return areaOf(a.rect(extent).intersect(wholeImage), extent)
}

// A pose says where each point of the query lies in a candidate.
type pose struct {
	// shift is where the query's top left corner lies.
	shift point
	// gain has the scale as its length, and the tilt as its angle.
	gain complex128
	// mirrored tells that left and right are exchanged first.
	mirrored bool
}

// samePlace is the pose of the query in itself.
var samePlace = pose{gain: 1}

// direction returns what a step in the query is in the candidate.
func (p pose) direction(step point) point {
	if p.mirrored {
		step = -cmplx.Conj(step)
	}
	return p.gain * step
}

// at returns where a point of the query lies in the candidate.
func (p pose) at(position point) point { return p.shift + p.direction(position) }

func (p pose) scale() float64 { return cmplx.Abs(p.gain) }

// tilt is in radians.
func (p pose) tilt() float64 { return cmplx.Phase(p.gain) }

// pinned returns the pose shifted so that a point of the query lies at a given point of the candidate.
func (p pose) pinned(inQuery, inCandidate point) pose {
	p.shift = inCandidate - p.direction(inQuery)
	return p
}

// A move is a small change of a pose, in the query's own directions.
type move struct {
	shift point
	// growth is the logarithm of a gain: its real part scales, and its imaginary part tilts.
	growth complex128
}

// moved returns the pose after a move that scales and tilts about a point of the query.
func (p pose) moved(m move, about point) pose {
	destination := p.at(about + m.shift)
	gain := cmplx.Exp(m.growth)
	if p.mirrored {
		gain = cmplx.Conj(gain)
	}
	p.gain *= gain
	return p.pinned(about, destination)
}

// place returns where an area of the query lies in the candidate. It leaves out the tilt.
func (p pose) place(a area) area {
	return area{centre: p.at(a.centre), size: times(a.size, p.scale())}
}
