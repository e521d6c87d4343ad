package findings

import (
	"testing"

	"example.com/akin/sidecar/record"
)

func TestAGenotypeIsNotFoundInsideAnother(t *testing.T) {
	for wanted, admitted := range map[string]bool{
		"positive":    true,
		"positive 16": true,
		"positive 6":  false,
		"negative":    false,
	} {
		f := Filter{HPV: []string{wanted}}
		if f.Admits(&record.Findings{HPV: "positive 16 18"}) != admitted || f.Admits(&record.Findings{}) {
			t.Errorf("the filter %q", wanted)
		}
	}
}
