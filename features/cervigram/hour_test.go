package cervigram_test

import (
	"testing"

	. "example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

func TestTheSameHourComesFirstThenNeighboursThenRings(t *testing.T) {
	for hour := range 12 {
		centre := float64(hour)
		x := indexOf(
			drawn(at(centre+4, Acetowhite)),
			drawn(Region{Type: Acetowhite, Polygon: phantom.Circle(clockFace, 0.6)}),
			drawn(at(centre+11, Acetowhite)),
			// This one is at the query's hour, but is a speck and lies so far out that the two do not overlap.
			drawn(sector(centre-0.1, 0.2, 0.85, 0.9)),
		)
		q := ByRegion(drawn(at(centre, Acetowhite)).Regions[0])
		q.Weights = Cues{Location: 1}
		wantIDs(t, x, q, 3, 2, 1, 0)
	}
}

func TestRingsLeadForARing(t *testing.T) {
	x := indexOf(
		drawn(sector(0, 4, 0.1, 0.6)),
		drawn(sector(1, 9, 0.1, 0.6)),
		drawn(Region{Type: Acetowhite, Polygon: phantom.Circle(clockFace, 0.5)}),
	)
	ring := drawn(Region{Type: Acetowhite, Polygon: phantom.Circle(clockFace, 0.6)})
	wantIDs(t, x, ByRegion(ring.Regions[0]), 2, 1, 0)
}
