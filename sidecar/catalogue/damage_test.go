package catalogue_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func copyPath(s *sitetest.Site, i *record.Instance) string {
	return filepath.Join(s.Config.Data, i.WorkingCopyName())
}

func failures(s *sitetest.Site) []*record.Refusal {
	listed, err := s.Ingest.Refusals(s.Context(), record.RefusalSelection{}, 10)
	s.Must(err)
	return listed
}

// expectDamaged asks for a thumbnail, and returns the failure that this must leave on the list.
func expectDamaged(s *sitetest.Site, i *record.Instance) *record.Refusal {
	s.Helper()
	_, err := s.Catalogue.Thumbnail(s.Context(), i, 1024)
	listed := failures(s)
	if !errors.Is(err, record.ErrDamaged) || len(listed) != 1 {
		s.Fatalf("got %v, and %d failures", err, len(listed))
	}
	return listed[0]
}

func TestADamagedWorkingCopyIsListedAndFetchedAgain(t *testing.T) {
	forEachKind(t, func(s *sitetest.Site, object func(sitetest.Image) dicomio.Dataset) {
		i := s.Add(object(sitetest.Image{UID: "1.2", Seed: 1}))
		other := s.Add(object(sitetest.Image{UID: "1.3", Seed: 2}))
		path := copyPath(s, i)
		for name, damage := range map[string]func() error{
			"missing":      func() error { return os.Remove(path) },
			"cut short":    func() error { return os.Truncate(path, 500) },
			"other pixels": func() error { return os.Rename(copyPath(s, other), path) },
		} {
			s.Must(damage())
			expectDamaged(s, i)
			s.Must(s.Lane.Repair(s.Context()))
			if _, err := s.Catalogue.WorkingCopy(s.Context(), i); err != nil || len(failures(s)) != 0 {
				s.Fatalf("%s: after the repair: %v, %v", name, err, failures(s))
			}
		}
	})
}

func TestARepairRemovesNoImageThatTheArchiveDenies(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(sitetest.Image{UID: "1.2"}.Radiograph())
	s.Must(os.Remove(copyPath(s, i)))
	s.Archive.Delete("1.2")
	expectDamaged(s, i)
	s.Must(s.Lane.Repair(t.Context()))
	if failure := expectDamaged(s, i); failure.Outcome != record.DeadLetter || s.Find("1.2") == nil {
		t.Errorf("got %+v", failure)
	}
}

func TestADamagedImportSaysToImportAgainAndLeavesTheListWithItsImage(t *testing.T) {
	s := sitetest.New(t)
	i, _ := s.AddFrom(sitetest.Image{UID: "1.2"}.Radiograph(), catalogue.Origin{Archive: config.Imported})
	s.Must(os.Remove(copyPath(s, i)))
	if failure := expectDamaged(s, i); !strings.Contains(failure.Cause, "import its file again") {
		t.Errorf("got %+v", failure)
	}

	s.Must(s.Catalogue.Remove(t.Context(), config.Imported, "1.2"))
	if _, err := s.Catalogue.WorkingCopy(t.Context(), i); !errors.Is(err, record.ErrNotFound) || len(failures(s)) != 0 {
		t.Errorf("got %v, %v", err, failures(s))
	}
}
