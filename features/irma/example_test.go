package irma_test

import (
	"fmt"

	"example.com/akin/features/irma"
)

func Example() {
	truth := irma.MustParseCode("1121-110-414-700")
	answer := truth.WithoutSide()
	cost, err := irma.Builtin().Error(truth, answer)
	if err != nil {
		fmt.Println(err)
		return
	}
	site, _ := irma.Site(answer)
	fmt.Printf("%s: %s\n", answer, irma.Builtin().Describe(answer))
	fmt.Printf("error %.3f, SNOMED CT %s\n", cost, site.Value)
	// Output:
	// 1121-110-41*-700: hand, posteroanterior
	// error 0.026, SNOMED CT 85562004
}
