package intake

import (
	"context"
	"image"
	"image/color"
	"runtime"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/sync/semaphore"

	"example.com/akin/dicomio"
)

// A small file can decode to a huge image. So every decoder in the process first reserves the memory that the file's
// header makes it expect, and waits until that is free.

const (
	// The budget for pixels grows with the cores, so that each of them can decode an ordinary image.
	leastPixelBudget   = 512 << 20
	pixelBudgetPerCore = 128 << 20
	// collectFrom is the size of a reservation whose memory is collected before another decoder may have it.
	// Otherwise the next huge image would be allocated beside the garbage of the last.
	collectFrom = 256 << 20
	// maxDeflateRatio is the most by which deflate can compress.
	maxDeflateRatio = 1032
)

var (
	pixelBudget = newBudget(max(leastPixelBudget, pixelBudgetPerCore*int64(runtime.GOMAXPROCS(0))))
	// inflationBudget is for deflated data sets, whose headers can be read only once they are inflated. It is apart
	// from pixelBudget, and reserved before it, so that two decoders never wait for each other.
	inflationBudget = newBudget(dicomio.MaxInflatedSize)
)

// budget is a number of bytes that decoders share. They are served in the order in which they ask.
type budget struct {
	size int64
	free *semaphore.Weighted
}

func newBudget(size int64) budget { return budget{size: size, free: semaphore.NewWeighted(size)} }

// reserve waits until so many bytes are free. A decoder that needs more than the whole budget runs alone.
func (b budget) reserve(bytes int64) (release func()) {
	bytes = min(bytes, b.size)
	// Acquire fails only when its context ends.
	_ = b.free.Acquire(context.Background(), bytes)
	return func() {
		if bytes >= collectFrom {
			runtime.GC()
		}
		b.free.Release(bytes)
	}
}

// ReserveInflation waits for the memory to parse some files, if any is a deflated DICOM file. Call release once the
// parsed objects are no longer used, and before reserving again.
func ReserveInflation(files ...[]byte) (release func()) {
	var bytes int64
	for _, file := range files {
		if dicomio.IsDeflated(file) {
			bytes += maxDeflateRatio * int64(len(file))
		}
	}
	if bytes == 0 {
		return func() {}
	}
	return inflationBudget.reserve(bytes)
}

// frameMemory estimates the bytes that decoding one frame of an object takes.
func frameMemory(object *dicomio.Object) int64 {
	// These are bytes for each pixel.
	const (
		// Uncompressed cells are read where they lie, or copied once.
		uncompressed = 4
		// A stream may have three 16-bit components although the header says one, and is then shown as RGBA.
		compressedGrey = 3*2 + 4
		// JPEG 2000 and progressive JPEG also keep a 32-bit coefficient for each sample.
		compressedColour = 3*(2+4) + 4
	)
	size := frameSize(object)
	samples, _ := object.Int(tag.SamplesPerPixel)
	pixels := int64(validSide(size.X)) * int64(validSide(size.Y))
	// The transfer syntax may be declared wrongly, so the size of the data set tells whether pixels are compressed.
	bits, _ := object.Int(tag.BitsAllocated)
	rawSize := pixels * int64(max(1, min(samples, 3))) * int64(max(1, min(bits/8, 4)))
	switch {
	case int64(len(object.Body)) >= rawSize:
		return pixels * uncompressed
	case samples <= 1:
		return pixels * compressedGrey
	}
	return pixels * compressedColour
}

// validSide brings a width or a height into the range that the decoders accept.
func validSide(side int) int { return max(0, min(side, maxSide)) }

// pictureMemory estimates the bytes that decoding and reducing a plain picture takes. The header that Go reads
// does not tell whether a PNG is interlaced or a JPEG progressive, so it allows for both.
func pictureMemory(header image.Config) int64 {
	var bytesPerPixel int64
	switch header.ColorModel {
	case color.GrayModel, color.Gray16Model:
		bytesPerPixel = 5
	case color.CMYKModel:
		bytesPerPixel = 25
	default:
		bytesPerPixel = 19
	}
	return int64(header.Width) * int64(header.Height) * bytesPerPixel
}
