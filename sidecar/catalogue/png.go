package catalogue

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// These values are from the PNG specification, sections 5.2, 9.2 and 11.2.2.
const (
	pngSignature     = "\x89PNG\r\n\x1a\n"
	pngFilterAverage = 3

	pngBitDepth          = 8
	pngGreyscale         = 0
	pngDeflate           = 0
	pngAdaptiveFiltering = 0
	pngNoInterlace       = 0
)

// encodePNG encodes a working copy. It prefers speed to a small file.
func encodePNG(img image.Image) ([]byte, error) {
	if grey, ok := img.(*image.Gray); ok && !grey.Rect.Empty() {
		return encodeGreyPNG(grey)
	}
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err := encoder.Encode(&file, img)
	return file.Bytes(), err
}

// encodeGreyPNG uses the filter Average on every row, which suits a detector's noise.
// Package png takes twice as long, because it tries all five filters on each row, and offers no faster compressor.
func encodeGreyPNG(img *image.Gray) ([]byte, error) {
	data, err := compress(filterByAverage(img))
	if err != nil {
		return nil, err
	}
	var header []byte
	header = binary.BigEndian.AppendUint32(header, uint32(img.Rect.Dx()))
	header = binary.BigEndian.AppendUint32(header, uint32(img.Rect.Dy()))
	header = append(header, pngBitDepth, pngGreyscale, pngDeflate, pngAdaptiveFiltering, pngNoInterlace)

	file := []byte(pngSignature)
	file = appendChunk(file, "IHDR", header)
	file = appendChunk(file, "IDAT", data)
	file = appendChunk(file, "IEND", nil)
	return file, nil
}

// filterByAverage returns the image's scanlines. Each has the filter type, and then the difference of every pixel from
// the mean of the pixels to its left and above it.
func filterByAverage(img *image.Gray) []byte {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	filtered := make([]byte, (1+width)*height)
	above := make([]byte, width)
	for y := range height {
		row := img.Pix[y*img.Stride:][:width]
		scanline := filtered[y*(1+width):]
		scanline[0] = pngFilterAverage
		subtractAverage(scanline[1:], row, above)
		above = row
	}
	return filtered
}

// subtractAverage filters one row, eight pixels at a time where it can.
func subtractAverage(filtered, row, above []byte) {
	const (
		lanes    = 8
		highBits = 0x8080808080808080
	)
	filtered[0] = row[0] - above[0]>>1
	x := 1
	for ; x+lanes <= len(row); x += lanes {
		left := binary.LittleEndian.Uint64(row[x-1:])
		up := binary.LittleEndian.Uint64(above[x:])
		value := binary.LittleEndian.Uint64(row[x:])
		// Neither line lets a carry or a borrow pass from one byte to the next (Hacker's Delight, 2-5 and 2-18).
		mean := left&up + (left^up)>>1&^highBits
		difference := ((value | highBits) - mean&^highBits) ^ (value^^mean)&highBits
		binary.LittleEndian.PutUint64(filtered[x:], difference)
	}
	for ; x < len(row); x++ {
		mean := (int(row[x-1]) + int(above[x])) >> 1
		filtered[x] = row[x] - byte(mean)
	}
}

// The compressors do not look for repeated strings. Noise has few, and the search would take most of the time.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.HuffmanOnly) // It fails only for an unknown level.
	return w
}}

// compress returns data as a zlib stream.
func compress(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&compressed)
	if _, err := compressor.Write(data); err != nil {
		return nil, err
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	return compressed.Bytes(), nil
}

// appendChunk appends a chunk's length, its type, its data, and the CRC of the last two (PNG, section 5.3).
func appendChunk(file []byte, chunkType string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(file, chunkType...)
	file = append(file, data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
