package teaching_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs/teaching"
	"example.com/akin/sidecar/record"
)

// These are places in [phantom.Kinds].
const (
	chest = 0
	hand  = 2
	skull = 3
	knee  = 5
)

var (
	chestCode = irma.MustParseCode("****-1**-5**-***")
	handCode  = irma.MustParseCode("****-1**-41*-***")
	kneeCode  = irma.MustParseCode("****-***-94*-***")
)

// site is an installation whose images are all of different patients.
type site struct {
	*sitetest.Site
	*teaching.Teaching
	// kinds has what each image shows, by its UID.
	kinds map[string]int
}

func newSite(t *testing.T) *site {
	s := sitetest.New(t)
	parts := teaching.Parts{Catalogue: s.Catalogue, Radiographs: s.Radiographs, Store: s.Store, ReportThreshold: 0.9}
	return &site{Site: s, Teaching: teaching.New(parts), kinds: map[string]int{}}
}

// add stores some images of one kind, all with the same header.
func (s *site) add(count, kind int, header phantom.Options) (images []*record.Instance) {
	for range count {
		n := len(s.kinds) + 1
		header.InstanceUID = fmt.Sprint("1.", n)
		header.PatientID = fmt.Sprint("P", n)
		s.kinds[header.InstanceUID] = kind
		images = append(images, s.Add(phantom.Wrap(phantom.Draw(phantom.Kinds[kind], uint64(n)), header)))
	}
	return images
}

func (s *site) next(person string) *teaching.Question {
	s.Helper()
	question, err := s.Next(s.Context(), teaching.Request{Person: person})
	s.Must(err)
	return question
}

func (s *site) answer(q *teaching.Question, code irma.Code, except ...string) {
	s.Helper()
	_, err := s.Answer(s.Context(), q.ID, teaching.Answer{Person: "ann", Code: code, Except: except})
	s.Must(err)
}

func (s *site) pick(images ...*record.Instance) *teaching.Question {
	s.Helper()
	question, err := s.AskAbout(s.Context(), images, "ann")
	s.Must(err)
	return question
}

func (s *site) undo(q *teaching.Question) {
	s.Helper()
	_, err := s.Undo(s.Context(), q.ID, "ann")
	s.Must(err)
}

// taught returns the answer that is in force for an image, or [irma.Unknown].
func (s *site) taught(i *record.Instance) irma.Code {
	if taught := s.Find(i.SOPInstanceUID).Taught; taught != nil {
		return taught.Code
	}
	return irma.Unknown
}

func uidsOf(images []*record.Instance) (uids []string) {
	for _, i := range images {
		uids = append(uids, i.SOPInstanceUID)
	}
	slices.Sort(uids)
	return uids
}

func TestTheCommonestUnknownProtocolIsAskedFirstAndOnlyItsShownImagesAreLabelled(t *testing.T) {
	s := newSite(t)
	s.add(4, knee, phantom.Options{SeriesDescription: "P2"})
	chests := s.add(20, chest, phantom.Options{SeriesDescription: "P1"})

	q := s.next("ann")
	if q.Protocol() != "P1" || q.Reason != record.UnknownProtocol || len(q.Shown) != teaching.MaxImages {
		t.Fatalf("the first question has %d images of %q, for the reason %s", len(q.Shown), q.Protocol(), q.Reason)
	}
	s.answer(q, chestCode)
	for _, i := range chests {
		wasShown := slices.Contains(uidsOf(q.Shown), i.SOPInstanceUID)
		if isTaught := s.taught(i) == chestCode; isTaught != wasShown {
			t.Errorf("%s: shown is %v, and taught is %v", i.SOPInstanceUID, wasShown, isTaught)
		}
	}
	if second := s.next("ann"); second.Protocol() != "P2" {
		t.Errorf("the second question is about %q, though the knees are unknown", second.Protocol())
	}
	if reports := s.DueReports(); len(reports) > 0 {
		t.Errorf("the answer wrote %d reports", len(reports))
	}
}

func TestADescriptionThatEveryStudyHasDoesNotMakeImagesAlike(t *testing.T) {
	s := newSite(t)
	s.add(20, hand, phantom.Options{StudyDescription: "Outpatient", SeriesDescription: "Hand PA"})
	s.add(2, knee, phantom.Options{StudyDescription: "Outpatient"})
	s.add(2, chest, phantom.Options{StudyDescription: "Outpatient"})

	s.expectOneBodyPart(s.next("ann"))
}

func TestAGenericDescriptionThatFewImagesHaveDoesNotMakeThemAlike(t *testing.T) {
	for _, ofEachPart := range []int{2, 12} {
		s := newSite(t)
		s.add(20, hand, phantom.Options{SeriesDescription: "Hand PA"})
		s.add(ofEachPart, knee, phantom.Options{SeriesDescription: "Radiograph"})
		s.add(ofEachPart, chest, phantom.Options{SeriesDescription: "Radiograph"})

		s.expectOneBodyPart(s.next("ann"))
	}
}

func TestUnknownWordsOnUnrelatedImagesDoNotMakeThemAlike(t *testing.T) {
	s := newSite(t)
	s.add(30, knee, phantom.Options{SeriesDescription: "Knee AP"})
	for _, kind := range []int{chest, hand, skull} {
		s.add(2, kind, phantom.Options{SeriesDescription: "IMPORT 7"})
	}

	s.expectOneBodyPart(s.next("ann"))
}

func (s *site) expectOneBodyPart(q *teaching.Question) {
	s.Helper()
	for _, i := range q.Shown {
		if s.kinds[i.SOPInstanceUID] != s.kinds[q.Shown[0].SOPInstanceUID] {
			s.Errorf("the question mixes body parts: %v", uidsOf(q.Shown))
			return
		}
	}
}

func TestAnExceptedImageIsAskedAboutAgainAndNoQuestionIsRepeated(t *testing.T) {
	s := newSite(t)
	s.add(4, chest, phantom.Options{})
	first := s.next("ann")
	stray := first.Shown[1]
	s.answer(first, chestCode, stray.SOPInstanceUID)
	if !s.taught(stray).IsUnknown() {
		t.Error("the excepted image was labelled")
	}

	asked := map[string]bool{}
	for q := s.next("ann"); q != nil; q = s.next("ann") {
		shown := uidsOf(q.Shown)
		if asked[fmt.Sprint(shown)] {
			t.Fatalf("%v is asked twice", shown)
		}
		asked[fmt.Sprint(shown)] = true
		s.answer(q, chestCode, shown...)
	}
	if !asked[fmt.Sprint([]string{stray.SOPInstanceUID})] {
		t.Errorf("the excepted image was not asked about again, in %v", asked)
	}
}

func TestAQuestionStaysWithItsPersonUntilItIsSkipped(t *testing.T) {
	s := newSite(t)
	s.add(3, chest, phantom.Options{})
	q := s.next("ann")
	if again := s.next("ann"); again.ID != q.ID {
		t.Errorf("question %d gave way to %d", q.ID, again.ID)
	}
	if other := s.next("bob"); other != nil {
		t.Errorf("a second person is shown %v", uidsOf(other.Shown))
	}
	_, err := s.Skip(t.Context(), q.ID, "ann")
	s.Must(err)
	if after := s.next("ann"); after != nil {
		t.Errorf("after the skip comes %v", uidsOf(after.Shown))
	}
}

func TestAnAnswerGivesNoSide(t *testing.T) {
	s := newSite(t)
	hands := s.add(1, hand, phantom.Options{})
	s.answer(s.pick(hands...), irma.MustParseCode("****-21*-414-***"))
	if got := s.taught(hands[0]).String(); got != "****-2**-41*-***" {
		t.Errorf("the image was taught %s", got)
	}
}

func TestAFaultyOrSecondAnswerChangesNothing(t *testing.T) {
	s := newSite(t)
	hands := s.add(2, hand, phantom.Options{})
	q := s.pick(hands...)
	_, err := s.Answer(t.Context(), q.ID, teaching.Answer{Code: chestCode, Except: []string{"9.9"}})
	if !errors.Is(err, teaching.NotShown("9.9")) || !s.taught(hands[0]).IsUnknown() {
		t.Errorf("excepting an image that is not shown gives %v", err)
	}
	s.answer(q, handCode)
	_, err = s.Answer(t.Context(), q.ID, teaching.Answer{Code: chestCode})
	if _, isConflict := errors.AsType[record.Conflict](err); !isConflict || s.taught(hands[0]) != handCode {
		t.Errorf("a second answer gives %v", err)
	}
}

func TestAPictureThatWasReplacedAfterTheQuestionIsNotLabelled(t *testing.T) {
	s := newSite(t)
	hands := s.add(2, hand, phantom.Options{})
	q := s.pick(hands...)
	s.Add(sitetest.Image{UID: hands[0].SOPInstanceUID, Anatomy: knee}.Radiograph())
	s.answer(q, handCode)
	if !s.taught(hands[0]).IsUnknown() || s.taught(hands[1]) != handCode {
		t.Errorf("the images were taught %s and %s", s.taught(hands[0]), s.taught(hands[1]))
	}
}

func TestUndoingAnAnswerRestoresTheEarlierOneAndAllowsAnother(t *testing.T) {
	s := newSite(t)
	hands := s.add(2, hand, phantom.Options{})
	s.answer(s.pick(hands[0]), handCode)
	mistake := s.pick(hands...)
	s.answer(mistake, chestCode)
	s.undo(mistake)
	if s.taught(hands[0]) != handCode || !s.taught(hands[1]).IsUnknown() {
		t.Errorf("after the undo the images have %s and %s", s.taught(hands[0]), s.taught(hands[1]))
	}
	s.answer(mistake, handCode)
	if got := s.taught(hands[1]); got != handCode {
		t.Errorf("the new answer gives %s", got)
	}
}

func TestAnAnswerAndItsUndoingOutlastADeletion(t *testing.T) {
	s := newSite(t)
	object := sitetest.Image{UID: "1.1", Anatomy: hand}.Radiograph()
	image := s.Add(object)
	q := s.pick(image)
	s.answer(q, handCode)

	s.Remove("1.1")
	s.Add(object)
	if got := s.taught(image); got != handCode {
		t.Errorf("the image came back with %s", got)
	}
	s.Remove("1.1")
	s.undo(q)
	s.Add(object)
	if got := s.taught(image); !got.IsUnknown() {
		t.Errorf("the image came back with the undone answer %s", got)
	}
}

func TestHandsFiledAsChestsAreAGroupOfTheirOwnAndAreAskedFirst(t *testing.T) {
	s := newSite(t)
	header := phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"}
	s.add(14, chest, header)
	s.add(6, hand, header)

	labels, err := s.Labels(t.Context(), record.Filter{})
	s.Must(err)
	if len(labels) != 1 || labels[0].Code != chestCode {
		t.Fatalf("the labels are %+v", labels)
	}
	for _, group := range labels[0].Groups {
		for _, i := range group.Images {
			if isHand := s.kinds[i.SOPInstanceUID] == hand; isHand != group.Unlike {
				t.Errorf("%s: is a hand is %v, and its group's Unlike is %v", i.SOPInstanceUID, isHand, group.Unlike)
			}
		}
	}
	q := s.next("ann")
	if q.Reason != record.UnlikeLabel || s.kinds[q.Shown[0].SOPInstanceUID] != hand || !q.Suggestion.IsUnknown() {
		t.Errorf("the first question is %v, for the reason %s, and suggests %s", uidsOf(q.Shown), q.Reason, q.Suggestion)
	}
}

func TestAMissingViewIsAskedBeforeAWholeHeaderAndItsBodyPartIsSuggested(t *testing.T) {
	s := newSite(t)
	s.add(8, chest, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})
	s.add(4, knee, phantom.Options{BodyPart: "KNEE"})
	q := s.next("ann")
	if q.Reason != record.NoView || !q.Suggestion.Matches(kneeCode) {
		t.Errorf("the first question has the reason %s, and suggests %s", q.Reason, q.Suggestion)
	}
}

func TestAnAnswerSettlesAReviewQueueAndSupersedesAReportThatItContradicts(t *testing.T) {
	s := newSite(t)
	s.add(12, chest, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})
	s.add(12, knee, phantom.Options{BodyPart: "KNEE", ViewPosition: "AP"})
	model, err := s.Learner.Train(t.Context())
	s.Must(err)
	_, err = s.Learner.Approve(t.Context(), model.Version)
	s.Must(err)

	misfiled := s.add(2, knee, phantom.Options{BodyPart: "CHEST"})
	queue := teaching.Request{Person: "ann", Queue: outbox.HeaderDisagrees}
	q, err := s.Next(t.Context(), queue)
	s.Must(err)
	if q == nil || !slices.Equal(uidsOf(q.Shown), uidsOf(misfiled)) || !q.Suggestion.Matches(kneeCode) {
		t.Fatalf("the queue's question is %+v", q)
	}
	s.answer(q, q.Suggestion)
	q, err = s.Next(t.Context(), queue)
	if q != nil || err != nil {
		t.Errorf("the queue still has %+v, or fails with %v", q, err)
	}

	reported := s.add(1, chest, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})[0]
	expectReport := func(when string, want irma.Code) {
		s.SendReports()
		report, err := s.Outbox.LatestReport(t.Context(), reported, record.TagTopic)
		s.Must(err)
		if report == nil || report.ByPerson() || !irma.MustParseCode(report.Statement.Code()).Matches(want) {
			t.Fatalf("%s, the report is %+v", when, report)
		}
	}
	expectReport("at first", chestCode)
	q = s.pick(reported)
	s.answer(q, handCode)
	expectReport("after the answer", handCode)
	s.undo(q)
	expectReport("after the undo", chestCode)
}
