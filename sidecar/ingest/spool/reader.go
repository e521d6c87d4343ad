package spool

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// limitedReader counts the bytes that are read, and fails with an [Unusable] when they pass a limit.
type limitedReader struct {
	source io.Reader
	limit  int64
	size   int64
	// interrupted tells that the last read from the source failed.
	interrupted bool
}

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.interrupted = err != nil && !errors.Is(err, io.EOF)
	r.size += int64(n)
	if r.size > r.limit {
		return 0, Unusable{fmt.Errorf("the object is larger than dicom.max_object_mb, %d", r.limit>>20)}
	}
	return n, err
}

// copyBuffer is eight times the size of the buffer of [io.Copy], and so takes an eighth of the system calls.
type copyBuffer [256 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// WriteTo makes [io.Copy] use a [copyBuffer].
func (r *limitedReader) WriteTo(w io.Writer) (int64, error) {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	// The wrappers hide the methods ReadFrom and WriteTo, which CopyBuffer would call instead of using the buffer.
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer[:])
}
