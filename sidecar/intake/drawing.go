package intake

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/report"
)

// ErrMarksNothing is the [Skip] of a report, presentation state or segmentation about other images.
const ErrMarksNothing = Skip("a report, presentation state or segmentation that marks no cervigram")

// Drawing is what one object of an archive marks on one photograph. It is stored as JSON.
type Drawing struct {
	// Object is the report, presentation state or segmentation.
	Object    event.Instance `json:"object"`
	ImageUID  string         `json:"image_uid"`
	PatientID string         `json:"patient_id"`
	Author    string         `json:"author"`
	// Replaces has the UIDs of earlier objects.
	Replaces []string `json:"replaces,omitempty"`
	// Marking may lack the os. It is nil if the object only withdraws earlier ones.
	Marking *cervigram.Marking `json:"marking,omitempty"`
	// Size is that of a segmentation's masks.
	Size      image.Point `json:"size,omitzero"`
	Automatic bool        `json:"automatic,omitempty"`
}

// Drawings reads what an object marks on photographs. It asks wanted about each
// of them, and returns [ErrMarksNothing] if none is left. Only first frames count.
func Drawings(object *dicomio.Object, wanted func(uid string) bool) ([]*Drawing, error) {
	sheet, err := graphic.Read(object, func(t graphic.Target) bool {
		return t.Frame == 1 && (t.Class == "" || slices.Contains(photographs, t.Class)) && dicomio.ValidUID(t.Instance) && wanted(t.Instance)
	})
	if err != nil {
		return nil, err
	}
	var drawings []*Drawing
	byImage := map[string]*Drawing{}
	on := func(t graphic.Target) *Drawing {
		if byImage[t.Instance] == nil {
			byImage[t.Instance] = &Drawing{
				Object: Name(object.Dataset), ImageUID: t.Instance, PatientID: object.Text(tag.PatientID), Author: sheet.Author, Replaces: sheet.Replaces,
			}
			drawings = append(drawings, byImage[t.Instance])
		}
		return byImage[t.Instance]
	}
	for _, mark := range sheet.Marks {
		if part := partOf(mark); part == report.OSPart || part == twelvePart || mark.Shape >= graphic.Outline {
			if err := on(mark.Target).add(mark, part); err != nil {
				return nil, err
			}
		}
	}
	for _, mark := range sheet.Marks { // only now is the os known
		if mark.Shape < graphic.Outline && partOf(mark) == twelvePart {
			on(mark.Target).turnTo(cervigram.Point(mark.Points[len(mark.Points)-1]))
		}
	}
	if len(sheet.Replaces) > 0 {
		for _, target := range sheet.Evidence {
			on(target)
		}
	}
	if len(drawings) == 0 {
		return nil, ErrMarksNothing
	}
	if len(drawings) > maxMarkedImages || len(sheet.Replaces) > maxMarkedImages {
		return nil, fmt.Errorf("it is about more than %d photographs or earlier reports", maxMarkedImages)
	}
	return drawings, nil
}

// maxMarkedImages bounds the work that one object causes.
const maxMarkedImages = 1000

// twelvePart is a point, or the end of a line, that lies towards 12 o'clock.
const twelvePart = "TWELVE"

var landmarkLabels = []struct {
	part  string
	label *regexp.Regexp
}{
	{report.OSPart, regexp.MustCompile(`^(external_|cervical_)*(os|ostium)(_externum|_uteri|_of_(the_)?(uterus|cervix)|_cent(re|er))?$|^muttermund$`)},
	{report.CervixPart, regexp.MustCompile(`^(uterine_|ecto|exo)?cervix(_uteri)?(_outline|_boundary|_structure)?$|^portio$`)},
	{report.HolePart, regexp.MustCompile(`^hole$`)},
	{twelvePart, regexp.MustCompile(`^(12_?o.?clock|axis)$`)},
}

// partOf returns the part of a marking that a mark is: a landmark, a hole, or a region of some type.
func partOf(mark graphic.Mark) string {
	if part, ok := report.PartOf(mark.Finding); ok {
		return part
	}
	for _, label := range mark.Labels {
		for _, landmark := range landmarkLabels {
			// An outline labelled "os" may be the os, but a point labelled "cervix" is nothing.
			if landmark.label.MatchString(string(cervigram.RegionType(label).Canonical())) && (landmark.part != twelvePart || mark.Shape < graphic.Outline) {
				return landmark.part
			}
		}
		if phrases, err := cervigram.ParseWords(label); err == nil && phrases[0].Type != "" {
			return string(phrases[0].Type)
		}
	}
	if len(mark.Labels) == 0 || len(mark.Labels[0]) > cervigram.MaxTypeBytes {
		return string(cervigram.Other)
	}
	return string(cervigram.RegionType(strings.TrimRight(mark.Labels[0], "0123456789 _#")).Canonical())
}

func (d *Drawing) add(mark graphic.Mark, part string) error {
	m := cmp.Or(d.Marking, &cervigram.Marking{})
	if d.Marking, d.Automatic = m, d.Automatic || mark.Automatic; len(m.Regions) > cervigram.MaxRegions {
		return fmt.Errorf("it marks more than %d regions on one image", cervigram.MaxRegions)
	}
	regions, err := d.regions(mark, cervigram.RegionType(part))
	if len(regions) == 0 {
		return err
	}
	switch outline := regions[0].Polygon; {
	case part == twelvePart:
	case part == report.OSPart:
		os := outline[0] // the tip of an arrow
		if mark.Shape >= graphic.Outline {
			os = middle(outline)
		}
		if m.OS != nil && m.OS.Distance(os) > 1 {
			return fmt.Errorf("it marks the os twice, at %v and %v", *m.OS, os)
		}
		m.OS = &os
		for _, measured := range mark.Measurements {
			if measured.Name == report.Axis {
				m.AxisDegrees = measured.Value
			}
		}
	case part == report.CervixPart:
		m.Cervix = outline
	case part != report.HolePart:
		m.Regions = append(m.Regions, regions...)
	case len(m.Regions) == 0:
		return fmt.Errorf("a hole at %v comes before any region", outline[0])
	default:
		last := &m.Regions[len(m.Regions)-1]
		last.Holes = append(last.Holes, outline)
	}
	return nil
}

// regions returns a mark's points as one region, or the patches of its mask, largest first.
func (d *Drawing) regions(mark graphic.Mark, t cervigram.RegionType) ([]cervigram.Region, error) {
	if mark.Shape == graphic.Mask {
		mask, err := mark.Pixels()
		if err != nil {
			return nil, err
		}
		d.Size = mask.Rect.Size()
		return cervigram.Trace(mask, t)
	}
	region := cervigram.Region{Type: t}
	for _, p := range mark.Points {
		region.Polygon = append(region.Polygon, cervigram.Point(p))
	}
	return []cervigram.Region{region}, nil
}

// middle returns the centre of an outline's bounding box.
func middle(outline cervigram.Polygon) cervigram.Point {
	low, high := outline[0], outline[0]
	for _, p := range outline {
		low, high = cervigram.Point{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, cervigram.Point{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	return cervigram.Point{X: (low.X + high.X) / 2, Y: (low.Y + high.Y) / 2}
}

func (d *Drawing) turnTo(twelve cervigram.Point) {
	if m := d.Marking; m.OS != nil {
		m.AxisDegrees = math.Atan2(twelve.X-m.OS.X, m.OS.Y-twelve.Y) * 180 / math.Pi
	}
}
