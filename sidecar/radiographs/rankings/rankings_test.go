package rankings_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs/rankings"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	hand  = 2
	knee  = 5
	knees = 70
	// otherArchive has a few of the knees.
	otherArchive = "imported"
)

// site has knees whose grade is their index modulo 5, each of another patient.
type site struct {
	*sitetest.Site
	knees []*record.Instance
}

func (s *site) add(anatomy, seed int, archive string) *record.Instance {
	kind := phantom.Kinds[anatomy]
	options := kind.Options()
	options.PatientID = fmt.Sprint(kind.Name, seed)
	object := phantom.Wrap(phantom.DrawGraded(kind, uint64(seed), seed%phantom.Grades), options)
	i, _ := s.AddFrom(object, catalogue.Origin{Archive: archive})
	return i
}

func (s *site) give(i *record.Instance, name string, value int) {
	s.Helper()
	change := record.FindingsChange{Image: record.NamedFindings{name: {Number: new(float64(value))}}}
	s.Changed(s.Catalogue.ChangeFindings(s.Context(), i, change, record.Editor{Name: "ann"}))
}

func (s *site) poll() {
	s.Helper()
	s.Must(s.Rankings.Poll(s.Context()))
}

// expect checks the error with which some archives' ranking by the grade is refused. It returns the status.
func (s *site) expect(when, refusal string, archives ...string) rankings.Status {
	s.Helper()
	_, status, err := s.Rankings.Get(s.Context(), "grade", archives)
	if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
		s.Fatalf("%s: got %v, want %q", when, err, refusal)
	}
	return status
}

const (
	offered  = ""
	learning = "being learnt"
)

func TestARankingThroughItsLife(t *testing.T) {
	s := &site{Site: sitetest.New(t)}
	for seed := range knees {
		archive := sitetest.ArchiveName
		if seed >= knees-5 {
			archive = otherArchive
		}
		s.knees = append(s.knees, s.add(knee, seed, archive))
	}
	s.expect("before any finding", "no radiograph has")
	for n, i := range s.knees {
		s.give(i, "grade", n%phantom.Grades)
		if n == 10 {
			s.expect("with a few findings", "fewer than 40 patients")
		}
	}
	s.expect("before it is learnt", learning)
	s.poll()
	s.expect("once it is learnt", offered)

	for _, step := range []func(*site){servesUngradedCases, keepsToScopes, followsChanges, isDroppedByForgetting} {
		step(s)
	}
}

func servesUngradedCases(s *site) {
	const firstUngraded = 100
	gradeOf := map[int64]int{}
	for n, i := range s.knees {
		gradeOf[i.ID] = n % phantom.Grades
	}
	for seed := range 10 {
		s.add(hand, seed, sitetest.ArchiveName)
	}
	ranking, _, err := s.Rankings.Get(s.Context(), "grade", nil)
	s.Must(err)

	for _, grade := range []int{0, 4} {
		query := s.add(knee, firstUngraded+grade, sitetest.ArchiveName)
		matches, err := s.Radiographs.Similar(s.Context(), query, record.Query{K: 10, Like: ranking})
		s.Must(err)
		var difference int
		for _, match := range matches {
			found, isKnee := gradeOf[match.Image.ID]
			if !isKnee {
				s.Errorf("a knee of grade %d finds %s", grade, match.Image.Patient.ID)
			}
			difference += max(found-grade, grade-found)
		}
		if difference > len(matches) {
			s.Errorf("the grades of the results for grade %d differ by %d in all", grade, difference)
		}
		gradeOf[query.ID] = grade
	}

	// Marking only knees as unwanted must not bring other body parts to the front either.
	matches, err := s.Radiographs.Similar(s.Context(), s.knees[0], record.Query{K: 10, Less: s.knees[1:20]})
	s.Must(err)
	for _, match := range matches {
		_, isKnee := gradeOf[match.Image.ID]
		isMarked := slices.ContainsFunc(s.knees[:20], func(i *record.Instance) bool { return i.ID == match.Image.ID })
		if !isKnee || isMarked {
			s.Errorf("with marks, a knee finds %s", match.Image.Patient.ID)
		}
	}
}

func keepsToScopes(s *site) {
	s.expect("in an archive without the finding", "no radiograph has", "elsewhere")
	s.expect("in the archive with few knees", "fewer than 40 patients", otherArchive)
	s.expect("in the main archive, at first", learning, sitetest.ArchiveName)
	s.poll()
	if cases := s.expect("in the main archive", offered, sitetest.ArchiveName).Outcome.Cases; cases != knees-5 {
		s.Errorf("the main archive's ranking has learnt from %d cases", cases)
	}
}

func followsChanges(s *site) {
	before := s.expect("before any change", offered).Outcome
	s.poll()
	if after := s.expect("without a change", offered).Outcome; !after.LearntAt.Equal(before.LearntAt) {
		s.Error("it was learnt again from the same examples")
	}

	s.Remove(s.knees[0].SOPInstanceUID)
	s.expect("after a small change", offered)
	s.poll()
	before = s.expect("once that is followed", offered).Outcome
	if before.Cases != knees-1 {
		s.Errorf("after a deletion it has learnt from %d cases", before.Cases)
	}

	// Another encoder describes an image, and no finding changes.
	s.Must(s.Store.Update(s.Context(), func(tx *store.Tx) error {
		i, err := tx.InstanceByID(s.Context(), s.knees[1].ID)
		s.Must(err)
		i.Encoder = "another"
		return tx.SaveInstance(s.Context(), i, nil)
	}))
	s.poll()
	if after := s.expect("after a signature changed", offered).Outcome; after.Examples == before.Examples {
		s.Error("it was not learnt again from the new signature")
	}

	for n, i := range s.knees[1:] {
		s.give(i, "grade", n*n/7%2)
	}
	s.expect("after most values changed", learning)
	s.poll()
	s.expect("from meaningless values", "does not clearly beat")
}

func isDroppedByForgetting(s *site) {
	for n, i := range s.knees[1:] {
		s.give(i, "grade", (n+1)%phantom.Grades)
	}
	finish, err := s.Rankings.BeginLearning(s.Context(), "grade")
	s.Must(err)
	s.Must(s.Store.Update(s.Context(), func(tx *store.Tx) error {
		return tx.EraseTraces(s.Context(), s.knees[0].Patient, s.knees[0].PatientKey(), nil, "pseudonym")
	}))
	s.Must(finish())
	_, err = s.Store.Ranking(s.Context(), "grade", []string{sitetest.ArchiveName})
	if !errors.Is(err, record.ErrNotFound) {
		s.Errorf("the main archive's ranking is still there: %v", err)
	}
	s.expect("when learning began before the patient was forgotten", learning)
	s.poll()
	s.expect("when it began after", offered)
}

func TestTheSampleKeepsEveryCaseOfARareValue(t *testing.T) {
	var pool []*record.FindingCase
	for n := range 1000 {
		c := &record.FindingCase{Instance: int64(n), Value: record.FindingValue{Category: "normal"}}
		if n%50 == 0 {
			c.Value.Category = "fracture"
		}
		pool = append(pool, c)
	}
	sample := rankings.WithRareValues(pool, 100)
	isNormal := func(c *record.FindingCase) bool { return c.Value.Category == "normal" }
	rare := slices.DeleteFunc(slices.Clone(sample), isNormal)
	if len(sample) != 100 || len(rare) != 20 {
		t.Errorf("%d of %d are rare", len(rare), len(sample))
	}
}
