// Package scratch keeps the large arrays of a computation either in memory or in a temporary file.
// The computation reads and writes them in the same way in both cases, and so gets the same result.
package scratch

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Space holds arrays. Its zero value keeps them in memory.
type Space struct {
	file *os.File
	// used is the number of the file's bytes that arrays have been given.
	used atomic.Int64

	failOnce sync.Once
	failure  error
	cancel   context.CancelFunc
}

// OnDisk calls compute with a space in a temporary file. An empty folder stands for the system's.
//
// If the file cannot be read or written, as on a full disk, the context of compute ends and OnDisk returns the cause.
// So the users of an array need not check each read and write.
func OnDisk(ctx context.Context, folder string, compute func(context.Context, *Space) error) error {
	file, err := os.CreateTemp(folder, ".akin-scratch-")
	if err != nil {
		return fmt.Errorf("making a temporary file: %w", err)
	}
	// The name is removed at once, so that even a killed process leaves nothing behind. Windows refuses that.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	space := &Space{file: file, cancel: cancel}
	err = compute(ctx, space)
	if space.failure != nil {
		return fmt.Errorf("using a temporary file: %w", space.failure)
	}
	return err
}

// check ends the computation if a read or a write has failed.
func (s *Space) check(_ int, err error) {
	if err != nil {
		s.failOnce.Do(func() { s.failure = err })
		s.cancel()
	}
}

// Value is what an array can hold.
type Value interface {
	int8 | uint8 | float32 | float64
}

// An Array is a run of values in a [Space]. A value must be written before it is read.
// Goroutines may use different parts of one array at once. The zero value is empty.
type Array[V Value] struct {
	length int
	// memory has the values, unless they are at an offset in the file of onDisk.
	memory []V
	onDisk *Space
	offset int64
}

// NewArray makes room for so many values.
func NewArray[V Value](s *Space, length int) Array[V] {
	if s.file == nil {
		return Array[V]{length: length, memory: make([]V, length)}
	}
	size := sizeOf[V](length)
	end := s.used.Add(size)
	return Array[V]{length: length, onDisk: s, offset: end - size}
}

// Keep returns an array with a copy of some values.
func Keep[V Value](s *Space, values []V) Array[V] {
	a := NewArray[V](s, len(values))
	a.Write(0, values)
	return a
}

// All returns a copy of the values, or nil if there are none.
func (a Array[V]) All() []V {
	if a.length == 0 {
		return nil
	}
	values := make([]V, a.length)
	a.Read(0, values)
	return values
}

// Read fills a slice with the values from an index on.
func (a Array[V]) Read(first int, into []V) {
	if a.onDisk == nil {
		copy(into, a.memory[first:])
		return
	}
	a.onDisk.check(a.onDisk.file.ReadAt(bytesOf(into), a.offset+sizeOf[V](first)))
}

// Write sets the values from an index on.
func (a Array[V]) Write(first int, values []V) {
	if a.onDisk == nil {
		copy(a.memory[first:], values)
		return
	}
	a.onDisk.check(a.onDisk.file.WriteAt(bytesOf(values), a.offset+sizeOf[V](first)))
}

// sizeOf returns the number of bytes in so many values.
func sizeOf[V Value](count int) int64 {
	var value V
	return int64(count) * int64(unsafe.Sizeof(value))
}

// bytesOf returns the same memory as bytes.
func bytesOf[V Value](values []V) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), sizeOf[V](len(values)))
}

// A Table is an [Array] that is divided into rows.
type Table[V Value] struct {
	Rows, Cols int
	values     Array[V]
}

// NewTable makes room for a table.
func NewTable[V Value](s *Space, rows, cols int) Table[V] {
	return Table[V]{Rows: rows, Cols: cols, values: NewArray[V](s, rows*cols)}
}

// Row returns a copy of row i.
func (t Table[V]) Row(i int) []V {
	row := make([]V, t.Cols)
	t.ReadRows(i, row)
	return row
}

// ReadRows fills a slice with one row or more, from the given one on.
func (t Table[V]) ReadRows(first int, into []V) { t.values.Read(first*t.Cols, into) }

// WriteRows sets one row or more, from the given one on.
func (t Table[V]) WriteRows(first int, values []V) { t.values.Write(first*t.Cols, values) }
