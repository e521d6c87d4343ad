package archive_test

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/sidecar/archive"
)

// modelArchive answers so many requests at full speed, and shares itself out among more. It runs on a test's fake clock.
type modelArchive struct {
	capacity int
	// noise is the standard deviation of the logarithm of a response time.
	noise float64

	mu     sync.Mutex
	random *rand.Rand
	// open counts Akin's requests, and others those of the archive's other users.
	open, others int
	// busy is the sum of the times of Akin's requests.
	busy time.Duration
}

func (a *modelArchive) answer() (size int, err error) {
	a.mu.Lock()
	a.open++
	megabytes := []int{1, 1, 1, 3, 15}[a.random.IntN(5)]
	alone := time.Duration(80+20*megabytes) * time.Millisecond
	crowding := max(1, float64(a.open+a.others)/float64(a.capacity))
	took := time.Duration(float64(alone) * crowding * math.Exp(a.noise*a.random.NormFloat64()))
	a.busy += took
	a.mu.Unlock()

	time.Sleep(took)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open--
	return megabytes << 20, nil
}

// loadOver has 16 workers fetch for some time, and returns how many of their requests were open on average.
func (a *modelArchive) loadOver(pace *archive.Pace, span time.Duration) float64 {
	a.busy = 0
	ctx, cancel := context.WithTimeout(context.Background(), span)
	defer cancel()
	var workers sync.WaitGroup
	for range 16 {
		workers.Go(func() {
			for ctx.Err() == nil {
				_ = pace.Do(ctx, a.answer)
			}
		})
	}
	workers.Wait()
	return float64(a.busy) / float64(span)
}

func TestPaceUsesALargeArchiveWhateverTheSizesAndTheJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacs := &modelArchive{capacity: 50, noise: 0.3, random: rand.New(rand.NewPCG(1, 1))}
		if load := pacs.loadOver(new(archive.Pace), 5*time.Minute); load < 6 || load > 8 {
			t.Errorf("the load is %.1f", load)
		}
	})
}

func TestPaceDoesNotOverloadASmallArchive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacs := &modelArchive{capacity: 1, noise: 0.1, random: rand.New(rand.NewPCG(2, 2))}
		if load := pacs.loadOver(new(archive.Pace), 5*time.Minute); load < 0.8 || load > 2 {
			t.Errorf("the load is %.1f", load)
		}
	})
}

func TestPaceGivesWayToOtherUsersAndReturnsWhenTheyLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacs := &modelArchive{capacity: 8, noise: 0.1, random: rand.New(rand.NewPCG(3, 3))}
		pace := new(archive.Pace)
		before := pacs.loadOver(pace, 2*time.Minute)
		pacs.others = 24
		meanwhile := pacs.loadOver(pace, 5*time.Minute)
		pacs.others = 0
		after := pacs.loadOver(pace, 5*time.Minute)
		if before < 5 || meanwhile > 0.3 || after < 5 {
			t.Errorf("the load is %.1f, then %.2f, then %.1f", before, meanwhile, after)
		}
	})
}
