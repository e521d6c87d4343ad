package ingest_test

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// refusedEarlier stores an object in the archive, with the refusal that an earlier version recorded.
func refusedEarlier(s *sitetest.Site, object dicomio.Dataset, outcome record.Outcome, cause string) {
	s.Archived(object)
	name := intake.Name(object)
	s.Must(s.Store.SaveRefusal(s.Context(), record.Refusal{
		Archive: sitetest.ArchiveName,
		Subject: name.SOPInstanceUID,
		Outcome: outcome,
		Cause:   cause,
		Task:    &record.Task{Event: event.Stored, Instance: name, Live: true},
	}))
}

func TestSkippedPhotographsAreTakenInOnceAfterAnUpgradeOrANewRule(t *testing.T) {
	s := sitetest.New(t)
	const noCervigram = `not a radiograph: the modality is "XC"; nor a cervigram: `
	const notPink = noCervigram + "not a photograph of a cervix: its middle is not pink"
	refusedEarlier(s, sitetest.Image{UID: "1.2.1", Seed: 1}.Cervigram(), record.Skipped, notPink)

	video := sitetest.Image{UID: "1.2.2", Seed: 2}.Cervigram()
	video.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.77.1.1.1")
	refusedEarlier(s, video, record.Screened, "not a radiograph: the SOP class is Video Endoscopic Image Storage")

	unnamed := sitetest.Image{UID: "1.2.3", Seed: 3}.Cervigram()
	unnamed.Set(tag.StudyDescription, "Gyn photo")
	refusedEarlier(s, unnamed, record.Skipped, noCervigram+"the header meets no rule in [cervigrams]")

	refusedEarlier(s, sitetest.Image{UID: "1.2.4"}.Radiograph(), record.Skipped, "not a radiograph: it has 2 frames")
	refusedEarlier(s, sitetest.Image{UID: "1.2.5"}.Radiograph(), record.Skipped, notPink)
	s.Archive.Delete("1.2.5")

	check := func(when string, wantImages, wantFetches int) {
		t.Helper()
		s.Must(s.Lane.ReconsiderPhotographs(t.Context()))
		images, err := s.Catalogue.Count(t.Context(), record.Selection{})
		s.Must(err)
		if images != wantImages || s.Archive.Fetches() != wantFetches {
			t.Errorf("%s: %d images after %d fetches", when, images, s.Archive.Fetches())
		}
	}
	check("after the upgrade", 2, 3)
	check("after a restart", 2, 3)
	s.Config.Intake.Rules = []intake.Rule{{Words: "gyn photo"}}
	check("with a new rule", 3, 4)
}
