package jpeg2000

import "example.com/akin/dicomio/codec/jpeg2000/internal/wavelet"

// arena hands out buffers. After a reset it hands out the same ones again, since each tile needs much the same sizes.
type arena[T wavelet.Sample] struct {
	buffers [][]T
	used    int
}

func (a *arena[T]) reset() { a.used = 0 }

func (a *arena[T]) alloc(n int) []T {
	if a.used == len(a.buffers) {
		a.buffers = append(a.buffers, nil)
	}
	buffer := &a.buffers[a.used]
	a.used++
	if len(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n]
}
