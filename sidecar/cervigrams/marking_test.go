package cervigrams_test

import (
	"errors"
	"slices"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

var photograph = sitetest.Image{UID: "1.2", Seed: 1}

func caseOf(s *sitetest.Site, i *record.Instance) *cervigrams.Case {
	s.Helper()
	known, err := s.Cervigrams.Case(s.Context(), i)
	s.Must(err)
	return known
}

func expectAuthors(s *sitetest.Site, i *record.Instance, want ...string) {
	s.Helper()
	var got []string
	for _, m := range caseOf(s, i).Markings {
		got = append(got, m.Author)
	}
	if !slices.Equal(got, want) {
		s.Errorf("the markings are by %q, want %q", got, want)
	}
}

// drawing returns what an object of the archive draws on the photograph. The object's UID is also its author.
func drawing(objectUID string, replaces ...string) *record.Drawing {
	d := &record.Drawing{
		ImageUID: photograph.UID, PatientID: "P", Author: objectUID, Replaces: replaces, Marking: new(photograph.Marking()),
	}
	d.Object.SOPInstanceUID = objectUID
	return d
}

func setDrawings(s *sitetest.Site, objectUID string, drawings ...*record.Drawing) {
	s.Helper()
	s.Must(s.Cervigrams.SetDrawings(s.Context(), catalogue.Origin{Archive: sitetest.ArchiveName}, objectUID, drawings))
}

func TestOnlyItsAuthorDeletesAMarkingAndAReportWithdrawsIt(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(photograph.Cervigram())
	s.Changed(s.Cervigrams.Mark(t.Context(), i, photograph.Marking(), record.Editor{Name: "ann"}))
	marked := s.DueReports()
	s.SendReports()
	id := caseOf(s, i).Markings[0].ID

	_, err := s.Cervigrams.DeleteMarking(t.Context(), i, id, record.Editor{Name: "beth"})
	if !errors.Is(err, cervigrams.ErrNotAuthor) {
		t.Errorf("another person got %v", err)
	}
	s.Changed(s.Cervigrams.DeleteMarking(t.Context(), i, id, record.Editor{Name: "ann"}))
	expectAuthors(s, i)
	due := s.DueReports()
	if len(marked) != 1 || len(due) != 1 || due[0].Predecessors[0] != marked[0].SOPInstanceUID {
		t.Errorf("the marking had %d reports, and its deletion %d", len(marked), len(due))
	}
}

func TestDrawingsGiveTheSameMarkingsInAnyOrder(t *testing.T) {
	for _, order := range []string{"iab", "iba", "abi", "bai", "bia"} {
		s := sitetest.New(t)
		for _, step := range order {
			switch step {
			case 'i':
				s.Add(photograph.Cervigram())
			case 'a':
				setDrawings(s, "2.1", drawing("2.1"))
			case 'b':
				setDrawings(s, "2.2", drawing("2.2", "2.1"))
			}
		}
		i := s.Find(photograph.UID)
		expectAuthors(s, i, "2.2")

		// The object that was replaced counts again once its successor is gone.
		setDrawings(s, "2.2")
		expectAuthors(s, i, "2.1")
	}
}

func TestAFaultySuccessorLeavesItsPredecessorAndIsListed(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(photograph.Cervigram())
	setDrawings(s, "2.1", drawing("2.1"))
	faulty := drawing("2.2", "2.1")
	faulty.PatientID = "someone else"
	setDrawings(s, "2.2", faulty)

	expectAuthors(s, i, "2.1")
	failures, err := s.Ingest.Refusals(t.Context(), record.RefusalSelection{}, 9)
	if err != nil || len(failures) != 1 || failures[0].Subject != "2.2" {
		t.Errorf("%d failures, %v", len(failures), err)
	}
}

func TestADismissedDrawingStaysAwayWhenItsObjectComesAgain(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(photograph.Cervigram())
	setDrawings(s, "2.1", drawing("2.1"))
	admin := record.Editor{Name: "ann", Admin: true}
	s.Changed(s.Cervigrams.EditMarking(t.Context(), i, caseOf(s, i).Markings[0].ID, photograph.Marking(), admin))
	setDrawings(s, "2.1", drawing("2.1"))
	expectAuthors(s, i, "ann")
}

func TestADrawingWithoutAnOSBorrowsAPersonsOnceThereIsOne(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(photograph.Cervigram())
	segmentation := drawing("2.1")
	segmentation.Marking = &cervigram.Marking{Regions: photograph.Marking().Regions}
	setDrawings(s, "2.1", segmentation)
	if got := caseOf(s, i).Markings[0].Landmark; got != record.ProposedLandmark {
		t.Errorf("alone, its os is %s", got)
	}
	s.Changed(s.Cervigrams.Mark(t.Context(), i, photograph.Marking(), record.Editor{Name: "ann"}))
	if got := caseOf(s, i).Markings[0].Landmark; got != record.BorrowedLandmark {
		t.Errorf("beside a person's marking, its os is %s", got)
	}
}

func TestSearchFollowsMarkings(t *testing.T) {
	s := sitetest.New(t)
	query := s.Add(photograph.Cervigram())
	s.Changed(s.Cervigrams.Mark(t.Context(), query, photograph.Marking(), record.Editor{Name: "ann"}))
	other := sitetest.Image{UID: "1.3", Patient: "Q", Seed: 2}
	expect := func(when string, want int) {
		t.Helper()
		example, err := s.Cervigrams.StoredExample(t.Context(), query, cervigrams.MarkingChoice{})
		s.Must(err)
		matches, _, err := s.Cervigrams.Search(t.Context(), example, cervigrams.Query{K: 5})
		if err != nil || len(matches) != want {
			t.Errorf("%s: %d matches, %v", when, len(matches), err)
		}
	}

	i := s.Add(other.Cervigram())
	expect("while the other case is unmarked", 0)
	s.Changed(s.Cervigrams.Mark(t.Context(), i, photograph.Marking(), record.Editor{Name: "ann"}))
	s.Changed(s.Cervigrams.Mark(t.Context(), i, photograph.Marking(), record.Editor{Name: "beth"}))
	expect("once two people have marked it", 1)
	s.Remove(other.UID)
	expect("after its deletion", 0)
}
