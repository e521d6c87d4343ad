package box

import (
	"math"

	"example.com/akin/internal/simd"
)

// These weigh the parts of a distance. They were chosen on folds 0 to 2 of the data in docs/methods.md.
const (
	surroundingsWeight = 0.3
	// boxWeight goes to the rough comparison, which shares it equally with the fine one where that has been made.
	boxWeight = 1 - surroundingsWeight
	// outsideWeight is for the share of the box that falls outside the candidate.
	outsideWeight = 0.5
	// wholeWeight is for the distance between the whole images. That differs little among images of one body part, and
	// keeps a like edge in another body part from coming before them.
	wholeWeight = 2
)

// A measure gives the distances of one search.
type measure struct {
	box                       area
	surroundings, rough, fine centredCosine
	// whole is [Candidates.Whole].
	whole []float64
}

// newMeasure must be called before any close-up, so that its averages are not tilted towards the finalists.
func (q *Query) newMeasure(locations []*location, whole []float64) *measure {
	var surroundings, rough, fine []description
	for _, l := range locations {
		surroundings = append(surroundings, l.surroundings.description)
		rough = append(rough, l.rough.description)
		fine = append(fine, l.fine.description)
	}
	return &measure{
		box:          q.box,
		surroundings: newCentredCosine(q.surroundings.query, surroundings),
		rough:        newCentredCosine(q.rough.query, rough),
		fine:         newCentredCosine(q.fine.query, fine),
		whole:        whole,
	}
}

func (m *measure) match(l *location) Match {
	place := l.fine.pose.place(m.box).rect(l.extent)
	inside := place.intersect(wholeImage)
	outside := 1 - inside.area()/place.area()

	ofBox := m.rough.distance(l.rough.description)
	if l.isCloseUp {
		ofBox = (ofBox + m.fine.distance(l.fine.description)) / 2
	}
	distance := boxWeight * ofBox
	distance += surroundingsWeight * m.surroundings.distance(l.surroundings.description)
	distance += outsideWeight * outside
	if m.whole != nil {
		distance += wholeWeight * m.whole[l.candidate]
	}
	return Match{Candidate: l.candidate, Place: inside, Mirrored: l.fine.pose.mirrored, Distance: distance}
}

// A centredCosine compares how a candidate departs from the average candidate with how the query does.
// A plain distance would put ordinary candidates first whatever the query, as those are fairly near to everything.
type centredCosine struct {
	average description
	// query has the average taken off.
	query description
}

func newCentredCosine(query description, candidates []description) centredCosine {
	// Dividing by one more keeps a lone candidate from being its own average.
	share := 1 / float32(len(candidates)+1)
	c := centredCosine{average: make(description, len(query))}
	for _, d := range candidates {
		for n, value := range d {
			c.average[n] += share * value
		}
	}
	c.query = c.centred(query)
	return c
}

func (c centredCosine) centred(d description) description {
	out := make(description, len(d))
	for n, value := range d {
		out[n] = value - c.average[n]
	}
	return out
}

// distance is 0 for the query's own description, and 1 for one that departs from the average in unrelated ways.
func (c centredCosine) distance(d description) float64 {
	centred := c.centred(d)
	lengths := math.Sqrt(float64(simd.Dot(centred, centred)) * float64(simd.Dot(c.query, c.query)))
	if lengths == 0 {
		return 1
	}
	return max(0, 1-float64(simd.Dot(centred, c.query))/lengths)
}
