package cervigram

import "math"

// This file compares a lesion that is described in words with a marked region.

// polar returns the angular values of an even sector over the phrase's arc.
func (p Phrase) polar() polar {
	if p.Span == 0 {
		return polar{}
	}
	// This is the mean resultant length of angles that are spread evenly over the arc.
	concentration := math.Sin(math.Pi*p.Span) / (math.Pi * p.Span)
	middle := p.Start + p.Span/2
	mean := direction(middle).times(concentration)
	return polar{
		clock:      newClockArc(float32(hoursPerTurn*wrap(middle)), float32(p.Span)),
		x:          float32(mean.X),
		y:          float32(mean.Y),
		start:      float32(p.Start),
		angleRange: float32(p.Span),
	}
}

// phraseDistance compares mean resultant vectors, and so both direction and
// spread. A region that does not reach into the arc is not a result at all.
func (p *polar) phraseDistance(q *polar) float32 {
	if p.angleRange == 0 {
		// The phrase names no place, so any will do.
		return 0
	}
	// Arcs that only meet end to end do not count as overlapping.
	const leastOverlap = 1e-4
	// offset is how far clockwise from the start of the phrase's arc the region starts.
	offset := q.start - p.start
	if offset < 0 {
		offset++
	}
	startsInArc := offset < p.angleRange-leastOverlap
	wrapsIntoArc := offset+q.angleRange > 1+leastOverlap
	if !startsInArc && !wrapsIntoArc {
		return unrelated
	}
	wantsRing := p.angleRange == 1
	if wantsRing && q.angleRange < ringRange {
		return unrelated
	}
	return sqrt(square(p.x-q.x)+square(p.y-q.y)) / 2
}

// phraseDistance compares a target that is a phrase with a region.
func (t *target) phraseDistance(s *summary, place *polar) float32 {
	d := t.place.phraseDistance(place)
	if d == unrelated {
		return unrelated
	}
	return t.byTypeAndGrade(t.scaleForGrade()*d, s)
}

// scaleForGrade returns how much of the range of distances a phrase's place can make. A grade takes the other half.
func (t *target) scaleForGrade() float32 {
	if t.grade == ungraded {
		return 1
	}
	return 0.5
}

// byTypeAndGrade completes the distance d from a phrase's place to a region's. The regions that were marked with the
// phrase's grade come first. Those with none follow, since most markings give none. Those of the other grade, or of
// another type, are left out.
func (t *target) byTypeAndGrade(d float32, s *summary) float32 {
	switch {
	case t.phrase.Type != "" && t.typeID != s.typeID:
		return unrelated
	case t.grade == ungraded || s.grade == t.grade:
		return d
	case s.grade == ungraded:
		return 0.5 + d
	}
	return unrelated
}
