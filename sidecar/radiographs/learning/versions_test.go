package learning_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
)

// addRadiographs adds chests and hands, each of its own patient.
func addRadiographs(s *sitetest.Site, from, to int) {
	for n := from; n < to; n++ {
		img := sitetest.Image{UID: fmt.Sprint("2.", n+1), Patient: fmt.Sprint(n), Seed: uint64(n), Anatomy: 2 * (n % 2)}
		s.Add(img.Radiograph())
	}
}

func expectConflict(t *testing.T, what string, err error) {
	t.Helper()
	if _, ok := errors.AsType[record.Conflict](err); !ok {
		t.Errorf("%s: got %v, want a conflict", what, err)
	}
}

func TestTheLifeOfAModel(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	expectExplanation := func(want string) {
		t.Helper()
		if got, err := s.Learner.Explain(ctx); err != nil || !strings.Contains(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}

	addRadiographs(s, 0, 10)
	_, err := s.Learner.Train(ctx)
	expectConflict(t, "training on too few", err)
	expectExplanation("10 of 10 stored radiographs have a label")

	addRadiographs(s, 10, 60)
	first, err := s.Learner.Train(ctx)
	if err != nil || !first.Active || first.Approved {
		t.Fatalf("the first model is %+v, %v", first, err)
	}
	expectExplanation("inside Akin only")
	addRadiographs(s, 60, 61)
	_, err = s.Learner.Approve(ctx, first.Version)
	s.Must(err)
	_, err = s.Catalogue.RefreshOutdated(ctx)
	s.Must(err)
	if due := s.DueReports(); len(due) != 0 {
		t.Errorf("%d images from before the approval are reported unasked", len(due))
	}
	addRadiographs(s, 61, 62)
	if due := s.DueReports(); len(due) != 1 {
		t.Errorf("a new image has %d reports", len(due))
	}

	_, err = s.Learner.Remove(ctx, first.Version)
	expectConflict(t, "removing the active model", err)
	s.Must(s.Learner.Taint(ctx, []string{first.Name()}))
	second, err := s.Learner.Train(ctx)
	if err != nil || !second.Active || !second.Approved {
		t.Fatalf("the successor of a tainted model is %+v, %v", second, err)
	}
	_, err = s.Learner.Use(ctx, first.Version)
	expectConflict(t, "using a tainted model", err)
	_, err = s.Learner.Remove(ctx, first.Version)
	s.Must(err)
	expectExplanation("site-2 tags new images")
}

func TestTheTagOfAModelThatWasRolledBackIsNotReported(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	qa := record.Editor{Name: "QA"}
	addRadiographs(s, 0, 40)
	approved, err := s.Learner.Train(ctx)
	s.Must(err)
	_, err = s.Learner.Approve(ctx, approved.Version)
	s.Must(err)
	s.Radiographs.SetModel(&radiographs.Model{Model: s.Radiographs.Model().Model, Name: "unapproved"})
	i := addUnder(s, 100, aHand, "HAND", "Hand PA")
	i = s.Changed(s.Radiographs.Correct(ctx, i, irma.MustParseCode("****-***-42*-***"), qa))
	s.SendReports()

	// The correction is taken back before the stored images have been tagged again.
	_, err = s.Learner.Use(ctx, approved.Version)
	s.Must(err)
	s.Changed(s.Radiographs.WithdrawCorrection(ctx, i, qa))

	due := s.DueReports()
	if len(due) != 1 {
		t.Fatalf("%d reports are due", len(due))
	}
	object, err := s.Store.ReportObject(ctx, due[0].ID)
	s.Must(err)
	if !bytes.Contains(object, []byte("model "+approved.Name())) {
		t.Errorf("the report is not by the approved model %s", approved.Name())
	}
}
