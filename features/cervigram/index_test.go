package cervigram_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "example.com/akin/features/cervigram"
)

// drawn returns the signature of regions on clockFace, all of one colour and texture.
func drawn(regions ...Region) Signature {
	var s Signature
	for _, r := range regions {
		s.Regions = append(s.Regions, RegionSignature{
			Type:       r.Type,
			Place:      clockFace.Place(r),
			Appearance: Appearance{Measured: true},
		})
	}
	return s
}

// at returns a small lesion centred on an hour.
func at(hour float64, t RegionType) Region {
	r := sector(hour-0.5, 1, 0.3, 0.6)
	r.Type = t
	return r
}

// indexOf numbers the cases from 0.
func indexOf(cases ...Signature) *Index {
	var x Index
	for id, s := range cases {
		if err := x.Put(Case{ID: int64(id), Signature: s}); err != nil {
			panic(err)
		}
	}
	return &x
}

// wantIDs searches, and fails unless it finds exactly these cases in this order.
func wantIDs(t *testing.T, x *Index, q Query, want ...int64) []Result {
	t.Helper()
	results := must(x.Search(q))
	var got []int64
	for _, r := range results {
		got = append(got, r.ID)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got cases %v, want %v", got, want)
	}
	return results
}

// randomCase returns the signature of at most so many random sectors.
func randomCase(rng *rand.Rand, most int) Signature {
	var s Signature
	for range 1 + rng.IntN(most) {
		inner := 0.5 * rng.Float64()
		hour := 12 * rng.Float64()
		hours := 0.5 + 5*rng.Float64()
		outer := inner + 0.1 + 0.4*rng.Float64()
		r := drawn(sector(hour, hours, inner, outer)).Regions[0]
		r.Type = []RegionType{Acetowhite, Acetowhite, Blood}[rng.IntN(3)]
		for i := range r.Appearance.Colour {
			r.Appearance.Colour[i] = byte(rng.IntN(30))
			r.Appearance.Texture[i] = byte(rng.IntN(30))
		}
		s.Regions = append(s.Regions, r)
	}
	return s
}

func TestNeighbouringQuadrantsCompeteByDefaultButNotInThePaper(t *testing.T) {
	var cases []Signature
	for _, r := range []Region{sector(2.1, 0.9, 0.3, 0.6), sector(2.3, 0.9, 0.3, 0.6), sector(0, 0.9, 0.3, 0.6)} {
		s := drawn(r)
		s.Regions[0].Baselines = clockFace.Baselines(r, nil, Methods()...)
		cases = append(cases, s)
	}
	q := ByRegion(cases[0].Regions[0])
	for method, want := range map[Method][]int64{
		Polar:          {0, 1, 2},
		Paper:          {0, 2},
		AngleHistogram: {0, 1, 2},
		RHistogram:     {0, 1, 2},
	} {
		q.Method = method
		got := wantIDs(t, indexOf(cases...), q, want...)
		if got[0].Distance != 0 {
			t.Errorf("%v: a region is %g from itself", method, got[0].Distance)
		}
	}
	x := indexOf(cases[0], drawn(at(1, Blood)))
	q.Method = RHistogram
	_, err := x.Search(q)
	wantError(t, err, ErrQuery, "1 indexed regions were not described")
	x.Remove(1)
	wantIDs(t, x, q, 0)
}

func TestWeightsTypesAndFiltersDecideTheOrder(t *testing.T) {
	query := drawn(at(2, Acetowhite))
	elsewhere := drawn(at(5, Blood), at(8, Acetowhite))
	paler := drawn(at(2, Acetowhite))
	paler.Regions[0].Appearance.Colour[0] = 200
	x := indexOf(elsewhere, paler)

	q := ByRegion(query.Regions[0])
	q.Weights = Cues{Location: 5, Colour: 1}
	wantIDs(t, x, q, 1, 0)
	q.Weights = Cues{Location: 1, Colour: 5}
	r := wantIDs(t, x, q, 0, 1)[0]
	if r.Matches[0].Region != 0 || math.Abs(r.Distance-r.Cues.Location/6) > 1e-6 {
		t.Errorf("got %+v", r)
	}
	q.Types = []RegionType{"Aceto-white"}
	r = wantIDs(t, x, q, 0, 1)[0]
	if r.Matches[0].Region != 1 {
		t.Errorf("got %+v", r)
	}
	q.Filter = func(id int64) bool { return id != 0 }
	wantIDs(t, x, q, 1)
	q.Types = []RegionType{Polyp}
	wantIDs(t, x, q)
}

func TestColourIsNotComparedAcrossStages(t *testing.T) {
	s := drawn(at(2, Acetowhite))
	x := new(Index)
	for id, stage := range []Stage{AceticAcid, Iodine, UnknownStage} {
		if err := x.Put(Case{ID: int64(id), Stage: stage, Signature: s}); err != nil {
			t.Fatal(err)
		}
	}
	q := ByCase(s)
	q.Stage = AceticAcid
	wantIDs(t, x, q, 0, 2)
	q.AcrossStages = true
	wantIDs(t, x, q, 0, 1, 2)
	q.AcrossStages = false
	q.Weights = Cues{Location: 1}
	wantIDs(t, x, q, 0, 1, 2)
}

func TestOneLesionCannotStandInForTwo(t *testing.T) {
	query := drawn(at(2, Acetowhite), at(2.5, Acetowhite))
	x := indexOf(
		drawn(at(2.2, Acetowhite)),
		drawn(at(3, Acetowhite), at(1.5, Acetowhite)),
		drawn(at(2, Blood), at(2.5, Blood)),
		Signature{},
	)
	got := wantIDs(t, x, ByCase(query), 1, 0)
	matches := got[0].Matches
	if len(matches) != 2 || matches[0].Region != 1 || matches[1].Region != 0 || len(got[1].Matches) != 1 {
		t.Errorf("got %+v", got)
	}
}

// cheapest returns the least total cost of giving each region of a its own partner in b, by trying every way.
// b must have at least as many.
func cheapest(a, b []RegionSignature) float64 {
	if len(a) == 0 {
		return float64(len(b))
	}
	best := math.Inf(1)
	for j := range b {
		cost := 1.0
		if a[0].Type == b[j].Type {
			d := between(Signature{Regions: a}, Signature{Regions: b[j:]})
			cost = (d.Location + d.Colour + d.Texture + d.Size) / 4
		}
		best = min(best, cost+cheapest(a[1:], slices.Concat(b[:j], b[j+1:])))
	}
	return best
}

func TestWholeCaseMatchingIsOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 150 {
		a, b := randomCase(rng, 5), randomCase(rng, 5)
		got := 1.0
		for _, r := range must(indexOf(b).Search(ByCase(a))) {
			got = r.Distance
			cueSum := r.Cues.Location + r.Cues.Colour + r.Cues.Texture + r.Cues.Size
			if math.Abs(cueSum-4*got) > 1e-5 {
				t.Fatalf("the cues do not add up: %+v", r)
			}
		}
		if len(a.Regions) > len(b.Regions) {
			a, b = b, a
		}
		want := cheapest(a.Regions, b.Regions) / float64(len(b.Regions))
		if math.Abs(got-want) > 1e-5 {
			t.Fatalf("got %g, want %g", got, want)
		}
	}
}

func TestPruningLosesNoResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	cases := make([]Signature, 300)
	for i := range cases {
		cases[i] = randomCase(rng, 3)
	}
	// Every case is there twice, so that there are ties.
	x := indexOf(append(cases, cases...)...)
	for range 30 {
		s := randomCase(rng, 3)
		for _, q := range []Query{ByCase(s), ByRegion(s.Regions[0]), must(ByWords("blood at 3 and acetowhite at 9"))} {
			q.Weights = Cues{Location: rng.Float64(), Colour: rng.Float64(), Texture: rng.Float64(), Size: rng.Float64()}
			q.K = MaxResults
			all := must(x.Search(q))
			q.K = 5
			if diff := cmp.Diff(all[:5], must(x.Search(q))); diff != "" {
				t.Fatal(diff)
			}
		}
	}
}

func TestSearchesRunWhileCasesAreReplacedAndRemoved(t *testing.T) {
	old := drawn(at(8, Acetowhite))
	edited := drawn(at(2, Acetowhite))
	x := indexOf(slices.Repeat([]Signature{old}, 40)...)
	var group sync.WaitGroup
	for id := range int64(40) {
		group.Go(func() {
			if err := x.Put(Case{ID: id, Signature: edited}); err != nil {
				t.Errorf("case %d: %v", id, err)
			}
			if id > 2 && !x.Remove(id) {
				t.Errorf("case %d was not there to remove", id)
			}
			must(x.Search(ByCase(old)))
		})
	}
	group.Wait()
	got := wantIDs(t, x, ByCase(edited), 0, 1, 2)
	if got[2].Distance != 0 || x.Len() != 3 || x.Remove(7) {
		t.Errorf("got %+v among %d", got, x.Len())
	}
}

func TestFaultyQueriesAreRefusedByName(t *testing.T) {
	s := drawn(at(2, Acetowhite))
	for words, spoil := range map[string]func(q *Query){
		"no region to look for":  func(q *Query) { *q = ByCase(Signature{}) },
		"not negative":           func(q *Query) { q.Weights.Size = -1 },
		"finite":                 func(q *Query) { q.Weights.Colour = math.NaN() },
		"ask for 1 to":           func(q *Query) { q.K = MaxResults + 1 },
		"no location method":     func(q *Query) { q.Method = 9 },
		"was not described":      func(q *Query) { q.Method = Paper },
		"no region of the types": func(q *Query) { q.Types = []RegionType{Blood} },
		"out of range":           func(q *Query) { *q = ByRegion(RegionSignature{}) },
	} {
		q := ByCase(s)
		spoil(&q)
		_, err := indexOf(s).Search(q)
		wantError(t, err, ErrQuery, words)
	}
}
