// Package codec holds what the pixel decoders below it share: the decoded
// frame, the options of a decode, and the three kinds of failure.
//
// Each decoder is a package with one entry point,
//
//	func Decode(stream []byte, opts codec.Options) (*codec.Frame, error)
//
// that is safe for concurrent use, never panics, and never returns part of an image.
// Only that of RLE has other parameters, since its streams do not describe themselves.
//
// The decoders are written here because the maintained ones are C or C++, and the binary must stay free of cgo. They
// can also skip the detail that a reduced image does not need. Go's image/jpeg takes the usual 8-bit streams where
// nothing is skipped.
package codec

import "fmt"

// DefaultMaxSamples bounds width × height × components when [Options] do not.
// It is several times the largest radiograph: a stitched whole-spine image has
// about 50 million samples.
const DefaultMaxSamples = 1 << 28

// Options tune a decode. The zero value decodes everything, within the default limit.
type Options struct {
	// MaxSamples bounds width × height × components; 0 means [DefaultMaxSamples].
	MaxSamples int
	// MinSide, when positive, lets a decoder that can skip detail return a frame
	// reduced by a power of two, as long as its longer side keeps MinSide pixels.
	MinSide int
	// Step, when above 1, is a difference between samples that does not matter to the caller. A decoder
	// may then leave out finer detail in a grey frame. In an image with noise, the error's
	// root mean square is then up to about half of Step.
	Step int
}

// CheckSize returns an error unless a frame of this size may be allocated.
func (o Options) CheckSize(width, height, components int) error {
	if width <= 0 || height <= 0 || components <= 0 {
		return Malformed("the image is %d×%d with %d components", width, height, components)
	}
	limit := o.MaxSamples
	if limit == 0 {
		limit = DefaultMaxSamples
	}
	if width > limit/height/components {
		return LimitError(fmt.Sprintf("the image is %d×%d with %d components, more than %d samples",
			width, height, components, limit))
	}
	return nil
}

// Frame is one decoded image.
type Frame struct {
	Width, Height int
	Components    int
	// Precision is the number of bits in a sample, as the stream declares it.
	Precision int
	// Signed is set if the stream declares its samples signed, which only
	// JPEG 2000 can. They are then 16-bit two's complement.
	Signed bool
	// Colour is what the stream itself says of three components.
	Colour Colour
	// Reduction is the number of times that the size was halved for [Options.MinSide].
	Reduction int
	// Samples run row by row, components interleaved and all at full size.
	Samples []uint16
}

// Colour is the colour model of a frame's samples.
type Colour uint8

// A stream that does not state its colour model leaves it to the photometric interpretation.
const (
	ColourUnstated Colour = iota
	ColourRGB
	ColourYCbCr // full range, as in JFIF
)
