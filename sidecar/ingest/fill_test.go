package ingest_test

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// addAsEarlierVersion adds an image, and takes from its record what an earlier version did not keep.
func addAsEarlierVersion(s *sitetest.Site, uid string, seed uint64) *record.Instance {
	object := sitetest.Image{UID: uid, Seed: seed}.Radiograph()
	object.Set(tag.AccessionNumber, "A1")
	object.Set(tag.PatientAge, "054Y")
	object.Set(tag.StationName, "ROOM 1")
	i := s.Add(object)
	i.Attributes = nil
	i.LookupVersion = 0
	i.Header.StationName = ""
	s.Must(s.Store.Update(s.Context(), func(tx *store.Tx) error { return tx.SaveInstance(s.Context(), i, nil) }))
	return i
}

func TestStoredImagesAreFilledFromTheirRecordsAndThenFromTheArchive(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	before := addAsEarlierVersion(s, "1.2.1", 1)
	addAsEarlierVersion(s, "1.2.2", 2)
	byAccession := record.Filter{Header: map[string][]string{"accession": {"A1"}}}
	byAccession.Age = &record.Range[int]{Min: 54, Max: 54}
	byStation := record.Filter{Header: map[string][]string{"station": {"ROOM 1"}}}
	check := func(when string, wantByAccession, wantByStation, wantUnfilled int) {
		t.Helper()
		foundByAccession, err := s.Catalogue.Count(ctx, record.Selection{Filter: byAccession})
		s.Must(err)
		foundByStation, err := s.Catalogue.Count(ctx, record.Selection{Filter: byStation})
		s.Must(err)
		unfilled, err := s.Catalogue.CountUnfilled(ctx, record.Filter{})
		s.Must(err)
		mayMiss, err := s.Catalogue.HasUnfilled(ctx, byStation)
		s.Must(err)
		got := [...]int{foundByAccession, foundByStation, unfilled[sitetest.ArchiveName]}
		if got != [...]int{wantByAccession, wantByStation, wantUnfilled} || mayMiss != (wantUnfilled > 0) {
			t.Errorf("%s: by accession, by station and unfilled are %v, and mayMiss is %v", when, got, mayMiss)
		}
	}
	check("at first", 0, 0, 2)

	fetchesBefore := s.Archive.Fetches()
	s.Must(s.Ingest.FillFromRecords(ctx))
	check("from the records", 2, 0, 2)
	if s.Archive.Fetches() != fetchesBefore {
		t.Error("the archive was asked for what the records have")
	}

	s.Archive.Delete("1.2.2")
	missed, err := s.Lane.FillFromArchive(ctx)
	s.Must(err)
	check("from the archive", 2, 1, 1)
	if missed != 1 {
		t.Errorf("%d images were missed, want the one that the archive lacks", missed)
	}

	after := s.Find("1.2.1")
	if after.Digest != before.Digest || after.Version() != before.Version() || len(s.DueReports()) > 0 {
		t.Errorf("filling changed the image, or caused a report: %+v", after)
	}
}

func TestFillingLeavesAnImageBehindThatIsBehind(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	i := addAsEarlierVersion(s, "1.2.1", 1)
	s.Must(s.Store.Update(ctx, func(tx *store.Tx) error { return tx.MarkBehind(ctx, i.ID) }))
	s.Must(s.Ingest.FillFromRecords(ctx))
	behind, err := s.Catalogue.Count(ctx, record.Selection{Behind: true})
	if err != nil || behind != 1 {
		t.Errorf("%d images are behind, with the error %v", behind, err)
	}
}
