package cervigrams

import (
	"fmt"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/index"
)

// By is what a search compares.
type By string

const (
	// ByRegion compares one region with each region of the other cases.
	ByRegion By = "region"
	// ByCase compares all the regions of a marking together.
	ByCase By = "case"
	// ByWords compares a place and a type that are given in words.
	ByWords By = "words"
	// ByLook compares whole photographs, and needs no marking.
	ByLook By = "look"
)

// Query says what to compare, how, and among which cases.
type Query struct {
	K int
	// By may be empty. The search then compares the marking's one region, or the whole case if it has more regions,
	// or the look if it has none.
	By By
	// Region picks one of the marking's regions, counted from 1.
	Region  int
	Weights cervigram.Cues
	Method  cervigram.Method
	Types   []cervigram.RegionType
	// AcrossStages compares colour even with photographs of another stage.
	AcrossStages bool
	// OwnPatient lets the example's own patient be among the results.
	OwnPatient bool
	// OnePerPatient keeps only the nearest case of each patient.
	OnePerPatient bool
	index.Filter
}

func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", cervigram.ErrQuery, fmt.Sprintf(format, args...))
}

// chooseBy decides what a query compares, for an example whose marking has so many regions.
func (q Query) chooseBy(e *Example, regions int) (By, error) {
	hasOnlyLook := q.By == "" && regions == 0 && q.Region == 0
	switch {
	case e.Words != "":
		if q.By != "" || q.Region != 0 {
			return "", badQuery("words go with neither by nor region")
		}
		return ByWords, nil
	case q.By == ByLook || hasOnlyLook:
		if q.speaksOfRegions() {
			return "", badQuery("a search by overall look has no regions, so it takes no region, type, weights or method; " +
				"mark a region first")
		}
		return ByLook, nil
	case regions == 0 || q.Region > regions:
		return "", badQuery("there is no region %d: the marking has %d", max(q.Region, 1), regions)
	case q.Region > 0 || (regions == 1 && q.By != ByCase):
		return ByRegion, nil
	case q.By == ByRegion:
		return "", badQuery("the marking has %d regions; say which with region", regions)
	}
	return ByCase, nil
}

// speaksOfRegions tells whether a query sets anything that applies only to marked regions.
func (q Query) speaksOfRegions() bool {
	return q.Types != nil || q.Region != 0 || q.Weights != (cervigram.Cues{}) || q.Method != cervigram.Polar
}

// regionIndex returns the place in the example's marking of the one region that is compared.
func (q Query) regionIndex() int { return max(q.Region, 1) - 1 }

// compile returns what a query compares and, unless that is the look, the regions to search for.
func (q Query) compile(e *Example) (by By, regions cervigram.Query, err error) {
	var signature cervigram.Signature
	if e.Marking != nil {
		signature, err = index.Signature(e.Marking, q.Method)
		if err != nil {
			return "", regions, err
		}
	}
	by, err = q.chooseBy(e, len(signature.Regions))
	if err != nil {
		return "", regions, err
	}

	switch by {
	case ByLook:
		return by, regions, nil
	case ByWords:
		regions, err = cervigram.ByWords(e.Words)
	case ByRegion:
		regions = cervigram.ByRegion(signature.Regions[q.regionIndex()])
	case ByCase:
		regions = cervigram.ByCase(signature)
	}
	regions.Weights = q.Weights
	regions.Method = q.Method
	regions.Types = q.Types
	regions.Stage = e.Stage
	regions.AcrossStages = q.AcrossStages || q.Stages != nil
	return by, regions, err
}
