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

func encodePNG(img image.Image) ([]byte, error) {
	if grey, ok := img.(*image.Gray); ok && !grey.Rect.Empty() {
		return encodeGreyPNG(grey)
	}
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img)
	return file.Bytes(), err
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
	return w
}}

// encodeGreyPNG uses the filter Average on every row (PNG, section 9.2), which suits a detector's noise.
// Package png tries all five on each, and offers no choice of compressor, at twice the cost.
func encodeGreyPNG(img *image.Gray) ([]byte, error) {
	const average, bitDepth = 3, 8
	width, height := img.Rect.Dx(), img.Rect.Dy()
	filtered, above := make([]byte, (1+width)*height), make([]byte, width)
	for y := range height {
		row, out, left := img.Pix[y*img.Stride:][:width], filtered[y*(1+width):], 0
		out[0] = average
		for x, v := range row {
			out[1+x], left = v-byte((left+int(above[x]))>>1), int(v)
		}
		above = row
	}
	var data bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&data)
	if _, err := compressor.Write(filtered); err != nil {
		return nil, err
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, bitDepth, 0, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", data.Bytes()), "IEND", nil), nil
}

// appendChunk follows PNG, section 5.3.
func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
