package radiograph_test

import (
	"fmt"
	"image"
	"math"

	"example.com/akin/features/radiograph"
)

func Example() {
	// rings draws a synthetic image of any size.
	rings := func(side int, count float64) *image.Gray {
		img := image.NewGray(image.Rect(0, 0, side, side))
		for i := range img.Pix {
			radius := math.Hypot(float64(i%side), float64(i/side)) / float64(side)
			img.Pix[i] = uint8(128 + 100*math.Sin(2*math.Pi*count*radius))
		}
		return img
	}
	query := radiograph.NewView(radiograph.WorkingCopy(rings(1200, 3))).Signature()
	same := radiograph.NewView(rings(400, 3)).Signature()
	other := radiograph.NewView(rings(400, 8)).Signature()

	distances := make([]uint32, 2)
	radiograph.KeyDistances(&query.Key, []radiograph.Key{same.Key, other.Key}, distances)
	fmt.Println(distances[0] < distances[1], query.Distance(&same) < query.Distance(&other))
	// Output: true true
}
