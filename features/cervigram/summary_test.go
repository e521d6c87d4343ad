package cervigram_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "example.com/akin/features/cervigram"
)

// randomGradedCase returns a case whose regions are of any width up to a ring, and of any grade.
func randomGradedCase(rng *rand.Rand) Signature {
	s := randomCase(rng, 4)
	for i := range s.Regions {
		r := &s.Regions[i]
		hours := min(0.2+14*rng.Float64()*rng.Float64(), 11.9)
		r.Place = clockFace.Place(sector(12*rng.Float64(), hours, 0.2, 0.3+0.6*rng.Float64()))
		r.Type = []RegionType{Acetowhite, "dense acetowhite", "thin acetowhite", Blood}[rng.IntN(4)]
	}
	return s
}

func TestLowerBoundsLoseNoResultForRingsGradesOrTypes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	cases := make([]Signature, 600)
	for i := range cases {
		cases[i] = randomGradedCase(rng)
	}
	x := indexOf(cases...)
	for n := range 60 {
		s := randomGradedCase(rng)
		ofOneType := ByCase(s)
		ofOneType.Types = []RegionType{s.Regions[0].Type}
		words := must(ByWords(fmt.Sprintf("dense acetowhite from %d to %d", 1+rng.IntN(12), 1+rng.IntN(12))))
		for _, q := range []Query{ByCase(s), ofOneType, ByRegion(s.Regions[0]), words} {
			q.Weights = []Cues{{}, {Location: 1}, {Colour: 1, Texture: 1}}[n%3]
			// With more results wanted than there are cases, none is ruled out.
			q.K = MaxResults
			all := must(x.Search(q))
			q.K = 1 + n
			if diff := cmp.Diff(all[:min(q.K, len(all))], must(x.Search(q))); diff != "" {
				t.Fatal(diff)
			}
		}
	}
}

func TestAnIndexWhoseCasesWereReplacedAnswersAsANewOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	cases := make([]Signature, 20)
	for i := range cases {
		cases[i] = randomCase(rng, 3)
	}
	x := indexOf(cases...)
	for range 50 {
		id := rng.IntN(len(cases))
		cases[id] = randomCase(rng, 3)
		if err := x.Put(Case{ID: int64(id), Signature: cases[id]}); err != nil {
			t.Fatal(err)
		}
		q := ByCase(cases[id])
		if diff := cmp.Diff(must(indexOf(cases...).Search(q)), must(x.Search(q))); diff != "" {
			t.Fatal(diff)
		}
	}
}
