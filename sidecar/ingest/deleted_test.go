package ingest_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// slowFetch is an archive in which something happens after it has read an object, and before Akin has that.
type slowFetch struct {
	archive.Archive
	meanwhile func()
}

func (a slowFetch) Fetch(ctx context.Context, instance event.Instance) ([]byte, error) {
	defer a.meanwhile()
	return a.Archive.Fetch(ctx, instance)
}

func TestADeletionByIDCannotOvertakeAFetchOnAnotherNode(t *testing.T) {
	for _, eventHasID := range []bool{true, false} {
		s := sitetest.New(t)
		image := sitetest.Image{UID: "2.1"}.Radiograph()
		s.Archived(image)
		stored := record.Task{Event: event.Stored, Instance: intake.Name(image)}
		id := orthanc.InstanceID(image.Text(tag.PatientID), stored.StudyInstanceUID, stored.SeriesInstanceUID, "2.1")
		if eventHasID {
			stored.ArchiveID = id
		}
		s.Lane.Link.Archive = slowFetch{Archive: s.Archive, meanwhile: func() {
			s.Archive.Delete("2.1")
			deleted := record.Task{Event: event.Deleted, Instance: event.Instance{ArchiveID: id}}
			s.Must(s.Lane.CompleteOnAnotherNode(t.Context(), deleted))
		}}
		s.Must(s.Lane.CompleteOnAnotherNode(t.Context(), stored))
		if s.Find("2.1") != nil {
			t.Errorf("the deleted image is indexed; its event had an ID: %t", eventHasID)
		}

		s.Lane.Link.Archive = s.Archive
		s.Archived(image)
		s.Must(s.Lane.CompleteOnAnotherNode(t.Context(), stored))
		if s.Find("2.1") == nil {
			t.Error("the tombstone keeps out an image that is stored again")
		}
	}
}

// failingQueries is an archive that answers pings, and fails the queries for some instances.
type failingQueries struct {
	archive.Archive
	uids []string
}

func (a failingQueries) Holds(ctx context.Context, instance event.Instance) (bool, error) {
	if slices.Contains(a.uids, instance.SOPInstanceUID) {
		return false, errors.New("the query failed")
	}
	return a.Archive.Holds(ctx, instance)
}

func TestReconciliationFailsIfAQueryDoes(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	s.Reconcile()
	s.Archive.Delete("2.3")
	for _, failing := range [][]string{{"2.1", "2.2", "2.3"}, {"2.1"}} {
		s.Lane.Link.Archive = failingQueries{Archive: s.Archive, uids: failing}
		_, err := s.Lane.Reconciler.Reconcile(t.Context(), true)
		if _, unanswered := errors.AsType[archive.UnreachableError](err); !unanswered {
			t.Errorf("with %d failing queries: %v", len(failing), err)
		}
	}
	if s.Find("2.1") == nil || s.Find("2.3") != nil {
		t.Error("the answered queries alone should count")
	}
}

// hints is an [archive.DeletionFinder] that says what a test tells it to.
type hints struct {
	deleted bool
	missing []string
	asked   int
}

func (h *hints) MayHaveDeleted(context.Context) (bool, error) { return h.deleted, nil }

func (h *hints) Missing(_ context.Context, instances []event.Instance) (missing []event.Instance, _ error) {
	h.asked += len(instances)
	for _, instance := range instances {
		if slices.Contains(h.missing, instance.SOPInstanceUID) {
			missing = append(missing, instance)
		}
	}
	return missing, nil
}

func TestTheWatchAsksOnlyAfterADeletionAndConfirmsEach(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	s.Reconcile()
	finder := &hints{missing: []string{"2.1", "2.2"}}
	round := s.Lane.DeletionRounds(finder)
	s.Must(round(t.Context()))
	if finder.asked > 0 {
		t.Errorf("with no deletion, %d instances were looked up", finder.asked)
	}

	s.Archive.Delete("2.1")
	finder.deleted = true
	s.Must(round(t.Context()))
	if s.Find("2.1") != nil || s.Find("2.2") == nil {
		t.Error("only the image that the archive denies should go")
	}
}
