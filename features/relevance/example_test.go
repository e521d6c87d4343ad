package relevance_test

import (
	"fmt"

	"example.com/akin/features/relevance"
)

func ExampleRemoteness() {
	// The last case is of another body part.
	distances := []float64{0.1, 0.12, 0.8}
	fmt.Printf("%.2f\n", relevance.Remoteness(distances))
	// Output: [0.10 0.14 6.40]
}
