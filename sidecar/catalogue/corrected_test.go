package catalogue_test

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestWorkSurvivesTheCorrectionOfAWorkingCopy(t *testing.T) {
	for name, wasDeleted := range map[string]bool{"fetched again": false, "deleted and stored again": true} {
		t.Run(name, func(t *testing.T) {
			s := sitetest.New(t)
			shuttered := marked.Radiograph()
			shuttered.Set(tag.ShutterShape, "CIRCULAR")
			shuttered.Set(tag.CenterOfCircularShutter, 80, 80)
			shuttered.Set(tag.RadiusOfCircularShutter, 50)

			// This is the record that an older version made.
			img, err := s.Config.Intake.FromArchive(s.Archived(shuttered))
			s.Must(err)
			img.Grey = img.Uncorrected.Grey
			img.Uncorrected = nil
			before, _, err := s.Catalogue.Add(t.Context(), img, catalogue.Origin{Archive: sitetest.ArchiveName})
			s.Must(err)
			s.Changed(s.Radiographs.Correct(t.Context(), before, knee, ann))
			findings := record.FindingsChange{
				Image: record.NamedFindings{"grade": {Number: new(3.0)}},
				Study: record.NamedFindings{"outcome": {Category: "surgery"}},
			}
			s.Changed(s.Catalogue.ChangeFindings(t.Context(), before, findings, ann))
			if wasDeleted {
				s.Remove(marked.UID)
			}

			s.Add(shuttered)
			after := s.Find(marked.UID)
			if after.Pixels == before.Pixels {
				t.Fatal("the working copy is the same")
			}
			if after.Correction == nil || after.Correction.Code != knee || len(after.Findings) != 2 {
				t.Errorf("it has the correction %+v and the findings %+v", after.Correction, after.Findings)
			}
		})
	}
}
