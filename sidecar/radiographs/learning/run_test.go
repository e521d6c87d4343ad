package learning_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// runFor lets the learner work by itself for a while, and returns when its latest training started.
// The caller is within a bubble of synctest.
func runFor(s *sitetest.Site, duration time.Duration) time.Time {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), duration)
	defer cancel()
	s.Learner.Run(ctx)
	latest, err := s.Learner.LatestTraining(s.Context())
	s.Must(err)
	return latest.StartedAt
}

func TestATrainingThatCannotReadEnoughImagesIsNotRepeatedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sitetest.New(t)
		addRadiographs(s, 0, s.Config.Learning.MinImages)
		s.Must(os.Remove(filepath.Join(s.Config.Data, s.Find("2.7").WorkingCopyName())))

		start := time.Now()
		if after := runFor(s, 20*time.Second).Sub(start); after > 10*time.Second {
			t.Errorf("a training started again after %v", after)
		}
	})
}

func TestACorrectionThatIsChangedOrWithdrawnIsLearntAfterADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sitetest.New(t)
		qa := record.Editor{Name: "QA"}
		correct := func(code string) {
			s.Changed(s.Radiographs.Correct(t.Context(), s.Find("2.1"), irma.MustParseCode(code), qa))
		}
		expectTraining := func(after string) {
			time.Sleep(25 * time.Hour)
			start := time.Now()
			if runFor(s, 20*time.Second).Before(start) {
				t.Errorf("no training follows %s", after)
			}
		}
		addRadiographs(s, 0, 30)
		correct("****-***-94*-***")
		expectTraining("the first images")

		correct("****-***-41*-***")
		expectTraining("a change")
		s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), s.Find("2.1"), qa))
		expectTraining("a withdrawal")
	})
}
