package encoder

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
)

const (
	// lengthBytes is the size of the number with which a file starts: the length of its header.
	lengthBytes = 8
	// maxHeaderBytes is forty times what the published file needs.
	maxHeaderBytes = 1 << 20
	// float32Bytes is the size of one value of a tensor.
	float32Bytes = 4
)

// A tensorFile reads the safetensors format: the length of a JSON header in eight bytes, the
// header, and the tensors' values, all little-endian.
//
// The caller states each tensor's shape, so the file never decides how much is allocated.
// After a failure, reads give values of the right length and err keeps the first cause.
type tensorFile struct {
	data   io.ReaderAt
	header map[string]tensorEntry
	buffer [64 << 10]byte
	err    error
}

// A tensorEntry is what the header says of one tensor.
type tensorEntry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"` // from the end of the header
}

// openTensors reads the header of a safetensors file.
func openTensors(r io.ReaderAt) (*tensorFile, error) {
	var size uint64
	if err := binary.Read(io.NewSectionReader(r, 0, lengthBytes), binary.LittleEndian, &size); err != nil {
		return nil, fmt.Errorf("header length: %w", err)
	}
	if size > maxHeaderBytes {
		return nil, fmt.Errorf("the header claims %d bytes, and the limit is %d", size, maxHeaderBytes)
	}
	header := io.NewSectionReader(r, lengthBytes, int64(size))
	f := &tensorFile{data: io.NewSectionReader(r, lengthBytes+int64(size), WeightsSize)}
	if err := json.NewDecoder(header).Decode(&f.header); err != nil {
		return nil, fmt.Errorf("header: %w", err)
	}
	return f, nil
}

// read returns a tensor's values, in dst's memory if that is large enough.
func (f *tensorFile) read(dst []float32, name string, shape ...int) []float32 {
	count := 1
	for _, n := range shape {
		count *= n
	}
	dst = slices.Grow(dst[:0], count)[:count]
	if f.err == nil {
		if err := f.decode(dst, f.header[name], shape); err != nil {
			f.err = fmt.Errorf("tensor %s: %w", name, err)
		}
	}
	return dst
}

// decode checks that an entry has the expected type and shape, and reads its values into dst.
func (f *tensorFile) decode(dst []float32, entry tensorEntry, shape []int) error {
	offset := entry.Offsets[0]
	size := entry.Offsets[1] - offset
	if entry.Type != "F32" || !slices.Equal(entry.Shape, shape) || size != float32Bytes*int64(len(dst)) {
		return fmt.Errorf("found %q %v in %d bytes, want F32 %v", entry.Type, entry.Shape, size, shape)
	}
	for chunk := range slices.Chunk(dst, len(f.buffer)/float32Bytes) {
		raw := f.buffer[:float32Bytes*len(chunk)]
		// A full read may come with io.EOF, which is no failure.
		n, err := f.data.ReadAt(raw, offset)
		if n < len(raw) {
			return err
		}
		for i := range chunk {
			start := float32Bytes * i
			chunk[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[start : start+float32Bytes]))
		}
		offset += int64(len(raw))
	}
	return nil
}
