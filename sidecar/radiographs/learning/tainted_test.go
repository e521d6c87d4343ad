package learning_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// siteWithTwoModels returns a site that has trained site-1 and site-2 on the same images.
func siteWithTwoModels(t *testing.T) *sitetest.Site {
	s := sitetest.New(t)
	addRadiographs(s, 0, 30)
	for range 2 {
		_, err := s.Learner.Train(t.Context())
		s.Must(err)
	}
	return s
}

func expectRemoved(s *sitetest.Site, names ...string) {
	s.Helper()
	for _, name := range names {
		_, fileErr := os.Stat(filepath.Join(s.Config.Data, record.ModelFolder, name+".akin"))
		heldOut, err := s.Store.Judgements(s.Context(), name)
		s.Must(err)
		if fileErr == nil || len(heldOut) > 0 {
			s.Errorf("%s has its file, or %d held-out answers", name, len(heldOut))
		}
	}
}

func TestEveryTaintedVersionGoesOnceTheActiveOneHasASuccessor(t *testing.T) {
	s := siteWithTwoModels(t)
	s.Must(s.Learner.Taint(t.Context(), []string{"site-1", "site-2"}))
	if s.Radiographs.Model() == nil {
		t.Error("tagging has stopped before the attempt at a successor")
	}
	successor, err := s.Learner.Train(t.Context())
	if err != nil || !successor.Active {
		t.Fatalf("the successor is %+v, %v", successor, err)
	}
	expectRemoved(s, "site-1", "site-2")
}

func TestWithoutAutomaticLearningTaintedModelsGoAtOnce(t *testing.T) {
	s := siteWithTwoModels(t)
	s.Config.Learning.Automatic = false
	s.Must(s.Learner.Taint(t.Context(), []string{"site-1", "site-2"}))
	expectRemoved(s, "site-1", "site-2")
	explanation, err := s.Learner.Explain(t.Context())
	s.Must(err)
	if !strings.Contains(explanation, "forgotten patient was removed, and automatic learning is off") {
		t.Errorf("the status says %q", explanation)
	}
}

func TestTheFileOfATrainingThatWasCutShortGoesWithAnyPatient(t *testing.T) {
	s := siteWithTwoModels(t)
	// The process ended after it had written the file of site-3, and before it had recorded whom that learnt from.
	folder := filepath.Join(s.Config.Data, record.ModelFolder)
	s.Must(os.Link(filepath.Join(folder, "site-2.akin"), filepath.Join(folder, "site-3.akin")))

	s.Must(s.Learner.Taint(t.Context(), nil))
	expectRemoved(s, "site-3")
	if files, err := os.ReadDir(folder); len(files) != 2 {
		t.Errorf("the files are %v, %v", files, err)
	}
}

func TestASuccessorDoesNotLearnFromAPatientWhoseErasureIsUnfinished(t *testing.T) {
	s := siteWithTwoModels(t)
	forgotten := record.ForgottenPatient(s.Find("2.1").PatientKey())
	s.Must(s.Store.BlockHashes(t.Context(), []string{s.Store.BlocklistHash(forgotten)}))
	s.Must(s.Learner.Taint(t.Context(), []string{"site-1", "site-2"}))

	successor, err := s.Learner.Train(t.Context())
	if err != nil || successor.Tainted || successor.Images != 29 {
		t.Errorf("the successor is %+v, %v", successor, err)
	}
}
