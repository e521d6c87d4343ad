package intake

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// twelveOClockPart is a point, or the end of a line, that lies towards 12 o'clock.
const twelveOClockPart = "TWELVE"

// landmarkLabels has the labels that other programs give to the parts of a marking that are no regions.
// They are spelt as by [cervigram.RegionType.Canonical].
var landmarkLabels = []struct {
	part  string
	label *regexp.Regexp
}{
	{report.OSPart, regexp.MustCompile(
		`^(external_|cervical_)*(os|ostium)(_externum|_uteri|_of_(the_)?(uterus|cervix)|_cent(re|er))?$|^muttermund$`)},
	{report.CervixPart, regexp.MustCompile(
		`^(uterine_|ecto|exo)?cervix(_uteri)?(_outline|_boundary|_structure)?$|^portio$`)},
	{report.HolePart, regexp.MustCompile(`^hole$`)},
	{twelveOClockPart, regexp.MustCompile(`^(12_?o.?clock|axis)$`)},
}

// enclosesArea tells an outline or a mask from a point or a line.
func enclosesArea(mark graphic.Mark) bool { return mark.Shape >= graphic.Outline }

// partOf returns the part of a marking that a mark is: a landmark, a hole, or a region of some type.
func partOf(mark graphic.Mark) string {
	if part, ok := report.PartOf(mark.Finding); ok {
		return part
	}
	for _, label := range mark.Labels {
		if part, ok := landmarkOf(mark, label); ok {
			return part
		}
		phrases, err := cervigram.ParseWords(label)
		if err == nil && phrases[0].Type != "" {
			return string(phrases[0].Type)
		}
	}
	if len(mark.Labels) == 0 || len(mark.Labels[0]) > cervigram.MaxTypeBytes {
		return string(cervigram.Other)
	}
	// An unknown label becomes a type of its own, without a running number such as that of "Lesion #2".
	unnumbered := strings.TrimRight(mark.Labels[0], "0123456789 _#")
	return string(cervigram.RegionType(unnumbered).Canonical())
}

// landmarkOf looks up one of a mark's labels in landmarkLabels.
func landmarkOf(mark graphic.Mark, label string) (part string, ok bool) {
	canonical := string(cervigram.RegionType(label).Canonical())
	for _, landmark := range landmarkLabels {
		// An area that is labelled "12 o'clock" is a region at that position, and does not give the direction.
		if landmark.part == twelveOClockPart && enclosesArea(mark) {
			continue
		}
		if landmark.label.MatchString(canonical) {
			return landmark.part, true
		}
	}
	return "", false
}

// addMark adds a mark to a drawing, as the given part of its marking.
func addMark(drawing *record.Drawing, mark graphic.Mark, part string) error {
	if drawing.Marking == nil {
		drawing.Marking = &cervigram.Marking{}
	}
	if mark.Automatic {
		drawing.Automatic = true
	}
	m := drawing.Marking
	if len(m.Regions) > cervigram.MaxRegions {
		return fmt.Errorf("it marks more than %d regions on one image", cervigram.MaxRegions)
	}
	regions, err := regionsOf(drawing, mark, cervigram.RegionType(part))
	if len(regions) == 0 {
		return err
	}

	outline := regions[0].Polygon
	switch part {
	case twelveOClockPart:
		// setTwelveOClock uses this mark, once the os is known.
	case report.OSPart:
		return setOS(m, mark, outline)
	case report.CervixPart:
		m.Cervix = outline
	case report.HolePart:
		if len(m.Regions) == 0 {
			return fmt.Errorf("a hole at %v comes before any region", outline[0])
		}
		last := &m.Regions[len(m.Regions)-1]
		last.Holes = append(last.Holes, outline)
	default:
		m.Regions = append(m.Regions, regions...)
	}
	return nil
}

// regionsOf returns a mark's points as one region, or the patches of its mask, largest first.
// For a mask it also sets the drawing's Size.
func regionsOf(drawing *record.Drawing, mark graphic.Mark, t cervigram.RegionType) ([]cervigram.Region, error) {
	if mark.Shape == graphic.Mask {
		mask, err := mark.Pixels()
		if err != nil {
			return nil, err
		}
		drawing.Size = mask.Rect.Size()
		return cervigram.Trace(mask, t)
	}
	region := cervigram.Region{Type: t}
	for _, p := range mark.Points {
		region.Polygon = append(region.Polygon, cervigram.Point(p))
	}
	return []cervigram.Region{region}, nil
}

// setOS places the os at a point, at the tip of an arrow, or in the middle of an area.
func setOS(m *cervigram.Marking, mark graphic.Mark, outline cervigram.Polygon) error {
	os := outline[0]
	if enclosesArea(mark) {
		os = middle(outline)
	}
	const tolerance = 1 // In pixels.
	if m.OS != nil && m.OS.Distance(os) > tolerance {
		return fmt.Errorf("it marks the os twice, at %v and %v", *m.OS, os)
	}
	m.OS = &os
	for _, measured := range mark.Measurements {
		if measured.Name == report.Axis {
			m.AxisDegrees = measured.Value
		}
	}
	return nil
}

// middle returns the centre of an outline's bounding box.
func middle(outline cervigram.Polygon) cervigram.Point {
	low, high := outline[0], outline[0]
	for _, p := range outline {
		low = cervigram.Point{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
		high = cervigram.Point{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	return cervigram.Point{X: (low.X + high.X) / 2, Y: (low.Y + high.Y) / 2}
}

// setTwelveOClock turns a marking's axis so that it leads from the os to a point. Without an os it does nothing.
func setTwelveOClock(m *cervigram.Marking, towards cervigram.Point) {
	if m.OS == nil {
		return
	}
	right := towards.X - m.OS.X
	up := m.OS.Y - towards.Y
	m.AxisDegrees = math.Atan2(right, up) * 180 / math.Pi
}
