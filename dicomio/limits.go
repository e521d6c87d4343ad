package dicomio

import (
	"fmt"

	"example.com/akin/dicomio/codec"
)

// Each limit is checked before the memory that it guards is allocated.
// [codec.DefaultMaxSamples] bounds a frame.
const (
	// MaxObjectSize bounds the bytes of an object.
	MaxObjectSize = 2 << 30
	// MaxInflatedSize bounds the bytes of a deflated data set once inflated.
	MaxInflatedSize = 512 << 20
	// MaxDepth bounds the nesting of sequences.
	MaxDepth = 64
	// MaxElements bounds the elements, items and fragments of an object, together.
	MaxElements = 2_000_000
	// MaxValues bounds the strings and numbers in all the elements of an object.
	MaxValues = 16_000_000
	// MaxTextSize bounds the bytes of all those strings.
	MaxTextSize = 256 << 20
)

func overLimit(format string, args ...any) error {
	return codec.LimitError(fmt.Sprintf(format, args...))
}

var errTooLarge = overLimit("the object is larger than %d MiB", MaxObjectSize>>20)
