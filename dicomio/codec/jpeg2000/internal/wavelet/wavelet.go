// Package wavelet is the inverse wavelet transform of ITU-T T.800 Annex F.
//
// It works a row at a time: each level pulls rows from its four sub-bands and keeps
// only the few that its lifting steps span. So the work stays in the cache, and no
// buffer has the size of the image.
package wavelet

import "image"

// Sample is an integer on the reversible path and a real on the irreversible.
type Sample interface{ int32 | float32 }

// Rows yields the rows of a sub-band or a resolution from the top.
type Rows[T Sample] interface {
	// Next returns a row, which is valid until the next call and must not be changed.
	Next() []T
}

// Level is one resolution, synthesised from the sub-bands LL, HL, LH and HH (F.3.2).
type Level[T Sample] struct {
	filter *Filter[T]
	bounds image.Rectangle
	bands  [4]Rows[T]
	// ring holds the rows being lifted, each at its offset from the top modulo their number.
	ring   [][]T
	loaded int // the next row to load from the sub-bands
	next   int // the row that Next will return
	// halves are the low-pass and high-pass samples of the row being loaded, with room for one more on each side.
	halves [2][]T
}

// NewLevel returns the resolution with these bounds, whose parity decides which
// samples are low-pass. It takes its memory, which may be dirty, from alloc.
func NewLevel[T Sample](f *Filter[T], bounds image.Rectangle, bands [4]Rows[T], alloc func(int) []T) *Level[T] {
	l := &Level[T]{filter: f, bounds: bounds, bands: bands, loaded: bounds.Min.Y, next: bounds.Min.Y}
	l.ring = make([][]T, min(f.steps+2, bounds.Dy()))
	for i := range l.ring {
		l.ring[i] = alloc(bounds.Dx())
	}
	for i := range l.halves {
		l.halves[i] = alloc((bounds.Dx()+1)/2 + 2)
	}
	return l
}

// Next implements [Rows].
func (l *Level[T]) Next() []T {
	y := l.next
	l.next++
	if l.bounds.Dy() == 1 {
		l.load(y)
		l.filter.lone(l.row(y), y)
		return l.row(y)
	}
	// Each odd row that is loaded lets every lifting step advance by two rows. The last step lags behind
	// that row by the number of steps, so load that far ahead.
	lastNeeded := ((y - 1) | 1) + l.filter.steps
	for ; l.loaded <= lastNeeded; l.loaded++ {
		if l.loaded < l.bounds.Max.Y {
			l.load(l.loaded)
		}
		if l.loaded&1 == 1 {
			l.liftAbove(l.loaded)
		}
	}
	return l.row(y)
}

// row returns the buffer of a row. One row beyond either edge is the mirror image of a row inside (F.3.7).
func (l *Level[T]) row(y int) []T {
	if y < l.bounds.Min.Y {
		y += 2
	} else if y >= l.bounds.Max.Y {
		y -= 2
	}
	return l.ring[(y-l.bounds.Min.Y)%len(l.ring)]
}

// liftAbove applies the vertical lifting steps that a newly loaded odd row makes possible.
// Each step works one row higher than the step before.
func (l *Level[T]) liftAbove(odd int) {
	for step := range l.filter.steps {
		y := odd - 1 - step
		if y >= l.bounds.Min.Y && y < l.bounds.Max.Y {
			l.filter.lift(step, l.row(y), l.row(y-1), l.row(y+1))
		}
	}
}

// load synthesises a row horizontally (F.3.4).
func (l *Level[T]) load(y int) {
	// An even row comes from LL and HL, and an odd one from LH and HH.
	lowBand := 2 * (y & 1)
	bands := [2][]T{l.bands[lowBand].Next(), l.bands[lowBand+1].Next()}
	row := l.row(y)
	first := l.bounds.Min.X & 1 // the half that the row starts with
	if len(row) == 1 {
		row[0] = bands[first][0]
		l.filter.lone(row, first)
		return
	}
	for i, band := range bands {
		copy(l.halves[i][1:], band)
	}
	for step := range l.filter.steps {
		half := step & 1
		other := l.halves[1-half]
		n := len(bands[1-half])
		// Extend the neighbours symmetrically at both ends (F.3.7).
		other[0] = other[1]
		other[n+1] = other[n]
		before := other[half^first:]
		target := l.halves[half][1:][:len(bands[half])]
		l.filter.lift(step, target, before, before[1:])
	}
	l.filter.interleave(row, l.halves[first][1:], l.halves[1-first][1:])
}
