package catalogue_test

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func keepDraft(s *sitetest.Site, i *record.Instance, owner, id string, replaces ...string) {
	s.Helper()
	draft := &record.MarkingDraft{ID: id, Marking: marked.Marking()}
	s.Must(s.Catalogue.ChangeDrafts(s.Context(), i, record.DraftChange{Owner: owner, Replaces: replaces, Draft: draft}))
}

func expectDrafts(s *sitetest.Site, i *record.Instance, owner string, want ...string) {
	s.Helper()
	drafts, err := s.Catalogue.Drafts(s.Context(), i, owner)
	s.Must(err)
	var got []string
	for _, d := range drafts {
		got = append(got, d.ID)
	}
	if !slices.Equal(got, want) {
		s.Errorf("%s has the drafts %q, want %q", owner, got, want)
	}
}

func TestADraftIsItsOwnersAloneAndChangesNothingElse(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(marked.Cervigram())
	keepDraft(s, i, "ann", "first")
	keepDraft(s, i, "beth", "other", "first")
	expectDrafts(s, i, "ann", "first")
	expectDrafts(s, i, "beth", "other")

	expectWork(s, marked.UID, 0, "")
	history, err := s.Catalogue.History(t.Context(), i)
	s.Must(err)
	if len(history) > 0 || len(s.DueReports()) > 0 || s.Find(marked.UID).Version() != i.Version() {
		t.Errorf("drafts have made history %v, a report or a new version", history)
	}
}

func TestTwoWindowsThatGoOnFromOneDraftLeaveTwo(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(marked.Cervigram())
	keepDraft(s, i, "ann", "first")
	keepDraft(s, i, "ann", "left", "first")
	keepDraft(s, i, "ann", "right", "first")
	keepDraft(s, i, "ann", "right", "first")
	expectDrafts(s, i, "ann", "right", "left")
}

func TestADraftFollowsItsPicture(t *testing.T) {
	s := sitetest.New(t)
	first := s.Add(marked.Cervigram())
	keepDraft(s, first, "ann", "draft")

	replaced := s.Add(sitetest.Image{UID: marked.UID, Seed: 2}.Cervigram())
	expectDrafts(s, replaced, "ann")
	late := record.DraftChange{Owner: "ann", Seen: first.Version(), Draft: &record.MarkingDraft{ID: "late"}}
	err := s.Catalogue.ChangeDrafts(t.Context(), replaced, late)
	if _, refused := errors.AsType[record.Overtaken](err); !refused {
		t.Errorf("a draft of the earlier picture is taken with %v", err)
	}

	moved := sitetest.Image{UID: "1.7", Seed: marked.Seed, Patient: "Q", Study: "1.9"}
	expectDrafts(s, s.Add(moved.Cervigram()), "ann", "draft")
	expectDrafts(s, s.Add(recompressed(moved)), "ann", "draft")
}

func TestADraftWaitsForItsPictureAsLongAsOtherWork(t *testing.T) {
	for days, want := range map[int][]string{89: {"draft"}, 91: nil} {
		s := sitetest.New(t)
		keepDraft(s, s.Add(marked.Cervigram()), "ann", "draft")
		s.Must(s.Catalogue.DeleteAbsentWork(t.Context(), time.Now().AddDate(10, 0, 0)))
		s.Remove(marked.UID)
		s.Must(s.Catalogue.DeleteAbsentWork(t.Context(), time.Now().AddDate(0, 0, days)))
		expectDrafts(s, s.Add(marked.Cervigram()), "ann", want...)
	}
}

func TestOnePersonsDraftsOfAPictureAreBounded(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(marked.Cervigram())
	const limit = 20
	for n := range limit {
		keepDraft(s, i, "ann", strconv.Itoa(n))
	}

	oneMore := record.DraftChange{Owner: "ann", Draft: &record.MarkingDraft{ID: "one more"}}
	err := s.Catalogue.ChangeDrafts(t.Context(), i, oneMore)
	if _, refused := errors.AsType[record.Conflict](err); !refused {
		t.Errorf("a draft past the limit is taken with %v", err)
	}

	keepDraft(s, i, "ann", "0")
	keepDraft(s, i, "ann", "next step", "0")
	keepDraft(s, i, "beth", "her own")
	drafts, err := s.Catalogue.Drafts(t.Context(), i, "ann")
	s.Must(err)
	if len(drafts) != limit {
		t.Errorf("there are %d drafts, want %d", len(drafts), limit)
	}
}
