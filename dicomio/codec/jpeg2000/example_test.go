package jpeg2000_test

import (
	"fmt"
	"log"
	"os"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg2000"
)

func ExampleDecode() {
	stream, err := os.ReadFile("testdata/plain.j2c")
	if err != nil {
		log.Fatal(err)
	}
	for _, opts := range []codec.Options{{}, {MinSide: 12}} {
		frame, err := jpeg2000.Decode(stream, opts)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d×%d, %d bits\n", frame.Width, frame.Height, frame.Precision)
	}
	// Output:
	// 30×21, 8 bits
	// 15×11, 8 bits
}
