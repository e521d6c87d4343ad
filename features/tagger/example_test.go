package tagger_test

import (
	"context"
	"fmt"
	"log"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

func Example() {
	examples := phantoms(8, chest, skull, leftHand)
	model, err := tagger.Train(context.Background(), examples, tagger.Options{})
	if err != nil {
		log.Fatal(err)
	}
	view := radiograph.NewView(phantom(skull, 100))
	answer, err := model.Annotate(view, tagger.Describe(view, nil))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Code, answer.Confidence >= tagger.DefaultThreshold)
	// Output: 1121-120-200-700 true
}
