package archive

import (
	"context"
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

// row is an instance: number n of the one series of a study.
func row(study, n int, patient, date string) match {
	return match{
		tag.StudyInstanceUID: fmt.Sprint("1.", study), tag.SeriesInstanceUID: fmt.Sprint("2.", study), tag.SOPInstanceUID: fmt.Sprint("3.", study, ".", n),
		tag.PatientID: patient, tag.StudyDate: date, tag.Modality: "CR", tag.InstanceNumber: strconv.Itoa(n), tag.SOPClassUID: "1.2.840.10008.5.1.4.1.1.1",
	}
}

// table is an archive in memory that caps its answers without a word.
type table struct {
	rows []match
	most int
}

func (a *table) find(_ context.Context, level dimse.Level, keys match) (found []match, _ bool, _ error) {
	uid := map[dimse.Level]tag.Tag{dimse.Study: tag.StudyInstanceUID, dimse.Series: tag.SeriesInstanceUID, dimse.Image: tag.SOPInstanceUID}[level]
	asked := maps.Clone(keys)
	maps.DeleteFunc(asked, func(_ tag.Tag, value string) bool { return value == "" })
	counts := map[string]int{}
rows:
	for _, r := range a.rows {
		for t, want := range asked {
			from, to, _ := strings.Cut(want, "-")
			prefix, wild := strings.CutSuffix(want, "*")
			if r[t] != want && (!wild || !strings.HasPrefix(r[t], prefix)) && (t != tag.StudyDate || r[t] < from || r[t] > to) {
				continue rows
			}
		}
		if counts[r[uid]]++; counts[r[uid]] == 1 && len(found) < a.most {
			found = append(found, maps.Clone(r))
		}
	}
	for _, m := range found {
		m[tag.NumberOfStudyRelatedInstances], m[tag.NumberOfSeriesRelatedInstances] = strconv.Itoa(counts[m[uid]]), strconv.Itoa(counts[m[uid]])
	}
	return found, false, nil
}

type lister interface {
	List(context.Context, Scope, string) (Changes, string, error)
}

// checkListing lists with a new lister for each page, as after a restart, and wants each row in scope once.
func checkListing(t *testing.T, open func() lister, scope Scope, rows []match) {
	t.Helper()
	var got, want []string
	for cursor, more := "", true; more; more = cursor != "" {
		page, next, err := open().List(t.Context(), scope, cursor)
		if cursor = next; err != nil || page.Incomplete != nil {
			t.Fatal(err, page.Incomplete)
		}
		for _, i := range page.Stored {
			got = append(got, i.SOPInstanceUID)
		}
	}
	for _, r := range rows {
		if scope.hasDate(r[tag.StudyDate]) && scope.hasModality(r[tag.Modality]) {
			want = append(want, r[tag.SOPInstanceUID])
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%+v: listed %d instances, want %d: %v", scope, len(got), len(want), got)
	}
}

func TestSilentCapLosesNoStudy(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := &table{most: []int{4, 9, 60, 1000}[seed%4]}
		for study := range 130 {
			patient := []string{"", "A-", "é", "x"}[random.IntN(4)] + strconv.Itoa(study)
			date := []string{"", "20240131", "20240131", fmt.Sprintf("20%02d0301", random.IntN(30))}[random.IntN(4)]
			if strings.HasPrefix(patient, "é") && study > 2 { // only a first letter that an answer has shown can be asked for
				patient = "B" + patient[2:]
			}
			for n := range 1 + random.IntN(2)*random.IntN(7) {
				a.rows = append(a.rows, row(study, n+1, patient, date))
			}
		}
		for _, scope := range []Scope{{}, {From: "20100101", To: "20240131"}} {
			checkListing(t, func() lister { return &census{find: a.find} }, scope, a.rows)
		}
	}
}

func TestListingThatCannotBeCompleteSaysSo(t *testing.T) {
	for name, nth := range map[string]func(n int) match{
		"one patient, one day": func(n int) match { return row(n, 1, "P", "20240131") },
		"no patient, no date":  func(n int) match { return row(n, 1, "", "") },
		"wildcard in the ID":   func(n int) match { return row(n, 1, fmt.Sprint("?", n), "") },
		"one instance number":  func(n int) match { return row(1, n, "P", "").with(tag.InstanceNumber, "1") },
	} {
		a := &table{most: 3, rows: []match{nth(1), nth(2), nth(3), nth(4)}}
		var listed, gaps int
		for cursor, more := "", true; more; more = cursor != "" {
			page, next, _ := (&census{find: a.find}).List(t.Context(), Scope{}, cursor)
			cursor, listed, gaps = next, listed+len(page.Stored), gaps+len(page.Incomplete)
		}
		if listed != 3 || gaps == 0 {
			t.Errorf("%s: %d listed, with %d gaps", name, listed, gaps)
		}
	}
}

func TestPollTellsOfEachArrivalOnceAndOfNothingOlder(t *testing.T) {
	today := time.Now().Format(dateLayout)
	for _, older := range []int{1, smallArchive + 1} {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		a := &table{most: mostMatches, rows: []match{row(0, 1, "P", today)}}
		for study := range older {
			a.rows = append(a.rows, row(10+study, 1, fmt.Sprint(study), "20010101"))
		}
		poll := func(fault error, want string) {
			t.Helper()
			p := &poller{census: &census{find: a.find}, notes: db.Notes("test"), cfg: &config.Archive{PollDays: 7, PollEvery: &config.Duration{}}}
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
		if a.rows = append(a.rows, row(10, 2, "0", "20010101")); older < smallArchive {
			poll(nil, "3.10.2")
		}
	}
}

func TestOrthancIsListedPastItsLimits(t *testing.T) {
	port := testrig.FreePort(t)
	settings := testrig.OrthancNode(port, testrig.FreePort(t), nil)
	settings["LimitFindResults"], settings["LimitFindInstances"] = 4, 4
	pacs := testrig.StartOrthanc(t, settings)
	var rows []match
	for study := range 19 { // six without a date, six on one day, and seven on days of their own
		rows = append(rows, row(study, 1, fmt.Sprint(study*7%19), []string{fmt.Sprintf("202003%02d", study+1), "", "20240131"}[study%3]))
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
	pacs.Do(http.MethodDelete, "/instances/"+id, nil, nil)
	name := func(r match) event.Instance {
		return event.Instance{StudyInstanceUID: r[tag.StudyInstanceUID], SeriesInstanceUID: r[tag.SeriesInstanceUID], SOPInstanceUID: r[tag.SOPInstanceUID]}
	}
	gone, rows := name(rows[0]), rows[1:]

	archives := []Archive{
		newWeb(&config.Archive{DICOMwebURL: pacs.URL + "/dicom-web"}),
		newNode(&config.Archive{URL: fmt.Sprint("dicom://127.0.0.1:", port), AETitle: "ORTHANC", CallingAE: "AKIN", Retrieve: config.ByGet}),
	}
	for _, a := range archives {
		for _, scope := range []Scope{{Modalities: []string{"CR"}}, {From: "20200310"}} {
			checkListing(t, func() lister { return a }, scope, rows)
		}
		held, err := a.Holds(t.Context(), name(rows[0]))
		file, fetchErr := a.Fetch(t.Context(), name(rows[0]))
		if object, parseErr := dicomio.Parse(file); !held || errors.Join(err, fetchErr, parseErr) != nil || object.Text(tag.SOPInstanceUID) != "3.1.1" {
			t.Errorf("%T: held %v, %v", a, held, errors.Join(err, fetchErr, parseErr))
		}
		held, err = a.Holds(t.Context(), gone)
		if _, fetchErr = a.Fetch(t.Context(), gone); held || err != nil || !errors.Is(fetchErr, ErrAbsent) {
			t.Errorf("%T, deleted: held %v, %v, %v", a, held, err, fetchErr)
		}
	}
	stranger := newNode(&config.Archive{URL: fmt.Sprint("dicom://127.0.0.1:", port), AETitle: "OTHER", CallingAE: "AKIN"})
	if _, err := stranger.Holds(t.Context(), gone); err == nil || Patience(err) != Forever {
		t.Errorf("a rejection passed for an answer: %v", err)
	}
}
