package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/pacstest"
	"example.com/akin/sidecar/config"
)

// openStandIn starts a stand-in, and opens it as its settings say.
func openStandIn(t *testing.T, dialect pacstest.Dialect) (*pacstest.Archive, dicomwebArchive) {
	t.Helper()
	standIn := pacstest.Start(t, dialect)
	path := testrig.WriteFile(t, t.TempDir(), "akin.toml", []byte("[archives.main]\n"+standIn.Settings()))
	cfg, err := config.Load(path)
	must(t, err)
	return standIn, newDICOMwebArchive(cfg.Archives["main"])
}

func encodeRow(t *testing.T, r attributes) []byte {
	t.Helper()
	var ds dicomio.Dataset
	for key, value := range r {
		ds.Set(key, value)
	}
	file, err := dicomio.Encode(ds)
	must(t, err)
	return file
}

func TestEveryDialectIsListedPastItsPageSize(t *testing.T) {
	for _, dialect := range pacstest.Dialects {
		dialect.QueryMaximum *= 20
		standIn, a := openStandIn(t, dialect)
		var rows []attributes
		for study := range 210 {
			rows = append(rows, row(study, 1, fmt.Sprint(study), []string{"", "20240131", "18991230"}[study%3]))
			standIn.Store(encodeRow(t, rows[study]))
		}
		for _, scope := range []Scope{{}, {From: "20240101"}} {
			checkListing(t, func() lister { return a }, scope, rows)
		}
	}
}

// An archive like Azure can narrow these studies neither by date nor by Patient ID.
func TestStudiesBeyondAkinsOwnCapAreListedByOffset(t *testing.T) {
	const studies = maxMatches + 150
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var offset, limit int
		_, _ = fmt.Sscan(r.FormValue("limit")+" "+r.FormValue("offset"), &limit, &offset)
		if limit > 1000 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		var page []string
		for n := offset; n < min(offset+limit, studies); n++ {
			page = append(page, fmt.Sprintf(`{"0020000D": {"Value": ["1.%d"]}}`, n))
		}
		fmt.Fprint(w, "["+strings.Join(page, ",")+"]")
	}))
	defer server.Close()
	a := newDICOMwebArchive(&config.Archive{DICOMwebURL: server.URL})

	found := map[string]bool{}
	var page Changes
	walk := &studyWalk{Pending: []studyQuery{{Undated: true}}}
	for !walk.done() {
		matches, err := a.findStudies(t.Context(), walk, walk.pop(), &page)
		must(t, err)
		for _, match := range matches {
			found[match[tag.StudyInstanceUID]] = true
		}
	}
	if len(found) != studies || page.Incomplete != nil {
		t.Errorf("%d studies are found, with the gaps %q", len(found), page.Incomplete)
	}
}

func TestARefusalThatNarrowingCannotEndCostsFewQueriesAndIsTold(t *testing.T) {
	inner := &cappedArchive{limit: maxMatches, rows: []attributes{row(1, 1, "P", "20240131")}}
	for name, c := range map[string]struct {
		refuses   func(date, patient string) bool
		wantError bool
		want      int
	}{
		"every query":      {refuses: func(string, string) bool { return true }, wantError: true},
		"no dates":         {refuses: func(date, _ string) bool { return date == "" }, want: 1},
		"a short prefix":   {refuses: func(date, patient string) bool { return date == "" && len(patient) < 4 }, want: 1},
		"more than a year": {refuses: func(date, _ string) bool { return date == "" || date[:4] != date[9:13] }, want: 1},
	} {
		queries := 0
		l := &queryLister{find: func(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
			queries++
			if level == dimse.Study && c.refuses(keys[tag.StudyDate], keys[tag.PatientID]) {
				return nil, false, &dimse.StatusError{Status: dimse.CannotUnderstand}
			}
			return inner.find(ctx, level, keys)
		}}
		if c.wantError {
			if _, _, err := l.List(t.Context(), Scope{}, ""); err == nil || queries > 2 {
				t.Errorf("%s: %v after %d queries", name, err, queries)
			}
			continue
		}
		listing := listAll(t, func() lister { return l }, Scope{})
		if len(listing.Stored) != c.want || listing.Incomplete == nil || queries > 10_000 {
			t.Errorf("%s: %+v after %d queries", name, listing, queries)
		}
	}
}

func TestAConflictIsASuccessOnlyForTheSameObject(t *testing.T) {
	for _, dialect := range []pacstest.Dialect{pacstest.Azure, pacstest.Google} {
		standIn, a := openStandIn(t, dialect)
		report := row(1, 1, "P", "20240131")
		standIn.LoseNextAnswer()
		if err := a.Store(t.Context(), encodeRow(t, report)); !isOutage(err) {
			t.Errorf("%s, a lost answer: %v", dialect.Name, err)
		}
		must(t, a.Store(t.Context(), encodeRow(t, report)))
		must(t, dicomwebReceiver{archive: a}.Store(t.Context(), encodeRow(t, report)))

		err := a.Store(t.Context(), encodeRow(t, report.with(tag.TextValue, "other")))
		if err == nil || RetryLimit(err) != 1 || !strings.Contains(err.Error(), "another content") {
			t.Errorf("%s, other bytes: %v", dialect.Name, err)
		}
	}
}

func TestOnlyALackOfResourcesIsTriedForEver(t *testing.T) {
	for status, want := range map[dimse.Status]int{0xA700: Forever, 0xA770: fewAttempts, 0xA778: fewAttempts} {
		byDIMSE := &dimse.StatusError{Status: status}
		byDICOMweb := &dicomweb.StatusError{Code: http.StatusConflict, FailureReason: uint16(status)}
		if RetryLimit(byDIMSE) != want || RetryLimit(byDICOMweb) != want {
			t.Errorf("%v: %d attempts by DIMSE, and %d by DICOMweb", status, RetryLimit(byDIMSE), RetryLimit(byDICOMweb))
		}
	}
}

func TestABusyArchiveIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	standIn, a := openStandIn(t, pacstest.Azure)
	standIn.BeBusy(1)
	must(t, a.Ping(t.Context()))

	// A pause that is too long to wait for is an outage, which costs no object an attempt.
	standIn.BeBusy(int(time.Hour.Seconds()))
	for range 3 {
		if err := a.Ping(t.Context()); !isOutage(err) || !strings.Contains(err.Error(), "pause until") {
			t.Errorf("got %v", err)
		}
	}
	if got := standIn.RequestsWhileBusy(); got != 2 {
		t.Errorf("%d requests were turned away in two pauses", got)
	}
}

func TestEveryDialectIsLoggedInToAgainAfterItsTokenHasExpired(t *testing.T) {
	for _, dialect := range pacstest.Dialects {
		standIn, a := openStandIn(t, dialect)
		must(t, a.Ping(t.Context()))
		standIn.ExpireTokens()
		_ = a.Ping(t.Context())
		if err := a.Ping(t.Context()); err != nil {
			t.Errorf("%s: %v", dialect.Name, err)
		}
	}
}

func TestASinglePartIsReadWhateverWasAskedForAndNeverCutShort(t *testing.T) {
	var declaredLength atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/dicom; transfer-syntax=1.2.840.10008.1.2.1")
		w.Header().Set("Content-Length", fmt.Sprint(declaredLength.Load()))
		fmt.Fprint(w, "object")
	}))
	defer server.Close()
	a := newDICOMwebArchive(&config.Archive{DICOMwebURL: server.URL})
	name, _ := newObject(t, "1.2", "CR")

	declaredLength.Store(int32(len("object")))
	if got, err := a.Fetch(t.Context(), name); string(got) != "object" {
		t.Errorf("got %q, %v", got, err)
	}
	declaredLength.Add(1)
	if got, err := a.Fetch(t.Context(), name); err == nil || errors.Is(err, ErrAbsent) {
		t.Errorf("cut short: got %q, %v", got, err)
	}
}
