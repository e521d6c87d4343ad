package index_test

import (
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/radiographs/index"
	"example.com/akin/sidecar/record"
)

func Example() {
	x := index.New()
	x.Put(record.Facets{Instance: 1, Patient: "A"}, &radiograph.Key{10})
	x.Put(record.Facets{Instance: 2, Patient: "B"}, &radiograph.Key{50})
	x.Put(record.Facets{Instance: 3, Patient: "C"}, &radiograph.Key{20})
	fmt.Println(x.Nearest(&radiograph.Key{12}, record.Filter{NotPatients: []string{"A"}}, 10))
	// Output: [3 2]
}
