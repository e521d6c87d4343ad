package learning_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/akin/sidecar/internal/sitetest"
)

func TestTrainingAndTaggingGoOnWithoutDamagedImages(t *testing.T) {
	s := sitetest.New(t)
	addRadiographs(s, 0, 60)
	s.Must(os.Remove(filepath.Join(s.Config.Data, s.Find("2.7").WorkingCopyName())))
	s.Must(os.Truncate(filepath.Join(s.Config.Data, s.Find("2.8").WorkingCopyName()), 500))

	model, err := s.Learner.Train(t.Context())
	if err != nil || model.Images != 58 || !model.Active {
		t.Fatalf("got %+v, %v", model, err)
	}
	expectRefreshed := func(want int) {
		t.Helper()
		if got, err := s.Catalogue.RefreshOutdated(t.Context()); got != want || err != nil {
			t.Errorf("refreshed %d, %v; want %d", got, err, want)
		}
	}
	expectRefreshed(58)
	s.Must(s.Lane.Repair(t.Context()))
	expectRefreshed(2)
}
