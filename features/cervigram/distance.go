package cervigram

import (
	"math"

	"example.com/akin/internal/simd"
)

// Cues holds one number for each cue: a query's weights, or a result's
// distances. A distance is from 0, the same, to 1; unrelated lesions are near 0.5.
type Cues struct {
	Location float64 `json:"location"`
	Colour   float64 `json:"colour"`
	Texture  float64 `json:"texture"`
	Size     float64 `json:"size"`
}

// An entry is a region laid out for scanning.
type entry struct {
	polar
	// typeID is the index's number for the region's type without its grade.
	typeID int32
	grade  grade
	// quadrants has one bit for each quadrant that the region occupies.
	quadrants uint8
	Appearance
	baselines *Baselines
}

// polar is a Place as the default method compares it.
type polar struct {
	// clock is all that the coarse level compares.
	clock clockArc
	// x and y are the mean resultant vector. The distance between two of them is a
	// circular difference that fades as the regions close into rings.
	x, y                float32
	start, angleRange   float32
	radius, radiusRange float32
	extent              float32
	diameter            float32 // of the disc with the region's area
	elongation          [2]float32
	// shares holds each quadrant's share of the area.
	shares [4]float32
	// partDiameters holds the diameter of the part in each quadrant.
	partDiameters [4]float32
}

func newEntry(r RegionSignature, typeID int32, g grade) entry {
	p := r.Place
	mean := direction(p.Location.Angle).times(p.Concentration)
	e := entry{
		polar: polar{
			clock:       newClockArc(p.Location),
			x:           float32(mean.X),
			y:           float32(mean.Y),
			start:       float32(p.Start),
			angleRange:  float32(p.Location.AngleRange),
			radius:      float32(p.Location.Radius),
			radiusRange: float32(p.Location.RadiusRange),
			extent:      float32(p.Location.Extent),
			diameter:    float32(math.Sqrt(p.Size)),
			elongation:  [2]float32{float32(p.Elongation[0]), float32(p.Elongation[1])},
		},
		typeID:     typeID,
		grade:      g,
		Appearance: r.Appearance,
		baselines:  r.Baselines,
	}
	for q, share := range p.QuadrantShares {
		e.shares[q] = float32(share)
		e.partDiameters[q] = float32(math.Sqrt(share * p.Size))
	}
	for _, q := range p.Quadrants() {
		e.quadrants |= 1 << q
	}
	return e
}

// The weights of the default method's terms, chosen on generated outlines that the benchmark does not use.
const (
	angleWeight       = 0.2
	angleRangeWeight  = 0.5
	radiusWeight      = 8
	radiusRangeWeight = 1
	extentWeight      = 0.1
	shareWeight       = 0.2
	partWeight        = 1
	elongationWeight  = 0.1
)

// The raw distances that count as 0.5: about the medians between regions of different patients.
const (
	typicalLocation = 0.65
	typicalColour   = 280
	typicalTexture  = 220
)

// shapeDistance is the fine level of the default method, from 0 to 1. It is the Euclidean distance over the paper's
// five values, with three changes:
//
//   - Each difference is relative to the two regions' spread on that axis. A shift of one hour is large for a small
//     spot, and slight for a long crescent.
//   - The paper compares only regions that occupy the same quadrants. Here the quadrants' shares are one more term, so
//     that a region in neighbouring quadrants can still be found.
//   - Regions round the os differ little in the five values, so their parts in each quadrant and their elongations
//     count too.
func (p *polar) shapeDistance(q *polar) float32 {
	// tiny keeps the divisors above zero.
	const tiny = 1e-6
	angular := angleWeight*(square(p.x-q.x)+square(p.y-q.y)) + angleRangeWeight*square(p.angleRange-q.angleRange)
	radial := radiusWeight*square(p.radius-q.radius) + radiusRangeWeight*square(p.radiusRange-q.radiusRange)
	parts := partWeight * (squaredDifferences(&p.partDiameters, &q.partDiameters) + square(p.diameter-q.diameter))
	sum := angular/square(p.angleRange+q.angleRange+tiny) +
		radial/square(p.radiusRange+q.radiusRange+tiny) +
		parts/square(p.diameter+q.diameter+tiny) +
		extentWeight*square(p.extent-q.extent) +
		shareWeight*squaredDifferences(&p.shares, &q.shares) +
		elongationWeight*(square(p.elongation[0]-q.elongation[0])+square(p.elongation[1]-q.elongation[1]))
	return saturate(sqrt(sum), typicalLocation)
}

// squaredDifferences sums the squared differences between two regions' values for each quadrant.
func squaredDifferences(a, b *[4]float32) float32 {
	return square(a[0]-b[0]) + square(a[1]-b[1]) + square(a[2]-b[2]) + square(a[3]-b[3])
}

// sizeDistance is 1 less the ratio of the smaller diameter to the larger.
func sizeDistance(a, b float32) float32 { return 1 - min(a, b)/max(a, b) }

// colourDistance is from 0 to 1, and is 1 if highlights cover either region.
func (e *entry) colourDistance(f *entry) float32 {
	if !e.Measured || !f.Measured {
		return 1
	}
	return saturate(float32(simd.BlockDistance(&e.Colour, &f.Colour)), typicalColour)
}

// textureDistance is from 0 to 1, and is 1 if highlights cover either region.
func (e *entry) textureDistance(f *entry) float32 {
	if !e.Measured || !f.Measured {
		return 1
	}
	return saturate(float32(simd.BlockDistance(&e.Texture, &f.Texture)), typicalTexture)
}

// saturate maps a distance into the range from 0 to 1, keeping its order, so that no one cue swamps the rest.
func saturate(d, typical float32) float32 { return d / (d + typical) }

func square(v float32) float32 { return v * v }
func sqrt(v float32) float32   { return float32(math.Sqrt(float64(v))) }
