package catalogue_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// forEachKind runs a test with a function that makes the objects of one kind.
func forEachKind(t *testing.T, test func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset)) {
	t.Run("radiograph", func(t *testing.T) { test(sitetest.New(t), sitetest.Image.Radiograph) })
	t.Run("cervigram", func(t *testing.T) { test(sitetest.New(t), sitetest.Image.Cervigram) })
}

func TestAddingTellsWhatItChanged(t *testing.T) {
	forEachKind(t, func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset) {
		backfilled := catalogue.Origin{Archive: sitetest.ArchiveName}
		live := catalogue.Origin{Archive: sitetest.ArchiveName, Live: true}
		first := object(sitetest.Image{UID: "1.2", Seed: 1})
		second := object(sitetest.Image{UID: "1.2", Seed: 2})
		for n, step := range []struct {
			object dicomio.Dataset
			origin catalogue.Origin
			want   catalogue.Effect
		}{
			{first, backfilled, catalogue.Added},
			{first, backfilled, catalogue.Unchanged},
			{first, live, catalogue.Replaced},
			{first, live, catalogue.Unchanged},
			{second, live, catalogue.Replaced},
		} {
			if i, effect := s.AddFrom(step.object, step.origin); effect != step.want || i.ID != 1 {
				s.Errorf("step %d: %s as record %d, want %s", n, effect, i.ID, step.want)
			}
		}
	})
}

func TestARecordWithoutNumbersIsNotChangedByARepeatedEvent(t *testing.T) {
	forEachKind(t, func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset) {
		origin := catalogue.Origin{Archive: sitetest.ArchiveName}
		numbered := object(sitetest.Image{UID: "1.2", Seed: 1})
		// This gives the record that an earlier version stored, which did not read the numbers.
		unnumbered := numbered
		unnumbered.Delete(tag.SeriesNumber, tag.InstanceNumber)
		s.AddFrom(unnumbered, origin)
		if _, effect := s.AddFrom(numbered, origin); effect != catalogue.Unchanged {
			s.Errorf("it is %s", effect)
		}
	})
}

func TestNoWorkingCopyOutlivesItsRecord(t *testing.T) {
	forEachKind(t, func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset) {
		replaced := s.Add(object(sitetest.Image{UID: "1.2", Seed: 1}))
		removed := s.Add(object(sitetest.Image{UID: "1.2", Seed: 2}))
		s.Remove("1.2")
		for _, i := range []*record.Instance{replaced, removed} {
			if _, err := s.Catalogue.WorkingCopy(s.Context(), i); !errors.Is(err, fs.ErrNotExist) {
				s.Errorf("got %v", err)
			}
		}
	})
}

func TestAForgottenPatientIsNotSaved(t *testing.T) {
	forEachKind(t, func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset) {
		s.Must(s.Store.Block(s.Context(), record.ForgottenPatient(`main\P`)))
		img, err := s.Config.Intake.FromArchive(s.Encode(object(sitetest.Image{UID: "1.2"})))
		s.Must(err)
		_, _, err = s.Catalogue.Add(s.Context(), img, catalogue.Origin{Archive: sitetest.ArchiveName})
		if !errors.Is(err, record.ErrForgotten) || s.Find("1.2") != nil {
			s.Errorf("got %v", err)
		}
	})
}
