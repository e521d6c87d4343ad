// Package plane holds the single-channel image arithmetic that cervigram
// signatures and proposals share.
package plane

import (
	"image"
	"slices"
)

// A Plane is one channel of an image, row by row.
type Plane struct {
	W, H int
	Pix  []float32
}

// New returns a plane of zeros.
func New(w, h int) Plane { return Plane{W: w, H: h, Pix: make([]float32, w*h)} }

// FromMask returns a plane that is 1 where a mask is 255, and 0 where it is 0. The mask's rows must have no gaps.
func FromMask(mask *image.Gray) Plane {
	out := New(mask.Rect.Dx(), mask.Rect.Dy())
	for i := range out.Pix {
		out.Pix[i] = float32(mask.Pix[i]) / 255
	}
	return out
}

// Size returns the width and height.
func (p Plane) Size() image.Point { return image.Pt(p.W, p.H) }

// Map returns a plane of p's size whose ith value is f(i).
func (p Plane) Map(f func(i int) float32) Plane {
	out := New(p.W, p.H)
	for i := range out.Pix {
		out.Pix[i] = f(i)
	}
	return out
}

// Minus returns p − q.
func (p Plane) Minus(q Plane) Plane {
	return p.Map(func(i int) float32 { return p.Pix[i] - q.Pix[i] })
}

// Times returns the product of p and q, value by value.
func (p Plane) Times(q Plane) Plane {
	return p.Map(func(i int) float32 { return p.Pix[i] * q.Pix[i] })
}

// Over returns p divided by a plane of weights, and 0 where there is no weight.
func (p Plane) Over(weight Plane) Plane {
	return p.Map(func(i int) float32 {
		if weight.Pix[i] < 1e-4 {
			return 0
		}
		return p.Pix[i] / weight.Pix[i]
	})
}

// Blur returns the mean of the square that reaches radius pixels from each
// pixel, clipped to the plane.
func (p Plane) Blur(radius int) Plane { return p.blurRows(radius).blurColumns(radius) }

func (p Plane) row(y int) []float32 { return p.Pix[y*p.W:][:p.W] }

func (p Plane) blurRows(radius int) Plane {
	out := New(p.W, p.H)
	// sums[x] is the sum of the row's first x values.
	sums := make([]float64, p.W+1)
	for y := range p.H {
		var sum float64
		for x, v := range p.row(y) {
			sum += float64(v)
			sums[x+1] = sum
		}
		blurred := out.row(y)
		for x := range blurred {
			from, to := max(x-radius, 0), min(x+radius+1, p.W)
			blurred[x] = float32(sums[to]-sums[from]) / float32(to-from)
		}
	}
	return out
}

// blurColumns works on all the columns at once, so that it reads and writes memory in order.
func (p Plane) blurColumns(radius int) Plane {
	out := New(p.W, p.H)
	// The window has the rows from top up to bottom. These are each column's sums of the rows before either.
	var top, bottom int
	beforeTop := make([]float64, p.W)
	beforeBottom := make([]float64, p.W)
	for y := range p.H {
		for ; top < y-radius; top++ {
			addRow(beforeTop, p.row(top))
		}
		for ; bottom < min(y+radius+1, p.H); bottom++ {
			addRow(beforeBottom, p.row(bottom))
		}
		height := float32(bottom - top)
		blurred := out.row(y)
		for x := range blurred {
			blurred[x] = float32(beforeBottom[x]-beforeTop[x]) / height
		}
	}
	return out
}

func addRow(sums []float64, row []float32) {
	for x, v := range row {
		sums[x] += float64(v)
	}
}

// Resize returns the plane at another size, by area averaging.
func (p Plane) Resize(w, h int) Plane { return p.resizeAndTranspose(w).resizeAndTranspose(h) }

// resizeAndTranspose resizes the rows to a width of w, and writes them as columns.
func (p Plane) resizeAndTranspose(w int) Plane {
	out := New(p.H, w)
	shares := Shares(p.W, w)
	for y := range p.H {
		for _, s := range shares {
			out.Pix[s.To*p.H+y] += s.Weight * p.Pix[y*p.W+s.From]
		}
	}
	return out
}

// A Share is what one source cell gives to one target cell in area averaging.
type Share struct {
	From, To int
	Weight   float32
}

// Shares lists, in order, the overlaps between the cells of a line that is cut into so many source cells, and those of
// the same line cut into so many target cells.
func Shares(sources, targets int) []Share {
	// Positions are whole numbers on a line of the length sources × targets.
	var out []Share
	var source, target, start int
	for source < sources {
		sourceEnd := (source + 1) * targets
		targetEnd := (target + 1) * sources
		end := min(sourceEnd, targetEnd)
		out = append(out, Share{From: source, To: target, Weight: float32(end-start) / float32(sources)})
		start = end
		if end == sourceEnd {
			source++
		}
		if end == targetEnd {
			target++
		}
	}
	return out
}

// In lists the pixels within a rectangle, by their indexes in Pix.
func (p Plane) In(r image.Rectangle) []int {
	out := make([]int, 0, r.Dx()*r.Dy())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			out = append(out, y*p.W+x)
		}
	}
	return out
}

// Where lists the pixels within a rectangle that are not 0.
func (p Plane) Where(r image.Rectangle) []int {
	return slices.DeleteFunc(p.In(r), func(i int) bool { return p.Pix[i] == 0 })
}

// Bounds returns the whole plane.
func (p Plane) Bounds() image.Rectangle { return image.Rect(0, 0, p.W, p.H) }

// Middle returns the central three fifths of each side, where a cervix is framed.
func (p Plane) Middle() image.Rectangle { return image.Rect(p.W/5, p.H/5, p.W-p.W/5, p.H-p.H/5) }
