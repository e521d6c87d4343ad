package orthanc_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

func feedOf(pacs *testrig.Orthanc) orthanc.Feed {
	return orthanc.Feed{Get: func(_ context.Context, path string) ([]byte, error) {
		status, answer, err := pacs.Try(http.MethodGet, path, nil)
		if status == http.StatusNotFound {
			return nil, orthanc.ErrNotFound
		}
		return answer, err
	}}
}

// store stores an object in a study of its own, and returns the event that is due for it.
func store(t *testing.T, pacs *testrig.Orthanc, patientID, modality string) event.Instance {
	t.Helper()
	i := event.Instance{
		StudyInstanceUID:  dicomio.NewUID(),
		SeriesInstanceUID: dicomio.NewUID(),
		SOPInstanceUID:    dicomio.NewUID(),
		SOPClassUID:       "1.2.840.10008.5.1.4.1.1.7", // Secondary Capture Image Storage
	}
	var ds dicomio.Dataset
	for key, value := range map[tag.Tag]string{
		tag.SpecificCharacterSet: "ISO_IR 192",
		tag.PatientID:            patientID,
		tag.Modality:             modality,
		tag.SOPClassUID:          i.SOPClassUID,
		tag.StudyInstanceUID:     i.StudyInstanceUID,
		tag.SeriesInstanceUID:    i.SeriesInstanceUID,
		tag.SOPInstanceUID:       i.SOPInstanceUID,
	} {
		ds.Set(key, value)
	}
	file, err := dicomio.Encode(ds)
	if err != nil {
		t.Fatal(err)
	}
	i.ArchiveID = pacs.Store(file)
	return i
}

func TestInstanceIDIsOrthancsOwn(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	for _, patient := range []string{"even", "odd", "", "a|b c", "Müller-山田"} {
		i := store(t, pacs, patient, "CR")
		got := orthanc.InstanceID(patient, i.StudyInstanceUID, i.SeriesInstanceUID, i.SOPInstanceUID)
		if got != i.ArchiveID {
			t.Errorf("patient %q: %s, but Orthanc says %s", patient, got, i.ArchiveID)
		}
	}
}

func TestFeedMissesNothingBetweenPages(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	feed := feedOf(pacs)
	store(t, pacs, "earlier", "CR")
	cursor, err := feed.End(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var want, got []event.Instance
	// Each instance logs four changes (patient, study, series and instance), so these fill more than one page.
	for n := range 55 {
		want = append(want, store(t, pacs, fmt.Sprint(n), "CR"))
	}
	deleted := store(t, pacs, "deleted", "CR")
	pacs.Do(http.MethodDelete, "/instances/"+deleted.ArchiveID, nil, nil)

	pages := 0
	for {
		page, err := feed.Next(t.Context(), cursor)
		if err != nil {
			t.Fatal(err)
		}
		pages++
		got = append(got, page.Stored...)
		cursor = page.Cursor
		if page.Done {
			break
		}
	}
	diff := cmp.Diff(want, got)
	if diff != "" || pages < 2 {
		t.Errorf("in %d pages:\n%s", pages, diff)
	}

	const pastTheEnd = 1000
	page, err := feed.Next(t.Context(), pastTheEnd)
	if err != nil || page.Cursor >= pastTheEnd || page.Stored != nil {
		t.Errorf("a cursor from another database gives %+v, %v", page, err)
	}
}

func TestFeedSkipsOnlyWhatIsGone(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	store(t, pacs, "P", "CR")
	busy := errors.New("the database is busy")
	for fault, want := range map[error]error{orthanc.ErrNotFound: nil, busy: busy} {
		feed := orthanc.Feed{Get: func(ctx context.Context, path string) ([]byte, error) {
			if strings.HasPrefix(path, "/studies/") {
				return nil, fault
			}
			return feedOf(pacs).Get(ctx, path)
		}}
		page, err := feed.Next(t.Context(), 0)
		cursorMoved := page.Cursor > 0
		shouldMove := want == nil
		if !errors.Is(err, want) || page.Stored != nil || cursorMoved != shouldMove {
			t.Errorf("after %q: %+v, %v", fault, page, err)
		}
	}
}

func TestListKeepsToTheModality(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	want := []event.Instance{store(t, pacs, "P", "CR")}
	store(t, pacs, "P", "CT")
	isRadiograph := func(_, modality string) bool { return modality == "CR" }
	anyDate := func(string) bool { return true }
	got, next, err := feedOf(pacs).List(t.Context(), orthanc.Position{}, isRadiograph, anyDate)
	diff := cmp.Diff(want, got, cmpopts.IgnoreFields(event.Instance{}, "SOPClassUID"))
	if diff != "" || err != nil {
		t.Fatal(diff, err)
	}
	got, next, err = feedOf(pacs).List(t.Context(), next, isRadiograph, anyDate)
	if got != nil || next != (orthanc.Position{}) || err != nil {
		t.Errorf("after the last page: %v, %v, %v", got, next, err)
	}
}

func TestListGoesOnAfterItsLastSeriesWhenEarlierOnesAreDeleted(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	oldest := store(t, pacs, "P", "CR")
	store(t, pacs, "P", "CR")
	anySeries := func(string, string) bool { return true }
	anyDate := func(string) bool { return true }
	_, next, err := feedOf(pacs).List(t.Context(), orthanc.Position{}, anySeries, anyDate)
	if err != nil {
		t.Fatal(err)
	}

	want := store(t, pacs, "P", "CR")
	pacs.Do(http.MethodDelete, "/instances/"+oldest.ArchiveID, nil, nil)
	got, _, err := feedOf(pacs).List(t.Context(), next, anySeries, anyDate)
	if len(got) != 1 || got[0].ArchiveID != want.ArchiveID || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
