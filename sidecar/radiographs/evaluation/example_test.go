package evaluation_test

import (
	"fmt"
	"log"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/evaluation"
)

func ExampleScore() {
	hand := irma.MustParseCode("1121-110-414-700")
	report, err := evaluation.Score([]evaluation.Outcome{
		{File: "a.png", Truth: hand, Answer: hand.WithoutSide(), Confidence: 0.97},
		{File: "b.png", Truth: hand, Answer: irma.MustParseCode("1121-110-914-700"), Confidence: 0.4},
	}, irma.Builtin(), 0.9)
	if err != nil {
		log.Fatal(err)
	}
	reported := report.AtThreshold
	fmt.Printf("error %.0f, coverage %.1f, precision %.1f\n", report.ErrorPer1000, reported.Coverage, reported.Precision)
	// Output: error 138, coverage 0.5, precision 1.0
}
