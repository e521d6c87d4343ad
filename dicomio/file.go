package dicomio

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// ReadFile reads and parses a file. Its errors name the path.
func ReadFile(path string) (*Object, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := ReadAll(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	o, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

// ReadAll reads at most [MaxObjectSize] bytes. A file that is larger is refused unread.
func ReadAll(r io.Reader) ([]byte, error) { return ReadSized(r, sizeOf(r)) }

// ReadSized is [ReadAll] for a reader whose size is known, so that memory is allocated only once.
// A size below 1 means that it is unknown.
func ReadSized(r io.Reader, size int64) ([]byte, error) {
	if size > MaxObjectSize {
		return nil, errTooLarge
	}
	r = io.LimitReader(r, MaxObjectSize+1)
	var data []byte
	var err error
	if size < 1 {
		data, err = io.ReadAll(r)
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(r)
		data = buffer.Bytes()
	}
	if err != nil {
		return nil, err
	}
	if len(data) > MaxObjectSize {
		return nil, errTooLarge
	}
	return data, nil
}

// sizeOf returns the size of a regular file, and 0 for any other reader.
func sizeOf(r io.Reader) int64 {
	if f, ok := r.(interface{ Stat() (fs.FileInfo, error) }); ok {
		info, err := f.Stat()
		if err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

const (
	// headSize is enough for all that comes before the pixels, in all but a few files.
	headSize = 64 << 10
	// windowSize is how much of a file is read at once. It is small enough to stay in the processor's cache.
	windowSize = 128 << 10
)

// ParseInPlace parses a large file that ends in uncompressed 16-bit pixels of one sample, and leaves the pixels
// in the file: decoding them as they are read takes half the time, and no memory. It returns nil for any
// other file. It does not move the file's position.
//
// The object needs f to stay open. It has no Body, and its data set no Pixel Data.
func ParseInPlace(f *os.File) *Object {
	size := sizeOf(f)
	if size <= windowSize || size > MaxObjectSize {
		return nil
	}
	head := make([]byte, headSize)
	if _, err := f.ReadAt(head, 0); err != nil {
		return nil
	}
	o, err := parseFile(head, int(size-headSize))
	if err != nil || o.pixelsAtEnd == 0 {
		return nil
	}
	oneWordPerPixel := o.intOr(tag.BitsAllocated, 0) == 16 && o.intOr(tag.SamplesPerPixel, 1) == 1
	littleEndian := slices.Contains([]string{ImplicitLittleEndian, ExplicitLittleEndian}, o.TransferSyntax)
	if !oneWordPerPixel || !littleEndian {
		return nil
	}
	o.pixelFile = io.NewSectionReader(f, size-o.pixelsAtEnd, o.pixelsAtEnd)
	o.Body = nil
	o.Delete(tag.PixelData)
	return o
}

// useFile points r at the words of a frame that starts at an offset. Rows that follow each other are read together.
func (r *raster) useFile(file io.ReaderAt, offset int) {
	rowSize := 2 * r.width
	window := make([]byte, max(1, windowSize/rowSize)*rowSize)
	// The window holds the rows from first up to, but not including, end.
	var first, end int
	r.row = func(y int) []uint16 {
		if y < first || y >= end {
			rows := 1
			if y == end {
				rows = min(len(window)/rowSize, r.height-y)
			}
			first = y
			end = y + rows
			if _, err := file.ReadAt(window[:rows*rowSize], int64(offset+y*rowSize)); err != nil {
				r.err = unreadablePixels(err)
			}
		}
		return wordsOf(window[(y-first)*rowSize:][:rowSize])
	}
}

// unreadablePixels returns the error for pixels that were left in a file, and could not be read from it.
func unreadablePixels(cause error) error {
	return fmt.Errorf("reading the pixels, which may have changed meanwhile: %w", cause)
}
