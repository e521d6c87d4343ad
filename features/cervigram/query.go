package cervigram

import (
	"errors"
	"fmt"
	"slices"
)

// The number of results that a query returns by default, and at most.
const (
	DefaultResults = 10
	MaxResults     = 10_000
)

// ErrQuery is wrapped by every error that a faulty query causes.
var ErrQuery = errors.New("invalid query")

// badQuery returns an error that wraps ErrQuery.
func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrQuery, fmt.Sprintf(format, args...))
}

// A Query is made by ByRegion, ByCase or ByWords. Its fields are optional.
type Query struct {
	// K is the most cases to return; 0 means DefaultResults.
	K int
	// Weights say how much each cue counts. Only their ratios matter, and all
	// zeros means all equal. Words have only a location, and ignore them.
	Weights Cues
	// Method compares the locations. For any but the default, the query and the
	// cases must have been described with it.
	Method Method
	// Types, if not empty, are the only types of region that are looked at.
	// "Acetowhite" takes in "dense acetowhite", but not the other way round.
	Types []RegionType
	// Stage is that of the query's photograph. While colour has weight, cases known
	// to be of another stage are left out, unless AcrossStages is set.
	Stage        Stage
	AcrossStages bool
	// Filter, if not nil, says which cases may be returned. It runs at most once for
	// each case while the index is locked: it must be quick, and must not call the index.
	Filter func(id int64) bool

	regions   []RegionSignature
	phrases   []gradedPhrase
	wholeCase bool
}

// ByRegion ranks cases by whichever of their regions is most like r.
func ByRegion(r RegionSignature) Query { return Query{regions: []RegionSignature{r}} }

// ByCase ranks cases by all their regions together. Regions of one type are
// paired one to one at the least total distance, each that is left over costs 1,
// and the total is divided by the larger count: the optimal subpattern
// assignment (OSPA) distance. A case that shares no type is left out.
func ByCase(s Signature) Query { return Query{regions: s.Regions, wholeCase: true} }

// ByWords ranks the cases that have a region for every phrase of ParseWords, by
// how well those regions are centred on the places named. A phrase may have
// a grade of the IFCPC too, as in "dense acetowhite at 5 o'clock".
func ByWords(text string) (Query, error) {
	phrases, err := parseGradedWords(text)
	return Query{phrases: phrases}, err
}

// A Result is one case that a search found.
type Result struct {
	ID int64 `json:"id"`
	// Distance is the weighted mean of Cues, from 0 to 1.
	Distance float64 `json:"distance"`
	// Cues gives every cue, weighted or not; for words, only the location.
	Cues Cues `json:"cues"`
	// Matches has one entry for each region or phrase of the query that found a partner.
	Matches []Match `json:"matches"`
}

// A Match pairs a region or phrase of the query with a region of the case.
type Match struct {
	Query    int     `json:"query"`  // index among the query's regions or phrases
	Region   int     `json:"region"` // index among the case's regions
	Distance float64 `json:"distance"`
	Cues     Cues    `json:"cues"`
}

// weights returns the query's weights with a sum of 1.
func (q Query) weights() (Cues, error) {
	w := q.Weights
	if !finite(w.sum()) || min(w.Location, w.Colour, w.Texture, w.Size) < 0 {
		return Cues{}, badQuery("weights must be finite and not negative, but are %+v", w)
	}
	if len(q.phrases) > 0 {
		return Cues{Location: 1}, nil
	}
	if w == (Cues{}) {
		w = Cues{Location: 1, Colour: 1, Texture: 1, Size: 1}
	}
	measured := slices.ContainsFunc(q.regions, func(r RegionSignature) bool { return r.Appearance.Measured })
	if !measured {
		w.Colour = 0
		w.Texture = 0
	}
	if w.sum() == 0 {
		const reason = "highlights cover the region, so it has no colour or texture"
		return Cues{}, badQuery("%s; give weight to location or size", reason)
	}
	return w.over(w.sum()), nil
}

// looksAt tells whether the query's Types admit a region of a canonical type and a grade.
func (q Query) looksAt(t RegionType, g grade) bool {
	admits := func(listed RegionType) bool {
		listedType, listedGrade := listed.graded()
		return listedType == t && (listedGrade == ungraded || listedGrade == g)
	}
	return len(q.Types) == 0 || slices.ContainsFunc(q.Types, admits)
}

// check reports the first fault of a query, apart from its weights.
func (q Query) check() error {
	switch {
	case len(q.regions)+len(q.phrases) == 0:
		return badQuery("it has no region to look for; search an unmarked photograph by its overall look")
	case q.K < 0 || q.K > MaxResults:
		return badQuery("it asks for %d results; ask for 1 to %d", q.K, MaxResults)
	case q.Method >= methodCount:
		return badQuery("there is no location method %v", q.Method)
	case len(q.phrases) > 0 && q.Method != Polar:
		return badQuery("words can be searched only by the default method, not %v", q.Method)
	}
	for _, r := range q.regions {
		if !r.Baselines.has(q.Method) {
			return badQuery("its region was not described with the %v method", q.Method)
		}
	}
	if err := (Signature{Regions: q.regions}).check(); err != nil {
		return badQuery("%v", err)
	}
	return nil
}

func (c Cues) sum() float64 { return c.Location + c.Colour + c.Texture + c.Size }

// over returns each cue divided by n.
func (c Cues) over(n float64) Cues {
	return Cues{Location: c.Location / n, Colour: c.Colour / n, Texture: c.Texture / n, Size: c.Size / n}
}

// plus returns the sum for each cue.
func (c Cues) plus(d Cues) Cues {
	return Cues{
		Location: c.Location + d.Location,
		Colour:   c.Colour + d.Colour,
		Texture:  c.Texture + d.Texture,
		Size:     c.Size + d.Size,
	}
}
