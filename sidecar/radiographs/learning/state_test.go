package learning_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/record"
)

func expectStates(s *sitetest.Site, want ...learning.State) {
	s.Helper()
	models, err := s.Learner.Models(s.Context())
	s.Must(err)
	var got []learning.State
	for _, m := range models {
		condition, err := s.Learner.Condition(s.Context(), m)
		s.Must(err)
		got = append(got, condition.State)
	}
	if !slices.Equal(got, want) {
		s.Errorf("the states are %v, want %v", got, want)
	}
}

func explanation(s *sitetest.Site) string {
	s.Helper()
	text, err := s.Learner.Explain(s.Context())
	s.Must(err)
	return text
}

func TestEachModelShowsAsWhatItIs(t *testing.T) {
	s := siteWithTwoModels(t)
	fileOf := func(name string) string { return filepath.Join(s.Config.Data, record.ModelFolder, name+".akin") }
	_, err := s.Learner.Use(t.Context(), 2)
	s.Must(err)
	expectStates(s, learning.Available, learning.Active)

	s.Config.Model = "pinned.akin"
	expectStates(s, learning.Available, learning.Overridden)
	s.Config.Model = ""

	s.Must(os.Remove(fileOf("site-1")))
	expectStates(s, learning.Missing, learning.Active)
	_, err = s.Learner.Use(t.Context(), 1)
	expectConflict(t, "using a model without a file", err)
	_, err = s.Learner.Remove(t.Context(), 1)
	s.Must(err)

	s.Must(s.Learner.Taint(t.Context(), []string{"site-2"}))
	if text := explanation(s); !strings.Contains(text, "has been forgotten") {
		t.Errorf("of a tainted model the status says %q", text)
	}

	// A start leaves the site without a model if the file cannot be read.
	s.Must(os.WriteFile(fileOf("site-2"), []byte("damaged"), 0o600))
	s.Radiographs.SetModel(nil)
	expectStates(s, learning.Removed, learning.Unusable)
}

func TestTheCountOfLabelsIsNotGivenAsPresentOnceImagesHaveCome(t *testing.T) {
	s := sitetest.New(t)
	_, err := s.Learner.Train(t.Context())
	expectConflict(t, "training on nothing", err)
	addRadiographs(s, 0, 2)
	if text := explanation(s); strings.Contains(text, "0 of") {
		t.Errorf("beside two images the status says %q", text)
	}

	_, err = s.Learner.Train(t.Context())
	expectConflict(t, "training on too few", err)
	addRadiographs(s, 2, 3)
	if text := explanation(s); !strings.Contains(text, "2 of the 2 radiographs that were stored then") {
		t.Errorf("beside three images the status says %q", text)
	}
}

func TestATrainingShowsAndOutlivesItsCaller(t *testing.T) {
	s := sitetest.New(t)
	t.Cleanup(s.Learner.Close)
	addRadiographs(s, 0, 30)
	latest := func() learning.Training {
		training, err := s.Learner.LatestTraining(t.Context())
		s.Must(err)
		if training == nil {
			return learning.Training{}
		}
		return *training
	}
	// The training cannot promote its model, and so cannot end, while this lock is held.
	_, unlock, err := s.Store.Locks().Lock(t.Context(), "models")
	s.Must(err)
	defer unlock()

	gone, leave := context.WithCancel(t.Context())
	leave()
	_, _ = s.Learner.TrainDetached(gone)
	testrig.Eventually(t, "the training to show", func() bool { return latest().Running })
	if text := explanation(s); !strings.Contains(text, "being trained") {
		t.Errorf("the status says %q", text)
	}
	unlock()
	testrig.Eventually(t, "the training to end", func() bool { return !latest().Running })
	expectStates(s, learning.Active)

	// A process that is killed leaves its note behind.
	s.Must(s.Store.Notes("learning").Put(t.Context(), map[string]any{"training": learning.Training{Running: true}}))
	if training := latest(); training.Running || training.Failure == "" {
		t.Errorf("after a kill the training is %+v", training)
	}
}
