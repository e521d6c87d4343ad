package cervigrams_test

import (
	"testing"

	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestASuggestedStageIsNotTheStageAndYieldsToAPerson(t *testing.T) {
	s := sitetest.New(t)
	pink, _ := cervix.New(1)
	i := s.Add(phantom.WrapPhotograph(camera.Iodine(pink), phantom.Options{StudyDescription: "Colposcopy"}))
	known, err := s.Cervigrams.Case(t.Context(), i)
	s.Must(err)
	if known.SuggestedStage() != cervigram.Iodine || known.Stage != cervigram.UnknownStage {
		t.Errorf("%v is suggested, and the stage is %v", known.SuggestedStage(), known.Stage)
	}

	i = s.Changed(s.Cervigrams.SetStage(t.Context(), i, cervigram.UnknownStage, record.Editor{Name: "ann"}))
	known, err = s.Cervigrams.Case(t.Context(), i)
	s.Must(err)
	if known.SuggestedStage() != cervigram.UnknownStage {
		t.Errorf("%v is suggested against a person's word", known.SuggestedStage())
	}
}
