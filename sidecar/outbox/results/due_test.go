package results_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/outbox/results"
	"example.com/akin/sidecar/record"
)

var (
	ann     = record.Editor{Name: "Annabel"}
	knee    = irma.MustParseCode("1111-120-942-700")
	wording = results.Wording{Hierarchy: irma.Builtin(), Threshold: 0.95}
)

// site publishes its results to a list.
type site struct {
	*sitetest.Site
	stream *results.Stream
	kinds  []string
	data   []event.Result
}

func newSite(t *testing.T, events []event.Kind) *site {
	s := &site{Site: sitetest.New(t)}
	s.stream = results.NewStream(events, wording, s.publish)
	s.Outbox.Register(s.stream)
	return s
}

func (s *site) publish(_ context.Context, subject, _, _ string, body []byte) error {
	for _, private := range []string{"Annabel", "Patient-4711", "CIN3", "acetowhite", "://"} {
		if strings.Contains(string(body), private) {
			s.Errorf("an event holds %s: %s", private, body)
		}
	}
	var e struct{ Data event.Result }
	s.Must(json.Unmarshal(body, &e))
	s.kinds = append(s.kinds, strings.TrimPrefix(subject, "akin."+sitetest.ArchiveName+".instance."))
	s.data = append(s.data, e.Data)
	return nil
}

// take sends what is queued, and returns the data of the events.
func (s *site) take() []event.Result {
	s.kinds = nil
	s.data = nil
	s.Deliver(s.stream)
	return s.data
}

// expect is [site.take] for events that must be of some kinds.
func (s *site) expect(kinds ...string) []event.Result {
	s.Helper()
	data := s.take()
	if !slices.Equal(s.kinds, kinds) {
		s.Fatalf("got the events %q, want %q", s.kinds, kinds)
	}
	return data
}

// train makes a model of the stored images the active one, and has them all tagged with it.
func (s *site) train() {
	model, err := s.Learner.Train(s.Context())
	s.Must(err)
	_, err = s.Learner.Use(s.Context(), model.Version)
	s.Must(err)
	_, err = s.Catalogue.RefreshOutdated(s.Context())
	s.Must(err)
}

func radiograph(n int) sitetest.Image {
	patient := fmt.Sprint("Patient-4711-", n)
	return sitetest.Image{UID: fmt.Sprint("2.", n), Patient: patient, Seed: uint64(n), Anatomy: n % 2 * 2}
}

func TestTheEventsOfRadiographs(t *testing.T) {
	const stored = 40
	s := newSite(t, nil)
	for n := range stored {
		s.Add(radiograph(n).Radiograph())
	}
	s.expect()

	// The first model tags every image, and a live one goes before those.
	s.train()
	live := s.Add(radiograph(100).Radiograph())
	codes := map[string]string{}
	for n, data := range s.expect(slices.Repeat([]string{"tagged"}, stored+1)...) {
		code, confidence := s.Find(data.SOPInstanceUID).Tag()
		if data.Live != (n == 0) || data.Code != code.String() || data.Confidence != confidence || data.ByPerson {
			t.Errorf("event %d has %+v", n, data)
		}
		codes[data.SOPInstanceUID] = data.Code
	}

	// An event that only repeats itself is no news, and nor is another model's agreement.
	s.Add(radiograph(100).Radiograph())
	s.expect()
	s.train()
	for _, data := range s.take() {
		if data.Live || data.Code == codes[data.SOPInstanceUID] {
			t.Errorf("the second model has caused %+v", data)
		}
		codes[data.SOPInstanceUID] = data.Code
	}
	for uid, told := range codes {
		if code, _ := s.Find(uid).Tag(); code.String() != told {
			t.Errorf("%s has the code %s, and its last event %s", uid, code, told)
		}
	}

	// A backfilled image has its event, and another once it is announced.
	s.AddFrom(radiograph(101).Radiograph(), catalogue.Origin{Archive: sitetest.ArchiveName})
	s.Add(radiograph(101).Radiograph())
	if got := s.expect("tagged", "tagged"); got[0].Live || !got[1].Live {
		t.Errorf("got %+v", got)
	}

	live = s.Changed(s.Radiographs.Correct(t.Context(), live, knee, ann))
	s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), live, ann))
	s.Remove(live.SOPInstanceUID)
	got := s.expect("corrected", "withdrawn", "tagged", "withdrawn")
	if !got[0].ByPerson || got[0].SureCode != knee.String() || !strings.Contains(got[0].Meaning, "knee") {
		t.Errorf("the correction is %+v", got[0])
	}
	if got[1].Reason != event.TakenBack || got[2].Code != codes[live.SOPInstanceUID] || got[3].Reason != event.Removed {
		t.Errorf("after the correction came %+v", got[1:])
	}
}

func TestAnImageWithoutATagHasNoEvents(t *testing.T) {
	s := newSite(t, nil)
	i := s.Add(radiograph(1).Radiograph())
	i = s.Changed(s.Radiographs.Correct(t.Context(), i, knee, ann))
	s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), i, ann))
	s.expect("corrected", "withdrawn")
	s.Remove(i.SOPInstanceUID)
	s.expect()
}

var photograph = sitetest.Image{UID: "1.2", Patient: "Patient-4711", Seed: 1}

func TestACervigramHasEventsOnlyForItsMarkings(t *testing.T) {
	s := newSite(t, nil)
	i := s.Add(photograph.Cervigram())
	s.Changed(s.Cervigrams.SetFindings(t.Context(), i, record.Findings{Histology: "CIN3"}, ann))
	s.expect()

	s.Changed(s.Cervigrams.Mark(t.Context(), i, photograph.Marking(), ann))
	s.Changed(s.Catalogue.Refresh(t.Context(), i))
	s.Changed(s.Cervigrams.SetFindings(t.Context(), i, record.Findings{Histology: "CIN2"}, ann))
	if got := s.expect("marked")[0]; got.Code != irma.Unknown.String() || got.Meaning != "" || !got.Live {
		t.Errorf("got %+v", got)
	}

	s.Remove(photograph.UID)
	i = s.Add(photograph.Cervigram())
	s.expect("withdrawn", "marked")

	known, err := s.Cervigrams.Case(t.Context(), i)
	s.Must(err)
	s.Changed(s.Cervigrams.DeleteMarking(t.Context(), i, known.Markings[0].ID, ann))
	s.Remove(photograph.UID)
	s.expect("withdrawn")
}

func TestADestinationWithoutMarkingsHearsNothingOfCervigrams(t *testing.T) {
	s := newSite(t, []event.Kind{event.Withdrawn})
	s.Changed(s.Cervigrams.Mark(t.Context(), s.Add(photograph.Cervigram()), photograph.Marking(), ann))
	s.Remove(photograph.UID)
	s.Changed(s.Radiographs.Correct(t.Context(), s.Add(radiograph(1).Radiograph()), knee, ann))
	s.Remove(radiograph(1).UID)
	if got := s.expect("withdrawn")[0]; got.SOPInstanceUID != radiograph(1).UID {
		t.Errorf("got %+v", got)
	}
}
