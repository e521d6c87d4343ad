package cervigram_test

import (
	"fmt"
	"image"
	"log"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

func Example() {
	var index cervigram.Index
	var last cervigram.Signature
	for id := range int64(3) {
		photo, marking := phantom.New(uint64(id))
		sig, err := cervigram.Describe(cervigram.WorkingCopy(photo), photo.Bounds().Size(), marking)
		if err != nil {
			log.Fatal(err)
		}
		if err := index.Put(cervigram.Case{ID: id, Stage: cervigram.AceticAcid, Signature: sig}); err != nil {
			log.Fatal(err)
		}
		last = sig
	}

	query := cervigram.ByRegion(last.Regions[0])
	query.Weights = cervigram.Cues{Location: 2, Colour: 1}
	results, err := index.Search(query)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d cases; the nearest is %d at distance %g\n", len(results), results[0].ID, results[0].Distance)
	// Output: 3 cases; the nearest is 2 at distance 0
}

func ExampleLocate() {
	marking, err := cervigram.ParseMarking([]byte(`{"os": [100, 100],
		"regions": [{"type": "acetowhite", "polygon": [[80, 30], [120, 30], [110, 70], [90, 70]]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	layout, err := cervigram.Locate(marking, image.Pt(200, 200))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(layout.Regions[0].Clock, layout.Regions[0].Quadrants, layout.Estimated)
	// Output: 12 [1 4] true
}
