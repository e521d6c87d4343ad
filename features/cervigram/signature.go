package cervigram

import (
	"fmt"
	"image"
	"slices"
)

// Version numbers the definition of Signature and Key. Those of two versions
// cannot be compared: compute them again from the working copy and the marking.
const Version = 1

// A Signature is all that a search needs of one marking on one photograph.
type Signature struct {
	// RadiusEstimated says that the marking had no cervix outline.
	RadiusEstimated bool
	// Regions are in the marking's order.
	Regions []RegionSignature
}

// A RegionSignature holds the four cues of one region.
type RegionSignature struct {
	Type       RegionType
	Place      Place // location and size
	Appearance Appearance
	Baselines  *Baselines // nil unless another method was asked for
}

// Position says where the region lies.
func (r RegionSignature) Position() Position { return r.Place.Position(r.Type) }

// Layout returns what Locate does for the marking that the signature describes, without validating or measuring it.
func (s Signature) Layout(m Marking, size image.Point) Layout {
	out := Layout{Frame: m.frame(size), Regions: make([]Position, len(s.Regions))}
	for i, r := range s.Regions {
		out.Regions[i] = r.Position()
	}
	return out
}

// Describe validates a marking and computes its signature. The marking is in the
// pixels of the original photograph, whose size is given; working is its
// WorkingCopy. The signature can be searched by the default method, and by those in also.
func Describe(working image.Image, original image.Point, m Marking, also ...Method) (Signature, error) {
	return NewSurface(working).Describe(original, m, also...)
}

// Describe is the function Describe for a working copy that has been analysed already.
func (s *Surface) Describe(original image.Point, m Marking, also ...Method) (Signature, error) {
	f, err := m.Frame(original)
	if err != nil {
		return Signature{}, err
	}
	if !isWorkingCopyOf(s.size, original) {
		return Signature{}, fmt.Errorf("a %d×%d image is no working copy of a %d×%d photograph",
			s.size.X, s.size.Y, original.X, original.Y)
	}
	// The paper's method counts pixels, so the baselines are computed at the scale of the working copy.
	scale := float64(s.size.X) / float64(original.X)
	reduced := m.Mapped(func(p Point) Point { return p.times(scale) })
	reducedFrame := Frame{OS: *reduced.OS, AxisDegrees: f.AxisDegrees, Radius: scale * f.Radius}

	sig := Signature{RadiusEstimated: f.Estimated}
	for i, r := range m.Regions {
		sig.Regions = append(sig.Regions, RegionSignature{
			Type:       r.Type.Canonical(),
			Place:      f.Place(r),
			Appearance: s.appearance(s.mattePixels(r, original)),
			Baselines:  reducedFrame.Baselines(reduced.Regions[i], reduced.Cervix, also...),
		})
	}
	return sig, nil
}

// check refuses what Describe cannot have made, and would spoil a ranking.
func (s Signature) check() error {
	if len(s.Regions) > MaxRegions {
		return fmt.Errorf("cervigram signature has %d regions; the limit is %d", len(s.Regions), MaxRegions)
	}
	for i, r := range s.Regions {
		if !r.inRange() {
			return fmt.Errorf("cervigram signature is damaged: region %d has a value out of range", i+1)
		}
	}
	return nil
}

// inRange reports whether each of a region's values lies within its range.
func (r RegionSignature) inRange() bool {
	p := r.Place
	l := p.Location
	shares := []float64{l.AngleRange, l.RadiusRange, l.Angle, l.Radius, l.Extent, p.Start, p.Concentration}
	outsideUnitRange := func(v float64) bool { return v != unit(v) }
	if slices.ContainsFunc(shares, outsideUnitRange) || slices.ContainsFunc(p.QuadrantShares[:], outsideUnitRange) {
		return false
	}
	notFinite := func(v float32) bool { return !finite(float64(v)) }
	if r.Baselines != nil && slices.ContainsFunc(r.Baselines.Paper, notFinite) {
		return false
	}
	// The sum is finite only if each of its terms is.
	allFinite := finite(p.Size + p.Elongation[0] + p.Elongation[1])
	return allFinite && p.Size > 0 && len(r.Type) <= MaxTypeBytes
}
