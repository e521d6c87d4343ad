package cervigrams

import (
	"testing"

	"example.com/akin/features/cervigram"
)

func TestWhatAQueryCompares(t *testing.T) {
	const refused = By("")
	for name, c := range map[string]struct {
		query   Query
		words   string
		regions int
		want    By
	}{
		"no marking":                    {want: ByLook},
		"one region":                    {regions: 1, want: ByRegion},
		"several regions":               {regions: 3, want: ByCase},
		"one of several":                {query: Query{Region: 2}, regions: 3, want: ByRegion},
		"one region as a case":          {query: Query{By: ByCase}, regions: 1, want: ByCase},
		"the look of a marked image":    {query: Query{By: ByLook}, regions: 3, want: ByLook},
		"words":                         {words: "3 o'clock", want: ByWords},
		"words and a region":            {query: Query{Region: 1}, words: "3 o'clock", want: refused},
		"a region that is not there":    {query: Query{Region: 4}, regions: 3, want: refused},
		"a region, but not which":       {query: Query{By: ByRegion}, regions: 3, want: refused},
		"weights for an unmarked image": {query: Query{Weights: cervigram.Cues{Size: 1}}, want: refused},
	} {
		got, err := c.query.chooseBy(&Example{Words: c.words}, c.regions)
		if got != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
