package jpeg_test

import (
	"bytes"
	"fmt"
	"image"
	stdjpeg "image/jpeg"
	"log"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg"
)

func ExampleDecode() {
	var stream bytes.Buffer
	if err := stdjpeg.Encode(&stream, image.NewGray(image.Rect(0, 0, 64, 48)), nil); err != nil {
		log.Fatal(err)
	}
	frame, err := jpeg.Decode(stream.Bytes(), codec.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d×%d, %d bits\n", frame.Width, frame.Height, frame.Precision)

	_, err = jpeg.Decode(stream.Bytes()[:stream.Len()-10], codec.Options{})
	fmt.Println(err)
	// Output:
	// 64×48, 8 bits
	// broken: the JPEG data ends before the image does
}
