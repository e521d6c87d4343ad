package header_test

import (
	"fmt"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

func ExampleApply() {
	leftHandOnFilm := irma.MustParseCode("1121-110-414-700")
	fmt.Println(header.Apply(leftHandOnFilm, record.Header{Modality: "CR"}))
	fmt.Println(header.Apply(leftHandOnFilm, record.Header{Modality: "CR", Laterality: irma.Right}))
	// Output:
	// 1111-110-41*-700
	// 1111-110-415-700
}
