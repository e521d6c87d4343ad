package catalogue_test

import (
	"context"
	"image"
	"strings"
	"testing"

	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// listDuplicates reads one duplicate a page, and returns the UIDs of their images.
func listDuplicates(s *sitetest.Site, goneUID string) string {
	isGone := func(_ context.Context, i *record.Instance) bool { return i.SOPInstanceUID == goneUID }
	var uids []string
	var before int64
	for {
		duplicates, next, err := s.Catalogue.Duplicates(s.Context(), record.Filter{}, before, 1, isGone)
		s.Must(err)
		for _, images := range duplicates {
			for _, i := range images {
				uids = append(uids, i.SOPInstanceUID)
			}
		}
		if next == 0 {
			return strings.Join(uids, " ")
		}
		before = next
	}
}

func TestOnlyAPictureOfABodyThatTwoPatientsHaveAtOnceIsADuplicate(t *testing.T) {
	s := sitetest.New(t)
	s.Add(sitetest.Image{UID: "1.1", Patient: "A", Seed: 1}.Radiograph())
	s.Add(sitetest.Image{UID: "1.2", Patient: "B", Seed: 1}.Radiograph())
	s.Add(sitetest.Image{UID: "2.1", Patient: "A", Seed: 2}.Cervigram())
	s.Add(sitetest.Image{UID: "2.2", Patient: "B", Seed: 2}.Cervigram())
	s.Add(sitetest.Image{UID: "3.1", Patient: "A", Seed: 3}.Radiograph())
	s.Add(sitetest.Image{UID: "3.2", Patient: "A", Seed: 3, Study: "1.9"}.Radiograph())

	blank := image.NewGray(image.Rect(0, 0, 256, 256))
	ramp := image.NewGray(blank.Rect)
	for n := range ramp.Pix {
		ramp.Pix[n] = uint8(n)
	}
	for _, patient := range []string{"A", "B"} {
		s.Add(phantom.Wrap(blank, phantom.Options{PatientID: patient}))
		s.Add(phantom.Wrap(ramp, phantom.Options{PatientID: patient}))
	}
	for _, patient := range []string{"A", ""} {
		s.Add(phantom.Wrap(phantom.Draw(phantom.Kinds[0], 4), phantom.Options{PatientID: patient}))
	}

	if got := listDuplicates(s, ""); got != "2.1 2.2 1.1 1.2" {
		t.Errorf("the duplicates are %q", got)
	}
	if got := listDuplicates(s, "1.1"); got != "2.1 2.2" {
		t.Errorf("once the archive has finished a merge, the duplicates are %q", got)
	}
	s.Remove("2.1")
	s.Add(sitetest.Image{UID: "1.1", Patient: "B", Seed: 1}.Radiograph())
	if got := listDuplicates(s, ""); got != "" {
		t.Errorf("after a deletion and a merge, the duplicates are %q", got)
	}
}
