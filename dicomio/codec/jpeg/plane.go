package jpeg

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// sampling is a component's sampling factors and the largest in its frame (T.81 A.1.1).
type sampling struct{ h, v, hMax, vMax int }

func samplingOf(img *marker.Image, component int) sampling {
	s := sampling{h: img.Components[component].H, v: img.Components[component].V}
	for _, c := range img.Components {
		s.hMax, s.vMax = max(s.hMax, c.H), max(s.vMax, c.V)
	}
	return s
}

// full reports whether the component has a sample for every pixel.
func (s sampling) full() bool { return s.h == s.hMax && s.v == s.vMax }

// size returns the component's size in a frame of the given size.
func (s sampling) size(width, height int) (int, int) {
	return ceilDiv(width*s.h, s.hMax), ceilDiv(height*s.v, s.vMax)
}

// plane is the samples of one component.
type plane[T uint8 | uint16] struct {
	samples      []T
	step, stride int // from a sample to the next, and to the one below
	sampling
}

// expand writes the plane into a component of the frame, at full size. Like
// libjpeg, it interpolates 4:2:2 and 4:2:0 and repeats the samples of other ratios.
func (p plane[T]) expand(frame *codec.Frame, component int) {
	width, height := p.size(frame.Width, frame.Height)
	n := frame.Components
	halfWidth := p.hMax == 2*p.h
	fullOrHalfHeight := p.vMax == p.v || p.vMax == 2*p.v
	smooth := halfWidth && fullOrHalfHeight && width > 2
	for y := range frame.Height {
		out := frame.Samples[y*frame.Width*n+component:]
		nearY := y * p.v / p.vMax
		near := p.samples[nearY*p.stride:]
		switch {
		case smooth && p.vMax == p.v:
			p.interpolate(out, frame, near, near, 4, 8)
		case smooth:
			direction := 2*(y%2) - 1 // an even row blends with the row above, and an odd one with that below
			farY := min(max(nearY+direction, 0), height-1)
			p.interpolate(out, frame, near, p.samples[farY*p.stride:], 8, 7)
		case p.h == p.hMax:
			for x := range frame.Width {
				out[x*n] = uint16(near[x*p.step])
			}
		default:
			for x := range frame.Width {
				out[x*n] = uint16(near[x*p.h/p.hMax*p.step])
			}
		}
	}
}

// interpolate doubles a row, weighing the nearer sample 3 to 1 in each direction.
// Even and odd columns round differently, so that the mean is kept.
func (p plane[T]) interpolate(out []uint16, frame *codec.Frame, near, far []T, roundEven, roundOdd int) {
	column := func(x int) int { return 3*int(near[x*p.step]) + int(far[x*p.step]) }
	n := frame.Components
	last := (frame.Width - 1) / 2
	left, here := column(0), column(0)
	for x := 0; x <= last; x++ {
		right := column(min(x+1, last))
		out[2*x*n] = uint16((3*here + left + roundEven) >> 4)
		if 2*x+1 < frame.Width {
			out[(2*x+1)*n] = uint16((3*here + right + roundOdd) >> 4)
		}
		left = here
		here = right
	}
}
