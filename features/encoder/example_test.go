package encoder_test

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"log"

	"example.com/akin/features/encoder"
)

// The weights are optional, so a caller tells their absence from a fault.
func Example() {
	e, err := encoder.Load("folder-with-the-weights")
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Println("no encoder")
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	embedding := e.Embed(image.NewGray(image.Rect(0, 0, 420, 512)))
	summary, layout := embedding[:encoder.SummaryLen], embedding[encoder.SummaryLen:]
	fmt.Println(e.Name(), len(summary), len(layout))
	// Output: no encoder
}
