package cervigrams

import (
	"math"
	"strings"

	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// Normalise returns a marking as it would read back from its report, so that the two compare equal.
// It closes the outlines that overshoot their start.
func Normalise(m cervigram.Marking) cervigram.Marking {
	round := func(p cervigram.Point) cervigram.Point {
		return cervigram.Point{X: graphic.Round(p.X), Y: graphic.Round(p.Y)}
	}
	// Rounding can make an outline that touches itself cross itself, and closing one adds a point to round.
	m = m.Mapped(round).WithLoopsClosed().Mapped(round)
	m.AxisDegrees = math.Round(math.Mod(m.AxisDegrees, 360)*1e4) / 1e4
	m.Cervix = withoutClosingPoint(m.Cervix)
	for n := range m.Regions {
		region := &m.Regions[n]
		// DICOM would split the type at a backslash.
		region.Type = cervigram.RegionType(strings.ReplaceAll(string(region.Type), `\`, "/")).Canonical()
		region.Polygon = withoutClosingPoint(region.Polygon)
		for h, hole := range region.Holes {
			region.Holes[h] = withoutClosingPoint(hole)
		}
	}
	return m
}

// withoutClosingPoint drops the points at the end of an outline that repeat its first.
func withoutClosingPoint(outline cervigram.Polygon) cervigram.Polygon {
	for len(outline) > 1 && outline[len(outline)-1] == outline[0] {
		outline = outline[:len(outline)-1]
	}
	return outline
}

// Layout says where a marking's regions lie. It reads that from the signature, if the marking has one of this version.
func Layout(m *record.Marking) (cervigram.Layout, error) {
	var signature cervigram.Signature
	if err := signature.UnmarshalBinary(m.Signature); err != nil {
		return cervigram.Locate(m.Marking, m.Size)
	}
	return signature.Layout(m.Marking, m.Size), nil
}

// computeSignature sets the signature of a marking from the analysed working copy that it is drawn on.
func computeSignature(m *record.Marking, surface *cervigram.Surface) error {
	signature, err := surface.Describe(m.Size, m.Marking)
	if err != nil {
		return err
	}
	m.Signature, err = signature.MarshalBinary()
	return err
}
