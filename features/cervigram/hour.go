package cervigram

// This file has the coarse level of the default method: whether two regions are at the same hour of the clock face.
// Xue et al. use quadrants for that level, which part two lesions on either side of 12 o'clock.

const (
	hoursPerTurn = 12

	// Two lesions are at the same hour if their centres are no farther apart than a third of the narrower one's range,
	// but always within the first of these numbers of hours and never beyond the second.
	sameHourLeast = 0.5
	sameHourMost  = 1
	// elsewhereHours is the gap from which a lesion is no neighbour. The next hour on the clock face ends at 1.5.
	elsewhereHours = 1.6

	// localRange is the greatest angle range of a region that has an hour in full. From there to ringRange it fades.
	localRange = 0.5
	// A region whose angle range exceeds another's by the first of these begins to be a ring to it, and by the second
	// it is one.
	ringExcessLeast = 0.25
	ringExcessFull  = 0.6

	// These are the least distances from a local lesion to a ring, and to a lesion elsewhere. They are close to 1 so that
	// a likeness in colour, texture and size seldom makes up for them when the four cues weigh the same.
	ringDistance      = 0.95
	elsewhereDistance = 0.98
	// localShapeShare is how much of the distance between two local lesions at one hour their shapes can make.
	// It is small so that they stay ahead of their neighbours. For a query that is a ring, they make all of it.
	localShapeShare = 0.15
)

// A clockArc is the part of the clock face that a region covers.
type clockArc struct {
	// hour is the mean angle, from 0 to 12.
	hour float32
	// angleRange is in turns.
	angleRange float32
	// ringness is 0 for a local lesion and 1 for a ring.
	ringness float32
}

func newClockArc(l Location) clockArc {
	return clockArc{
		hour:       float32(hoursPerTurn * l.Angle),
		angleRange: float32(l.AngleRange),
		ringness:   ramp(float32(l.AngleRange), localRange, ringRange),
	}
}

// hourDistance compares a query's arc a with another. It is 0 for two lesions at the same hour, and for two rings.
// It grows through the neighbouring hour to elsewhereDistance, and is ringDistance for a local lesion and a ring.
func (a *clockArc) hourDistance(b *clockArc) float32 {
	narrower := min(a.angleRange, b.angleRange)
	excess := max(a.angleRange, b.angleRange) - narrower
	unlikeInRange := ringDistance * ramp(excess, ringExcessLeast, ringExcessFull)
	if a.angleRange >= ringRange {
		// For a ring, the other rings come before a horseshoe of like shape.
		unlikeInRange = max(unlikeInRange, ringDistance*(1-b.ringness))
	}

	gap := max(a.hour-b.hour, b.hour-a.hour)
	gap = min(gap, hoursPerTurn-gap)
	sameHour := min(max(hoursPerTurn/3*narrower, sameHourLeast), sameHourMost)
	haveHours := 1 - max(a.ringness, b.ringness)
	unlikeInHour := elsewhereDistance * haveHours * square(ramp(gap, sameHour, elsewhereHours))

	return max(unlikeInRange, unlikeInHour)
}

// distance compares a query's place p with another by the default method, from 0 to 1: first by the hour, and within
// that by the shape.
func (p *polar) distance(q *polar) float32 {
	byHour := p.clock.hourDistance(&q.clock)
	shapeShare := localShapeShare + (1-localShapeShare)*p.clock.ringness
	return byHour + (1-byHour)*shapeShare*p.shapeDistance(q)
}

// ramp is 0 up to from, 1 from to onwards, and a straight line between them.
func ramp(v, from, to float32) float32 { return min(max((v-from)*(1/(to-from)), 0), 1) }
