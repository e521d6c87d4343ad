package box_test

import (
	"context"
	"fmt"
	"image"

	"example.com/akin/features/box"
	"example.com/akin/internal/phantom"
)

func Example() {
	chest, hand := phantom.Kinds[0], phantom.Kinds[2]
	query := phantom.Draw(hand, 1)
	stored := []*image.Gray{phantom.Draw(chest, 2), phantom.Draw(hand, 3)}

	wrist := box.RectOf(image.Rect(115, 310, 270, 435), query.Rect.Size())
	candidates := box.Candidates{
		Count:       len(stored),
		Miniature:   func(n int) (*image.Gray, error) { return box.Miniature(stored[n]), nil },
		WorkingCopy: func(n int) (*image.Gray, error) { return stored[n], nil },
	}
	matches, err := box.NewQuery(query, wrist).Compare(context.Background(), candidates, len(stored))
	if err != nil {
		panic(err)
	}
	fmt.Println("the nearest is candidate", matches[0].Candidate)
	// Output: the nearest is candidate 1
}
