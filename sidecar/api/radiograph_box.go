package api

import (
	"image"
	"math"
	"net/http"
	"strconv"
	"strings"

	"example.com/akin/sidecar/radiographs"
)

// Box is the place in a radiograph that corresponds to the box of a search. It is in the original's pixels.
type Box struct {
	X        int  `json:"x" doc:"Of the left edge"`
	Y        int  `json:"y" doc:"Of the top edge"`
	Width    int  `json:"width"`
	Height   int  `json:"height"`
	Mirrored bool `json:"mirrored" doc:"The case fits best with left and right exchanged. This does not tell which side of the body it shows."`
	Rows     int  `json:"rows" doc:"Of the whole original"`
	Columns  int  `json:"columns" doc:"Of the whole original"`
}

// parseBox reads X,Y,WIDTH,HEIGHT, and rounds fractions of a pixel. It returns nil for no text.
func parseBox(text string) (*image.Rectangle, error) {
	if text == "" {
		return nil, nil
	}
	const format = "box is %.60q; it must be X,Y,WIDTH,HEIGHT in pixels, with a width and a height of at least 1"
	malformed := problemf(http.StatusBadRequest, format, text)

	var numbers [4]int
	fields := strings.Split(text, ",")
	if len(fields) != len(numbers) {
		return nil, malformed
	}
	// No image is nearly so large, and the sum of two such numbers cannot overflow.
	const largest = 1e9
	for n, field := range fields {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		// NaN fails the comparison too.
		isPixels := err == nil && math.Abs(number) <= largest
		if !isPixels {
			return nil, malformed
		}
		numbers[n] = int(math.Round(number))
	}
	corner := image.Pt(numbers[0], numbers[1])
	size := image.Pt(numbers[2], numbers[3])
	if size.X < 1 || size.Y < 1 {
		return nil, malformed
	}
	return &image.Rectangle{Min: corner, Max: corner.Add(size)}, nil
}

// presentBox returns nil unless the search had a box.
func presentBox(match radiographs.Match) *Box {
	place := match.Place
	if place == nil {
		return nil
	}
	return &Box{
		X:        place.Box.Min.X,
		Y:        place.Box.Min.Y,
		Width:    place.Box.Dx(),
		Height:   place.Box.Dy(),
		Mirrored: place.Mirrored,
		Rows:     match.Image.Rows,
		Columns:  match.Image.Columns,
	}
}
