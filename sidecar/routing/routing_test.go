package routing_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/routing"
	"example.com/akin/sidecar/store"
)

func TestANewMatchingImageIsSentUnchangedAndOnce(t *testing.T) {
	s := newTaggingSite(t, nil)
	object := s.image(frontalChest, sitetest.Image{})
	chest := s.Add(object)
	s.arrive(lateralChest)
	s.arrive(hand)
	received := s.deliver()
	if len(received) != 1 || !bytes.HasSuffix(s.Encode(object), received[0].Body) {
		t.Fatalf("%d objects were sent, or not the original", len(received))
	}

	s.Add(object)
	s.correct(chest, chestCode)
	s.Remove(chest.SOPInstanceUID)
	s.Add(object)
	s.expectSent("after a repeated event, a confirmation and a second storing")
	s.expectEmptyQueue()

	entries, err := s.audit.Read(t.Context(), record.AuditSelection{}, 10)
	s.Must(err)
	if len(entries) != 1 || entries[0].Operation != "route-send" || entries[0].Images[0] != chest.AuditImage() {
		t.Errorf("the audit log has %+v", entries)
	}
}

func TestOldImagesAreNotSentUnasked(t *testing.T) {
	s := newTrainedSite(t, nil)
	s.expectSent("a backfill and a first model")

	withReports := catalogue.Origin{Archive: sitetest.ArchiveName, Listed: true, Live: true}
	s.AddFrom(s.image(frontalChest, sitetest.Image{}), withReports)
	s.expectSent("a backfill with reports")

	replayed := catalogue.Origin{Archive: sitetest.ArchiveName, Live: true, Replayed: true}
	object := s.image(frontalChest, sitetest.Image{})
	s.AddFrom(object, replayed)
	s.expectSent("an event from before a restore")

	object.Set(tag.PatientID, "merged")
	s.Add(object)
	s.expectSent("an old image whose patient is merged")

	s.Archived(s.image(frontalChest, sitetest.Image{}))
	if s.Reconcile().Found != 1 {
		t.Error("the reconciliation has not found the image")
	}
	s.train()
	s.expectSent("a reconciliation and a second model")

	old := s.Find("4.1")
	lastMonth := record.Act{Code: &chestCode, By: "ann", At: time.Now().AddDate(0, -1, 0)}
	readBack := record.NewWork(old, record.TagTopic, lastMonth)
	s.Must(s.Store.Update(t.Context(), func(tx *store.Tx) error {
		_, err := tx.SaveWork(t.Context(), readBack)
		return err
	}))
	s.Changed(s.Catalogue.Refresh(t.Context(), old))
	s.expectSent("an old correction that is read back")
}

func TestATeachingAnswerSendsNothing(t *testing.T) {
	s := newSite(t, nil)
	i := s.arrive(frontalChest)
	s.Must(s.Catalogue.AddWorkOnMany(t.Context(), "ann", func(*store.Tx) ([]*record.Work, error) {
		return []*record.Work{record.NewWork(i, record.TeachingTopic, record.Act{Code: &chestCode})}, nil
	}))
	if !s.route.Rule.Matches(s.Find(i.SOPInstanceUID)) {
		t.Error("the taught image does not match")
	}
	s.expectSent("after the answer")
}

func TestAnImageThatAListingFoundFirstIsSentWhenItsEventComes(t *testing.T) {
	s := newTaggingSite(t, nil)
	for _, live := range []bool{false, true} {
		object := s.image(frontalChest, sitetest.Image{})
		s.AddFrom(object, catalogue.Origin{Archive: sitetest.ArchiveName, Listed: true, Live: live})
		s.expectSent(fmt.Sprint("with reports: ", live), s.Add(object))
	}
}

func TestACorrectionSendsWhatNowMatches(t *testing.T) {
	s := newSite(t, nil)
	i := s.arrive(hand)
	s.correct(i, handCode)
	s.expectSent("as a hand")
	s.correct(i, chestCode)
	s.correct(i, handCode)
	s.correct(i, chestCode)
	s.expectSent("as a chest", i)
	s.expectEmptyQueue()
}

func TestTheRouteAsksAgainBeforeItSends(t *testing.T) {
	s := newTaggingSite(t, nil)
	s.correct(s.arrive(frontalChest), handCode)
	s.expectSent("corrected meanwhile")

	s.Remove(s.arrive(frontalChest).SOPInstanceUID)
	s.expectSent("deleted meanwhile")

	s.Archive.Delete(s.arrive(frontalChest).SOPInstanceUID)
	s.expectSent("deleted without an event")

	forgotten := record.ForgottenPatient(s.arrive(frontalChest).PatientKey())
	s.Must(s.Store.BlockHashes(t.Context(), []string{s.Store.BlocklistHash(forgotten)}))
	s.expectSent("being forgotten")

	s.Archived(s.image(hand, sitetest.Image{UID: s.arrive(frontalChest).SOPInstanceUID}))
	s.expectSent("replaced by a hand without an event")

	other := s.image(frontalChest, sitetest.Image{UID: s.arrive(frontalChest).SOPInstanceUID})
	s.Archived(other)
	received := s.deliver()
	if len(received) != 1 || !bytes.Equal(received[0].Bytes(tag.PixelData), other.Bytes(tag.PixelData)) {
		t.Errorf("replaced by another chest: %d objects were sent, or not the present one", len(received))
	}
	s.Add(other)
	s.expectSent("once the event of the replacement comes")
	s.expectEmptyQueue()
}

func TestAnImageWaitsForTheSuccessorOfATaintedModel(t *testing.T) {
	s := newTrainedSite(t, nil)
	s.Must(s.Learner.Taint(t.Context(), []string{"site-1"}))
	chest := s.arrive(frontalChest)
	s.expectSent("under the tainted model")
	s.train()
	s.expectSent("under its successor", chest)
}

func TestAWholeStudyHasItsRadiographsWheneverTheyArrive(t *testing.T) {
	s := newTaggingSite(t, func(route *config.Route) { route.WholeStudy = true })
	study := sitetest.Image{Patient: "P", Study: "2.1"}
	earlier := s.Add(s.image(lateralChest, study))
	s.Add(sitetest.Image{UID: "5.1", Patient: "P", Study: "2.1"}.Cervigram())
	s.Add(s.image(hand, sitetest.Image{Patient: "another", Study: "2.1"}))
	s.expectSent("before any image matches")

	chest := s.Add(s.image(frontalChest, study))
	s.SendReports()
	s.expectSent("with the chest", earlier, chest)

	later := s.Add(s.image(hand, study))
	s.Add(sitetest.Image{UID: "5.2", Seed: 2, Patient: "P", Study: "2.1"}.Cervigram())
	s.Add(s.image(hand, sitetest.Image{Patient: "another", Study: "2.1"}))
	s.expectSent("afterwards", later)

	study.Study = "2.2"
	s.Add(s.image(lateralChest, study))
	s.correct(s.Add(s.image(frontalChest, study)), handCode)
	s.expectSent("once the only match is corrected")
	s.expectEmptyQueue()
}

func TestTheLatestLikePriorGoesAlong(t *testing.T) {
	s := newTaggingSite(t, func(route *config.Route) { route.Prior = true })
	on := func(date string) sitetest.Image { return sitetest.Image{Patient: "P", Date: date} }
	s.AddFrom(s.image(frontalChest, on("20190101")), listed)
	priorObject := s.image(frontalChest, on("20200101"))
	prior, _ := s.AddFrom(priorObject, listed)
	s.AddFrom(s.image(lateralChest, on("20210101")), listed)

	first := s.Add(s.image(frontalChest, on("20220101")))
	s.expectSent("with the first chest", first, prior)
	s.Add(priorObject)
	s.expectSent("once the destination has stored the prior back")

	second := s.Add(s.image(frontalChest, on("20230101")))
	s.expectSent("with the second chest", second, first)
}

func TestWhatADestinationStoresBackIsNotSentAgain(t *testing.T) {
	s := newTaggingSite(t, nil)
	study := sitetest.Image{Patient: "P", Study: "2.1"}
	original := s.image(frontalChest, study)
	sent := s.Add(original)
	s.expectSent("at first", sent)

	var source dicomio.Dataset
	source.Set(tag.ReferencedSOPInstanceUID, sent.SOPInstanceUID)
	type attributes = map[tag.Tag]any
	for name, c := range map[string]struct {
		base    dicomio.Dataset
		changes attributes
	}{
		"a new UID":       {base: original},
		"a new study":     {base: original, changes: attributes{tag.StudyInstanceUID: "2.2"}},
		"another patient": {base: original, changes: attributes{tag.PatientID: "Q"}},
		"de-identified": {
			base:    original,
			changes: attributes{tag.PatientID: "R", tag.StudyInstanceUID: "2.3", tag.PatientIdentityRemoved: "YES"},
		},
		"derived in the study": {
			base:    s.image(frontalChest, study),
			changes: attributes{tag.ImageType: []string{"DERIVED", "SECONDARY"}},
		},
		"derived elsewhere": {
			base:    s.image(frontalChest, sitetest.Image{}),
			changes: attributes{tag.SourceImageSequence: source},
		},
	} {
		object := c.base
		object.Set(tag.SOPInstanceUID, dicomio.NewUID())
		for attribute, value := range c.changes {
			object.Set(attribute, value)
		}
		if !s.route.Rule.Matches(s.Add(object)) {
			t.Errorf("%s: the copy does not match", name)
		}
		s.expectSent(name)
	}
	s.expectSent("a second exposure", s.Add(s.image(frontalChest, study)))
	s.expectEmptyQueue()
}

func TestAModalityThatMarksEveryImageAsDerivedHasThemAllSent(t *testing.T) {
	s := newTaggingSite(t, nil)
	for range 2 {
		object := s.image(frontalChest, sitetest.Image{Patient: "P", Study: "2.1"})
		object.Set(tag.ImageType, "DERIVED", "SECONDARY")
		s.expectSent("an image of the study", s.Add(object))
	}
}

func TestALoopOfUnmarkedCopiesEndsInAFailure(t *testing.T) {
	s := newTaggingSite(t, func(route *config.Route) { route.Threshold = new(0.0) })
	rounds := 0
	for ; rounds < 100; rounds++ {
		s.Add(s.image(frontalChest, sitetest.Image{Patient: "P", Study: "2.1"}))
		s.deliver()
		if len(s.failures()) > 0 {
			break
		}
	}
	if failed := s.failures(); len(failed) != 1 || !strings.Contains(failed[0].Error, "looks like a loop") {
		t.Errorf("after %d rounds, the failures are %v", rounds, failed)
	}
}

func TestAnOutageLosesNothingAndARefusalIsListed(t *testing.T) {
	s := newSite(t, nil)
	i := s.correct(s.arrive(frontalChest), chestCode)
	s.answerWith(http.StatusServiceUnavailable)
	for range 20 {
		s.expectSent("during the outage")
	}
	s.answerWith(0)
	s.expectSent("after the outage", i)

	s.correct(s.arrive(frontalChest), chestCode)
	s.answerWith(http.StatusConflict)
	for range 4 {
		s.deliver()
	}
	if failed := s.failures(); len(failed) != 1 || !strings.Contains(failed[0].Error, "409") {
		t.Errorf("the failures are %v", failed)
	}
}

func TestAnOutageOfTheArchiveCostsAnImageNoAttempt(t *testing.T) {
	s := newSite(t, nil)
	i := s.correct(s.arrive(frontalChest), chestCode)
	s.Lane.Link.Archive = downArchive{s.Archive}
	for range 20 {
		s.expectSent("during the outage")
	}
	if fault := s.fault(); !strings.Contains(fault, errDown.Error()) {
		t.Errorf("during the outage, the fault is %q", fault)
	}
	s.Lane.Link.Archive = s.Archive
	s.expectSent("after the outage", i)
}

// downArchive answers nothing that a route asks.
type downArchive struct{ *sitetest.Archive }

var errDown = errors.New("the archive is down")

func (downArchive) Ping(context.Context) error { return errDown }

func (downArchive) Fetch(context.Context, event.Instance) ([]byte, error) { return nil, errDown }

// forbiddingArchive answers pings, and refuses to send the image with one UID.
type forbiddingArchive struct {
	*sitetest.Archive
	uid string
}

func (a forbiddingArchive) Fetch(ctx context.Context, instance event.Instance) ([]byte, error) {
	if instance.SOPInstanceUID == a.uid {
		return nil, &dicomweb.StatusError{Code: http.StatusForbidden}
	}
	return a.Archive.Fetch(ctx, instance)
}

func TestAnOriginalThatIsRefusedForEverIsAFaultOfTheRoute(t *testing.T) {
	s := newSite(t, nil)
	forbidden := s.correct(s.arrive(frontalChest), chestCode)
	s.Lane.Link.Archive = forbiddingArchive{Archive: s.Archive, uid: forbidden.SOPInstanceUID}
	for range 20 {
		s.expectSent("during the refusal")
	}
	s.expectSent("another image", s.correct(s.arrive(frontalChest), chestCode))
	if fault := s.fault(); !strings.Contains(fault, "fetching the original") {
		t.Errorf("during the refusal, the fault is %q", fault)
	}

	s.Lane.Link.Archive = s.Archive
	s.expectSent("after the refusal", forbidden)
	if fault := s.fault(); fault != "" {
		t.Errorf("after the refusal, the fault is %q", fault)
	}
}

func TestAnUnreadableOriginalFailsWithoutHoldingUpOthers(t *testing.T) {
	s := newSite(t, nil)
	object := s.image(frontalChest, sitetest.Image{})
	s.correct(s.Add(object), chestCode)
	s.Archive.Put(intake.Name(object), []byte("no DICOM"))
	s.expectSent("the sound image", s.correct(s.arrive(frontalChest), chestCode))
	for range 10 {
		s.expectSent("later")
	}
	if failed := s.failures(); len(failed) != 1 || !strings.Contains(failed[0].Error, "fetching the original") {
		t.Errorf("the failures are %v", failed)
	}
}

func TestACohortIsSentWhateverTheRuleSaysAndALargeOneNeedsConfirming(t *testing.T) {
	s := newSite(t, nil)
	first, second := s.arrive(hand), s.arrive(hand)
	s.AddFrom(s.image(hand, sitetest.Image{}), catalogue.Origin{Archive: config.Imported})
	send := func(request routing.CohortRequest, want routing.CohortResult) {
		t.Helper()
		got, err := s.route.SendCohort(t.Context(), request)
		if err != nil || got != want {
			t.Errorf("%+v: got %+v, %v", request, got, err)
		}
	}

	send(routing.CohortRequest{DryRun: true}, routing.CohortResult{Selected: 3, Unavailable: 1})
	s.expectSent("after a dry run")
	send(routing.CohortRequest{}, routing.CohortResult{Selected: 3, Unavailable: 1, Queued: 2})
	s.expectSent("when asked", first, second)
	send(routing.CohortRequest{}, routing.CohortResult{Selected: 3, Unavailable: 1})
	send(routing.CohortRequest{Again: true}, routing.CohortResult{Selected: 3, Unavailable: 1, Queued: 2})
	s.Archived(s.image(hand, sitetest.Image{UID: second.SOPInstanceUID}))
	s.expectSent("when asked again, and one is replaced", first)

	for range routing.LargeCohort {
		s.arrive(hand)
	}
	large := routing.CohortResult{Selected: routing.LargeCohort + 3, Unavailable: 1, NeedsConfirmation: true}
	send(routing.CohortRequest{}, large)
	s.expectEmptyQueue()
}

func TestACohortMayHaveOneImageOfEachPatient(t *testing.T) {
	s := newSite(t, nil)
	latest := s.Add(s.image(hand, sitetest.Image{Patient: "P", Date: "20240101"}))
	s.Add(s.image(hand, sitetest.Image{Patient: "P", Date: "20200101"}))
	result, err := s.route.SendCohort(t.Context(), routing.CohortRequest{Cohort: cohorts.Cohort{OnePerPatient: true}})
	if err != nil || result.Selected != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	s.expectSent("when asked", latest)
}

func TestADryRunCountsAndSendsNothing(t *testing.T) {
	s := newTaggingSite(t, nil)
	for _, kind := range []int{frontalChest, frontalChest, frontalChest, lateralChest, hand} {
		s.AddFrom(s.image(kind, sitetest.Image{}), listed)
	}
	found, err := s.router.TryRule(t.Context(), s.route.Rule, record.Selection{}, false, 2)
	s.Must(err)
	if found.Examined != 5 || found.Matched != 3 || len(found.Images) != 2 {
		t.Errorf("got %+v", found)
	}
	s.expectEmptyQueue()
}
