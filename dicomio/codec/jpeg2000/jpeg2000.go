// Package jpeg2000 decodes JPEG 2000 (ITU-T T.800) and High-Throughput JPEG 2000
// (T.814): a bare codestream, or one in a JP2 or JPH file.
//
// It takes one to four components of one precision, up to 16 bits. The extensions of
// T.801, JP2 palettes, and tiles that mix the two block coders are unsupported.
// Section numbers in comments are those of T.800 unless they say otherwise.
package jpeg2000

import (
	"fmt"
	"image"
	"math/bits"
	"sync"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
)

// Decode decodes one image. Subsampled components are enlarged by repeating samples.
//
// With opts.MinSide it skips the finest wavelet levels. Each pixel of a reduced frame is
// then centred on the first of the pixels that it stands for, not on their middle. Every
// packet must be present even so; only the final EOC marker may be missing.
//
// With opts.Step it skips the lowest bit-planes of a reversible grey image, and takes the middle of
// what they leave open. The HT block coder has all planes in one pass, and so decodes them anyway.
func Decode(stream []byte, opts codec.Options) (*codec.Frame, error) {
	if bits.UintSize < 64 { // coordinates have 32 bits, and are shifted by as many again
		return nil, unsupported("a 32-bit processor")
	}
	file, err := unwrap(stream)
	if err != nil {
		return nil, err
	}
	cs, err := parseCodestream(file.codestream, opts)
	if err != nil {
		return nil, err
	}
	d := &decoder{codestream: cs, reduction: cs.reduction(opts.MinSide)}
	d.bounds = shrink(cs.area, 1<<d.reduction, 1<<d.reduction)
	d.channels = file.channels(len(cs.spacing))
	d.budget = newBudget(cs.area.Dx()*cs.area.Dy()*len(cs.spacing), len(stream))
	d.blocks = blockDecoders.Get().(*block.Decoder)
	defer blockDecoders.Put(d.blocks)

	d.frame = &codec.Frame{
		Width:      d.bounds.Dx(),
		Height:     d.bounds.Dy(),
		Components: len(cs.spacing),
		Precision:  cs.precision,
		Signed:     cs.signed,
		Reduction:  d.reduction,
	}
	if d.frame.Components == 1 {
		d.step = opts.Step
	}
	if file.ycc && d.frame.Components == 3 {
		d.frame.Colour = codec.ColourYCbCr
	}
	for i := range cs.tiles {
		err := d.decodeTile(i)
		if err != nil && len(cs.tiles) > 1 {
			return nil, fmt.Errorf("%w (tile %d)", err, i)
		}
		if err != nil {
			return nil, err
		}
	}
	for c := range cs.spacing {
		d.upsample(c)
	}
	return d.frame, nil
}

var blockDecoders = sync.Pool{New: func() any { return new(block.Decoder) }}

// decoder is the state of one call to [Decode].
type decoder struct {
	*codestream
	reduction int             // the number of levels skipped
	step      int             // of [codec.Options], if it applies
	bounds    image.Rectangle // of the frame, on the reduced reference grid
	channels  [maxComponents]int
	frame     *codec.Frame
	budget

	// Memory that each tile uses again.
	blocks   *block.Decoder
	chunks   []chunk
	segments []block.Segment
	joined   []byte
	narrowed []uint16
	integers arena[int32]
	reals    arena[float32]

	err error // the first failure of a code-block
}

func (d *decoder) decodeTile(index int) error {
	coded := &d.tiles[index]
	t, err := d.layOut(coded, d.tileArea(index))
	if err != nil {
		return err
	}
	if err := d.readPackets(coded, t); err != nil {
		return err
	}
	return d.reconstruct(t)
}

// reduction returns how many levels every tile can skip while the longer side keeps minSide pixels.
func (cs *codestream) reduction(minSide int) int {
	if minSide <= 0 {
		return 0
	}
	levels := maxLevels
	for i := range cs.tiles {
		for c := range cs.spacing {
			levels = min(levels, cs.coding(&cs.tiles[i], c).levels)
		}
	}
	for ; levels > 0; levels-- {
		area := shrink(cs.area, 1<<levels, 1<<levels)
		if max(area.Dx(), area.Dy()) >= minSide && cs.everyComponentIn(area) {
			break
		}
	}
	return levels
}

// shrink maps a rectangle to a grid with every dx-th column and dy-th row (B.2).
func shrink(r image.Rectangle, dx, dy int) image.Rectangle {
	return image.Rect(ceilDiv(r.Min.X, dx), ceilDiv(r.Min.Y, dy), ceilDiv(r.Max.X, dx), ceilDiv(r.Max.Y, dy))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func malformed(format string, args ...any) error {
	return codec.Malformed("JPEG 2000: "+format, args...)
}

func unsupported(format string, args ...any) error {
	return codec.Unsupported("JPEG 2000: "+format, args...)
}
