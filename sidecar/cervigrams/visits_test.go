package cervigrams_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestOneDaysExaminationsAreInTheOrderOfTheirTimesAndStages(t *testing.T) {
	s := sitetest.New(t)
	for _, shot := range []struct{ uid, study, time, stage string }{
		{uid: "2.1", study: "1.3", time: "1130"},
		{uid: "2.2", study: "1.1", time: "0900", stage: "iodine"},
		{uid: "2.3", study: "1.1", time: "0900"},
		{uid: "2.4", study: "1.1", time: "0900", stage: "saline"},
		{uid: "2.5", study: "1.4", time: "160000"},
		{uid: "2.6", study: "1.2", time: "101500.25"},
	} {
		object := sitetest.Image{UID: shot.uid, Study: shot.study, Date: "20240101"}.Cervigram()
		object.Set(tag.StudyTime, shot.time)
		object.Set(tag.SeriesDescription, shot.stage)
		s.Add(object)
	}
	for wanted, want := range map[cervigrams.VisitChoice][]string{
		{}:                       {"2.6", "2.4", "2.2", "2.3"},
		{Own: true, Later: true}: {"2.5", "2.1", "2.6", "2.4", "2.2", "2.3"},
	} {
		visits, err := s.Cervigrams.Visits(t.Context(), s.Find("2.1"), record.Filter{}, wanted)
		s.Must(err)
		var got []string
		for _, visit := range visits {
			for _, known := range visit.Cases {
				got = append(got, known.Image.SOPInstanceUID)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %+v the photographs are %q, want %q", wanted, got, want)
		}
	}
}

// square returns a square whose centre lies at an offset from the os of [markingOf].
func square(right, down, side float64) cervigram.Polygon {
	x := 384 + right - side/2
	y := 256 + down - side/2
	return cervigram.Polygon{{X: x, Y: y}, {X: x + side, Y: y}, {X: x + side, Y: y + side}, {X: x, Y: y + side}}
}

func TestALesionIsFollowedAcrossVisitsAndAuthors(t *testing.T) {
	s := sitetest.New(t)
	mark := func(i *record.Instance, author string, cervix cervigram.Polygon, lesions ...cervigram.Polygon) {
		m := markingOf(nil)
		m.Cervix = cervix
		m.Regions = nil
		for _, outline := range lesions {
			m.Regions = append(m.Regions, cervigram.Region{Type: cervigram.Acetowhite, Polygon: outline})
		}
		s.Changed(s.Cervigrams.Mark(t.Context(), i, m, record.Editor{Name: author}))
	}
	visit := func(n int) *record.Instance {
		img := sitetest.Image{UID: fmt.Sprint("2.", n), Study: fmt.Sprint("1.", n), Date: fmt.Sprintf("202%d0101", n)}
		img.Seed = uint64(n)
		return s.Add(img.Cervigram())
	}
	mark(visit(1), "ann", square(0, 0, 400), square(100, 0, 80), square(0, -100, 40))
	// The second visit is at half the magnification, and only one of its authors has outlined the cervix.
	second := visit(2)
	mark(second, "ann", nil, square(-50, 0, 20), square(50, 25, 60))
	mark(second, "beth", square(0, 0, 200), square(50, 0, 60))
	third := visit(3)
	mark(third, "ann", nil, square(0, -100, 40))

	visits, err := s.Cervigrams.Visits(t.Context(), third, record.Filter{}, cervigrams.VisitChoice{Own: true})
	s.Must(err)
	lesions, err := cervigrams.Lesions(visits)
	s.Must(err)
	got := make([][]string, len(lesions))
	for n, lesion := range lesions {
		for _, seen := range lesion {
			uid := seen.Case.Image.SOPInstanceUID
			got[n] = append(got[n], fmt.Sprintf("%s %s at %d: %.2f", uid, seen.Marking.Author, seen.Clock, seen.Share))
		}
	}
	want := [][]string{
		{"2.1 ann at 3: 0.04", "2.2 ann at 4: 0.09", "2.2 beth at 3: 0.09"},
		{"2.1 ann at 12: 0.01", "2.3 ann at 12: 0.00"},
		{"2.2 ann at 9: 0.01"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
