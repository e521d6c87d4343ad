package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig/annocerv"
)

// circleRadius is the radius in pixels of the circles that stand for a drawn lesion.
const circleRadius = 45

// circleDistances are the distances in pixels from the os to the centres of the circles.
var circleDistances = []float64{70, 95, 120, 145, 170}

// locationOnly weighs no cue but the location.
var locationOnly = cervigram.Cues{Location: 1}

// drawnQuery is a region to search by, and the patient on whose photograph it was drawn.
type drawnQuery struct {
	patient int
	region  cervigram.RegionSignature
}

// drawCircles returns a circle at every hour and distance on each photograph, but for those that leave the frame.
func drawCircles(photos []annocerv.Photo) ([]drawnQuery, error) {
	return drawOnEach(photos, circlesAtEveryHour)
}

func circlesAtEveryHour(os cervigram.Point) (circles []cervigram.Region) {
	inPixels := cervigram.Frame{OS: os, Radius: 1}
	for hour := range 12 {
		for _, distance := range circleDistances {
			centre := inPixels.At(float64(hour)/12, distance)
			circles = append(circles, circleAt(centre, circleRadius))
		}
	}
	return circles
}

// circleAt returns a round acetowhite lesion. Its centre and radius are in pixels.
func circleAt(centre cervigram.Point, radius float64) cervigram.Region {
	outline := phantom.Circle(cervigram.Frame{OS: centre, Radius: 1}, radius)
	return cervigram.Region{Type: cervigram.Acetowhite, Polygon: outline}
}

// drawOnEach describes the regions that draw gives for each photograph's os, but for those that leave the frame.
func drawOnEach(
	photos []annocerv.Photo, draw func(os cervigram.Point) []cervigram.Region,
) (queries []drawnQuery, err error) {
	for _, p := range photos {
		marking := cervigram.Marking{OS: p.OS}
		for _, region := range draw(*p.OS) {
			alone := cervigram.Marking{OS: p.OS, Regions: []cervigram.Region{region}}
			if alone.Validate(p.Size()) == nil {
				marking.Regions = append(marking.Regions, region)
			}
		}
		img, err := p.Decode()
		if err != nil {
			return nil, err
		}
		signature, err := cervigram.Describe(cervigram.WorkingCopy(img), p.Size(), marking)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		for _, region := range signature.Regions {
			queries = append(queries, drawnQuery{patient: p.Patient, region: region})
		}
	}
	return queries, nil
}

// outlinedQueries returns the clinicians' own regions as queries: the local lesions, and the rings.
func outlinedQueries(all []described) (local, rings []drawnQuery) {
	for _, d := range all {
		for _, region := range d.signature.Regions {
			query := drawnQuery{patient: d.patient, region: region}
			if region.Place.Circumferential() {
				rings = append(rings, query)
			} else {
				local = append(local, query)
			}
		}
	}
	return local, rings
}

// A criterion says whether a region that was found is a right answer to a query.
type criterion func(query, found cervigram.Place) bool

// hoursApart returns how far apart the clock positions of two regions are, as people read them, from 0 to 6.
func hoursApart(a, b cervigram.Place) float64 {
	return math.Abs(math.Remainder(float64(a.Clock()-b.Clock()), 12))
}

func isRing(_, found cervigram.Place) bool { return found.Circumferential() }

func withinAnHour(query, found cervigram.Place) bool {
	return !found.Circumferential() && hoursApart(query, found) <= 1
}

// within60Minutes is withinAnHour for the mean angles, which are not rounded to the hour.
func within60Minutes(query, found cervigram.Place) bool {
	turnsApart := math.Abs(math.Remainder(query.Location.Angle-found.Location.Angle, 1))
	return !found.Circumferential() && turnsApart <= 1.0/12
}

func atTheSameHour(query, found cervigram.Place) bool {
	return !found.Circumferential() && hoursApart(query, found) == 0
}

func sharesAQuadrant(query, found cervigram.Place) bool {
	inQuery := func(quadrant int) bool { return slices.Contains(query.Quadrants(), quadrant) }
	return !found.Circumferential() && slices.ContainsFunc(found.Quadrants(), inQuery)
}

// firstIsRight returns a value for each query to which another patient has a right answer:
// 1 if the first result is one, and otherwise 0.
func firstIsRight(all []described, queries []drawnQuery, weights cervigram.Cues, isRight criterion) ([]float64, error) {
	index, err := indexOf(all)
	if err != nil {
		return nil, err
	}
	var hits []float64
	for _, query := range queries {
		answers := func(r cervigram.RegionSignature) bool { return isRight(query.region.Place, r.Place) }
		hasAnswer := func(d described) bool {
			return d.patient != query.patient && slices.ContainsFunc(d.signature.Regions, answers)
		}
		if !slices.ContainsFunc(all, hasAnswer) {
			continue
		}
		q := cervigram.ByRegion(query.region)
		q.K = 1
		q.Weights = weights
		q.Filter = func(id int64) bool { return all[id].patient != query.patient }
		results, err := index.Search(q)
		if err != nil {
			return nil, err
		}
		first := results[0]
		hits = append(hits, indicator(answers(all[first.ID].signature.Regions[first.Matches[0].Region])))
	}
	return hits, nil
}

func reportHours(w io.Writer, photos []annocerv.Photo) error {
	all, err := describeAll(photos)
	if err != nil {
		return err
	}
	circles, err := drawCircles(annocerv.OnePerPatient(annocerv.Recommended(photos)))
	if err != nil {
		return err
	}
	local, rings := outlinedQueries(all)
	generated, err := newCollection()
	if err != nil {
		return err
	}

	// Each search of the generated cases takes some milliseconds.
	fewCircles := circles[:240]

	fmt.Fprint(w, "The first result, where another patient has such a region\tqueries\tlocation only\tall four cues\n")
	for _, row := range []struct {
		name    string
		among   []described
		queries []drawnQuery
		isRight criterion
	}{
		{"circles: a local lesion within an hour", all, circles, withinAnHour},
		{"circles: within 60 minutes", all, circles, within60Minutes},
		{"circles: at the same hour", all, circles, atTheSameHour},
		{"circles: sharing a quadrant", all, circles, sharesAQuadrant},
		{"real local lesions: within an hour", all, local, withinAnHour},
		{"real rings: a ring", all, rings, isRing},
		{"circles among generated cases: within an hour", generated.cases, fewCircles, withinAnHour},
		{"circles among generated cases: at the same hour", generated.cases, fewCircles, atTheSameHour},
	} {
		byLocation, err := firstIsRight(row.among, row.queries, locationOnly, row.isRight)
		if err != nil {
			return err
		}
		byAllCues, err := firstIsRight(row.among, row.queries, cervigram.Cues{}, row.isRight)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s\t%d\t%.1f%%\t%.1f%%\n", row.name, len(byLocation), 100*mean(byLocation), 100*mean(byAllCues))
	}
	return nil
}
