package jpegls_test

import (
	"fmt"
	"log"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpegls"
)

func ExampleDecode() {
	stream := []byte{
		0xFF, 0xD8, // start of image
		0xFF, 0xF7, 0, 11, 8, 0, 1, 0, 4, 1, 1, 0x11, 0, // 8 bits, 1 line of 4 samples
		0xFF, 0xDA, 0, 8, 1, 1, 0, 0, 0, 0, // a lossless scan
		0xC0, 0x00, 0x00, 0x6C, 0x80, 0x20, 0x8E,
		0xFF, 0xD9, // end of image
	}
	frame, err := jpegls.Decode(stream, codec.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Samples)
	// Output: [0 0 90 74]
}
