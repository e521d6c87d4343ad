package catalogue

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/phantom"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

// site is a catalogue without a model, of one archive that takes reports.
type site struct {
	*testing.T
	*Catalogue
}

func newSite(t *testing.T) site {
	cfg := config.Default()
	cfg.Archives = map[string]*config.Archive{"main": {Kind: config.Folder, Path: t.TempDir(), WriteReports: true}}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), store.FileName))
	if err := errors.Join(err, cfg.Complete(".")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return site{t, New(Parts{Config: cfg, Store: db, Blobs: blob.Folder(t.TempDir()), Hierarchy: irma.Builtin(), Labeller: new(header.Labeller)})}
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// add stores the one image of a test, with some pixels and in some study.
func (s site) add(seed uint64, study string) *store.Instance {
	ds := phantom.Wrap(phantom.Draw(phantom.Kinds[0], seed), phantom.Options{PatientID: "P", StudyUID: study})
	ds.Set(tag.SOPInstanceUID, "1.2.3")
	file, err := dicomio.Encode(ds)
	s.must(err)
	img, err := intake.FromUser(file)
	s.must(err)
	i, _, err := s.Add(s.Context(), img, Origin{Archive: "main", Live: true})
	s.must(err)
	return i
}

func (s site) correct(i *store.Instance, code string) *store.Report {
	_, err := s.Correct(s.Context(), i, irma.MustParseCode(code), "QA")
	s.must(err)
	last, err := s.Store.LatestReport(s.Context(), i.Archive, i.SOPInstanceUID, report.TagTopic)
	s.must(err)
	return last
}

func TestReportSupersedesTheOneInTheArchiveWhenALaterOneNeverArrived(t *testing.T) {
	s := newSite(t)
	i := s.add(1, "1.1")
	sent := s.correct(i, "1111-110-414-700")
	s.must(s.Store.MarkSent(t.Context(), sent.ID))
	refused := s.correct(i, "1113-110-500-000")
	s.must(s.Store.MarkRefused(t.Context(), refused.ID, store.Failed, "refused", time.Now()))
	last := s.correct(i, "1113-120-500-000")
	if failed, err := s.Store.FailedReports(t.Context(), nil, 9); last.PredecessorUID != sent.SOPInstanceUID || len(failed) != 0 || err != nil {
		t.Errorf("the predecessor is %q, want %s; %d may be retried, %v", last.PredecessorUID, sent.SOPInstanceUID, len(failed), err)
	}
}

func TestNoReportIsSentIntoAStudyThatItsImageHasLeft(t *testing.T) {
	s := newSite(t)
	s.correct(s.add(1, "1.1"), "1113-110-500-000")
	s.add(1, "1.2")
	if due, err := s.Store.DueReports(t.Context(), "main", time.Now()); err != nil || len(due) != 1 || due[0].StudyInstanceUID != "1.2" {
		t.Errorf("%d reports are due, want that in the new study; %v", len(due), err)
	}
}

func TestLatestCorrectionComesBackWithItsPixels(t *testing.T) {
	s := newSite(t)
	s.correct(s.add(1, "1.1"), "1111-110-414-700")
	s.must(s.Remove(t.Context(), "main", "1.2.3"))
	s.correct(s.add(1, "1.1"), "1113-110-500-000")
	if other := s.add(2, "1.1"); other.Correction != nil {
		t.Error("other pixels have the correction")
	}
	if code, _ := s.add(1, "1.1").Tag(); code.String() != "1113-110-500-000" {
		t.Errorf("got %s", code)
	}
}
