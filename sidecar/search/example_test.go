package search_test

import (
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/search"
)

func Example() {
	index := search.NewIndex()
	index.Put(&search.Entry{ID: 1, Key: radiograph.Key{10}, Patient: "A"})
	index.Put(&search.Entry{ID: 2, Key: radiograph.Key{50}, Patient: "B"})
	index.Put(&search.Entry{ID: 3, Key: radiograph.Key{20}, Patient: "C"})
	fmt.Println(index.Nearest(&radiograph.Key{12}, search.Filter{NotPatients: []string{"A"}}, 10))
	// Output: [3 2]
}
