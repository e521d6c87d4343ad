package cervigram

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a marking.
const (
	MaxRegions       = 64
	MaxHoles         = 256    // in one region
	MaxRegionPoints  = 10_000 // in the cervix, or one region with its holes
	MaxMarkingPoints = 50_000
	MaxMarkingBytes  = 4 << 20 // of JSON
	MaxTypeBytes     = 64

	// minAreaShare is the least part of the image that an outline may enclose. As
	// a share, it means the same in the original and the working copy.
	minAreaShare = 1e-6
	// maxRowEdges bounds the work of checking and filling an outline.
	maxRowEdges = 1024
)

// Validate reports the first fault of a marking drawn on an image of the given
// size. The error wraps ErrMarking and counts regions, holes and points from 1.
// An outline may touch itself or its holes, but not cross them.
func (m Marking) Validate(size image.Point) error {
	if size.X <= 0 || size.Y <= 0 {
		return invalid("the image is empty (%d×%d)", size.X, size.Y)
	}
	if m.OS == nil {
		return invalid(`the os is missing; give its centre as "os": [x, y]`)
	}
	if err := checkPoint(*m.OS, size); err != nil {
		return invalid("the os %w", err)
	}
	if !finite(m.AxisDegrees) {
		return invalid("axis_degrees is not a finite number")
	}
	if len(m.Regions) > MaxRegions {
		return invalid("it has %d regions; the limit is %d", len(m.Regions), MaxRegions)
	}
	points := m.points()
	if points > MaxMarkingPoints {
		return invalid("it has %d points; the limit is %d", points, MaxMarkingPoints)
	}
	if len(m.Cervix) > 0 {
		if err := (Region{Polygon: m.Cervix}).check(size); err != nil {
			return invalid("the cervix: %w", err)
		}
		if !m.Cervix.Contains(*m.OS) {
			return invalid("the os %v lies outside the cervix outline", *m.OS)
		}
	}
	for i, r := range m.Regions {
		if err := r.check(size); err != nil {
			return invalid("region %d: %w", i+1, err)
		}
	}
	return nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// minArea returns the least area, in pixels, that an outline may enclose in an image of the given size.
func minArea(size image.Point) float64 { return minAreaShare * float64(size.X) * float64(size.Y) }

// checkPoint reports an error unless a point lies within an image of the given size, or on its edge.
func checkPoint(p Point, size image.Point) error {
	if !finite(p.X) || !finite(p.Y) {
		return fmt.Errorf("%v is not a pair of finite numbers", p)
	}
	if p.X < 0 || p.Y < 0 || p.X > float64(size.X) || p.Y > float64(size.Y) {
		return fmt.Errorf("%v lies outside the %d×%d image", p, size.X, size.Y)
	}
	return nil
}

// check reports the first fault of a region drawn on an image of the given size.
func (r Region) check(size image.Point) error {
	name := string(r.Type)
	switch {
	case max(len(name), len(r.Type.Canonical())) > MaxTypeBytes:
		return fmt.Errorf("its type is longer than the limit of %d bytes", MaxTypeBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("its type %q is not printable text", name)
	case len(r.Holes) > MaxHoles:
		return fmt.Errorf("it has %d holes; the limit is %d", len(r.Holes), MaxHoles)
	case r.points() > MaxRegionPoints:
		return fmt.Errorf("it has %d points; the limit is %d", r.points(), MaxRegionPoints)
	}
	if err := checkRing(r.Polygon, size); err != nil {
		return fmt.Errorf("the outline %w", err)
	}
	if len(r.Holes) == 0 {
		return nil
	}
	for i, hole := range r.Holes {
		if err := checkRing(hole, size); err != nil {
			return fmt.Errorf("hole %d %w", i+1, err)
		}
	}
	err := checkCrossings(r.rings())
	if errors.Is(err, errIntricate) {
		return fmt.Errorf("with its holes it %w", err)
	}
	if err != nil || !r.fillsItsArea() {
		return errors.New("a hole lies partly or wholly outside the outline, or overlaps another hole")
	}
	if r.Area() < minArea(size) {
		return errors.New("it is degenerate: its holes leave no area")
	}
	return nil
}

// checkRing reports the first fault of an outline or a hole. The error reads on from the name of the ring.
func checkRing(ring Polygon, size image.Point) error {
	for i, p := range ring {
		if err := checkPoint(p, size); err != nil {
			return fmt.Errorf("has a bad point %d: %w", i+1, err)
		}
	}
	if len(slices.Collect(ring.edges())) < 3 {
		return errors.New("is degenerate: it needs at least 3 different points")
	}
	if err := checkSimple(ring); err != nil {
		return err
	}
	if ring.Area() < minArea(size) {
		return errors.New("is degenerate: it encloses no area, or under a millionth of the image")
	}
	return nil
}
