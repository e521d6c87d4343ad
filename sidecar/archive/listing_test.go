package archive

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// row returns the attributes of instance number n in the only series of a study.
func row(study, n int, patient, date string) attributes {
	return attributes{
		tag.StudyInstanceUID:  fmt.Sprint("1.", study),
		tag.SeriesInstanceUID: fmt.Sprint("2.", study),
		tag.SOPInstanceUID:    fmt.Sprint("3.", study, ".", n),
		tag.PatientID:         patient,
		tag.StudyDate:         date,
		tag.Modality:          "CR",
		tag.InstanceNumber:    strconv.Itoa(n),
		tag.SOPClassUID:       "1.2.840.10008.5.1.4.1.1.1",
	}
}

// cappedArchive is an archive in memory that silently caps its answers at a limit.
type cappedArchive struct {
	rows  []attributes
	limit int
}

var uidTags = map[dimse.Level]tag.Tag{
	dimse.Study:  tag.StudyInstanceUID,
	dimse.Series: tag.SeriesInstanceUID,
	dimse.Image:  tag.SOPInstanceUID,
}

func (a *cappedArchive) find(_ context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
	matchingKeys := maps.Clone(keys)
	maps.DeleteFunc(matchingKeys, func(_ tag.Tag, value string) bool { return value == "" })
	uidTag := uidTags[level]
	var found []attributes
	instanceCounts := map[string]int{}
	for _, r := range a.rows {
		if !matchesAll(r, matchingKeys) {
			continue
		}
		instanceCounts[r[uidTag]]++
		if instanceCounts[r[uidTag]] == 1 && len(found) < a.limit {
			found = append(found, maps.Clone(r))
		}
	}
	for _, match := range found {
		count := strconv.Itoa(instanceCounts[match[uidTag]])
		match[tag.NumberOfStudyRelatedInstances] = count
		match[tag.NumberOfSeriesRelatedInstances] = count
	}
	return found, false, nil
}

// matchesAll reports whether a row matches every key: exactly, by a trailing wildcard, or by a range of dates.
func matchesAll(r, keys attributes) bool {
	for t, want := range keys {
		prefix, hasWildcard := strings.CutSuffix(want, "*")
		hasPrefix := hasWildcard && strings.HasPrefix(r[t], prefix)
		from, to, _ := strings.Cut(want, "-")
		inRange := t == tag.StudyDate && r[t] >= from && r[t] <= to
		if r[t] != want && !hasPrefix && !inRange {
			return false
		}
	}
	return true
}

type lister interface {
	List(context.Context, Scope, string) (Changes, string, error)
}

// listAll joins the pages of a listing. It opens a new lister for each page, as after a restart.
func listAll(t *testing.T, open func() lister, scope Scope) Changes {
	t.Helper()
	var all Changes
	cursor := ""
	for {
		page, next, err := open().List(t.Context(), scope, cursor)
		if err != nil {
			t.Fatal(err)
		}
		all.Stored = append(all.Stored, page.Stored...)
		all.Incomplete = append(all.Incomplete, page.Incomplete...)
		if next == "" {
			return all
		}
		cursor = next
	}
}

// checkListing checks that a listing is complete, and has each row in the scope once.
func checkListing(t *testing.T, open func() lister, scope Scope, rows []attributes) {
	t.Helper()
	listing := listAll(t, open, scope)
	if listing.Incomplete != nil {
		t.Fatal(listing.Incomplete)
	}
	var got, want []string
	for _, i := range listing.Stored {
		got = append(got, i.SOPInstanceUID)
	}
	for _, r := range rows {
		if scope.hasDate(r[tag.StudyDate]) && scope.hasModality(r[tag.Modality]) {
			want = append(want, r[tag.SOPInstanceUID])
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("%+v: listed %d instances, want %d: %v", scope, len(got), len(want), got)
	}
}

func TestAStoredCursorKeepsItsFormat(t *testing.T) {
	const stored = `{"Cells":[{"From":"1","To":"2","Undated":true,"Prefix":"P","Exact":true,"Next":"ab","After":"1.2"}],` +
		`"Widest":4}`
	cursor := base64.RawURLEncoding.EncodeToString([]byte(stored))
	walk, err := decodeCursor(cursor)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := walk.encodeCursor(); again != cursor || err != nil {
		t.Errorf("got %+v, %v", walk, err)
	}
}

func TestSilentCapLosesNoStudy(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := &cappedArchive{limit: []int{4, 9, 60, 1000}[seed%4]}
		for study := range 130 {
			patient := []string{"", "A-", "é", "x"}[random.IntN(4)] + strconv.Itoa(study)
			date := []string{"", "20240131", "20240131", fmt.Sprintf("20%02d0301", random.IntN(30))}[random.IntN(4)]
			// A first letter beyond ASCII is found only if a capped answer shows it, so only the first studies have one.
			if strings.HasPrefix(patient, "é") && study > 2 {
				patient = "B" + patient[2:]
			}
			for n := range 1 + random.IntN(2)*random.IntN(7) {
				a.rows = append(a.rows, row(study, n+1, patient, date))
			}
		}
		for _, scope := range []Scope{{}, {From: "20100101", To: "20240131"}} {
			checkListing(t, func() lister { return &queryLister{find: a.find} }, scope, a.rows)
		}
	}
}

func TestListingThatCannotBeCompleteSaysSo(t *testing.T) {
	for name, nth := range map[string]func(n int) attributes{
		"one patient, one day": func(n int) attributes { return row(n, 1, "P", "20240131") },
		"no patient, no date":  func(n int) attributes { return row(n, 1, "", "") },
		"wildcard in the ID":   func(n int) attributes { return row(n, 1, fmt.Sprint("?", n), "") },
		"one instance number":  func(n int) attributes { return row(1, n, "P", "").with(tag.InstanceNumber, "1") },
	} {
		a := &cappedArchive{limit: 3, rows: []attributes{nth(1), nth(2), nth(3), nth(4)}}
		listing := listAll(t, func() lister { return &queryLister{find: a.find} }, Scope{})
		listed, gaps := len(listing.Stored), len(listing.Incomplete)
		if listed != 3 || gaps == 0 {
			t.Errorf("%s: %d listed, with %d gaps", name, listed, gaps)
		}
	}
}

func TestPollDeliversEachArrivalOnceAndNothingOlder(t *testing.T) {
	today := time.Now().Format(dateLayout)
	for _, older := range []int{1, maxStudiesPolledWhole + 1} {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		a := &cappedArchive{limit: maxMatches, rows: []attributes{row(0, 1, "P", today)}}
		for study := range older {
			a.rows = append(a.rows, row(10+study, 1, fmt.Sprint(study), "20010101"))
		}
		poll := func(fault error, want string) {
			t.Helper()
			p := &poller{
				lister: &queryLister{find: a.find},
				notes:  db.Notes("test"),
				cfg:    &config.Archive{PollDays: 7, PollEvery: &config.Duration{}},
			}
			var got []string
			_, err := p.Poll(t.Context(), func(changes Changes) error {
				for _, i := range changes.Stored {
					got = append(got, i.SOPInstanceUID)
				}
				if changes.Unseen {
					got = append(got, "unseen")
				}
				return fault
			})
			if !errors.Is(err, fault) || strings.Join(got, " ") != want {
				t.Errorf("%d older studies: told %q (%v), want %q", older, got, err, want)
			}
		}
		poll(nil, "unseen")
		a.rows = append(a.rows, row(0, 2, "P", today))
		poll(errors.New("NATS is down"), "3.0.2")
		poll(nil, "3.0.2")
		poll(nil, "")
		// An addition to an old study is noticed only in an archive that is small enough to be polled whole.
		a.rows = append(a.rows, row(10, 2, "0", "20010101"))
		if older < maxStudiesPolledWhole {
			poll(nil, "3.10.2")
		}
	}
}

func TestOrthancIsListedPastItsLimits(t *testing.T) {
	port := testrig.FreePort(t)
	settings := testrig.OrthancNode(port, testrig.FreePort(t), nil)
	settings["LimitFindResults"], settings["LimitFindInstances"] = 4, 4
	pacs := testrig.StartOrthanc(t, settings)
	var rows []attributes
	// Six studies have no date, six share one day, and seven have days of their own.
	for study := range 19 {
		dates := []string{fmt.Sprintf("202003%02d", study+1), "", "20240131"}
		rows = append(rows, row(study, 1, fmt.Sprint(study*7%19), dates[study%3]))
	}
	for n := range 6 {
		rows = append(rows, row(0, n+2, "0", "20200301"))
	}
	rows = append(rows, row(30, 1, "CT", "20200301").with(tag.Modality, "CT"))
	var id string
	for _, r := range slices.Backward(rows) {
		var ds dicomio.Dataset
		for t, value := range r {
			ds.Set(t, value)
		}
		file, _ := dicomio.Encode(ds)
		id = pacs.Store(file)
	}
	// The last instance to be stored was that of the first row.
	pacs.Do(http.MethodDelete, "/instances/"+id, nil, nil)
	name := func(r attributes) event.Instance {
		return event.Instance{
			StudyInstanceUID:  r[tag.StudyInstanceUID],
			SeriesInstanceUID: r[tag.SeriesInstanceUID],
			SOPInstanceUID:    r[tag.SOPInstanceUID],
		}
	}
	gone := name(rows[0])
	rows = rows[1:]
	dicomURL := fmt.Sprint("dicom://127.0.0.1:", port)

	archives := []Archive{
		newDICOMwebArchive(&config.Archive{DICOMwebURL: pacs.URL + "/dicom-web"}),
		newDIMSEArchive(&config.Archive{URL: dicomURL, AETitle: "ORTHANC", CallingAE: "AKIN", Retrieve: config.ByGet}),
	}
	for _, a := range archives {
		for _, scope := range []Scope{{Modalities: []string{"CR"}}, {From: "20200310"}} {
			checkListing(t, func() lister { return a }, scope, rows)
		}
		held, err := a.Holds(t.Context(), name(rows[0]))
		file, fetchErr := a.Fetch(t.Context(), name(rows[0]))
		object, parseErr := dicomio.Parse(file)
		err = errors.Join(err, fetchErr, parseErr)
		if !held || err != nil || object.Text(tag.SOPInstanceUID) != "3.1.1" {
			t.Errorf("%T: held %v, %v", a, held, err)
		}
		held, err = a.Holds(t.Context(), gone)
		_, fetchErr = a.Fetch(t.Context(), gone)
		if held || err != nil || !errors.Is(fetchErr, ErrAbsent) {
			t.Errorf("%T, deleted: held %v, %v, %v", a, held, err, fetchErr)
		}
	}
	stranger := newDIMSEArchive(&config.Archive{URL: dicomURL, AETitle: "OTHER", CallingAE: "AKIN"})
	if _, err := stranger.Holds(t.Context(), gone); err == nil || RetryLimit(err) != Forever {
		t.Errorf("a rejection passed for an answer: %v", err)
	}
}
