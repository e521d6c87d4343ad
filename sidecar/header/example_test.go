package header_test

import (
	"fmt"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/header"
)

func ExampleApply() {
	leftHandOnFilm := irma.MustParseCode("1121-110-414-700")
	fmt.Println(header.Apply(leftHandOnFilm, header.Facts{Modality: "CR"}))
	fmt.Println(header.Apply(leftHandOnFilm, header.Facts{Modality: "CR", Laterality: irma.Right}))
	// Output:
	// 1111-110-41*-700
	// 1111-110-415-700
}
