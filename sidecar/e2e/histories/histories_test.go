package histories

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"example.com/akin/internal/testrig/akintest"
)

var (
	historyCount = flag.Int("histories", 6, "how many histories to play")
	firstSeed    = flag.Uint64("seed", 1, "the seed of the first history; the others count up from it")
	// A history spends most of its time waiting for Akin's polls and retries, so many can share a core.
	workerCount = flag.Int("workers", 24, "how many histories to play at once")
)

func TestMain(m *testing.M) {
	// Akin and Orthanc sync every write, which costs nothing in a file system in memory.
	const inMemory = "/dev/shm"
	if _, err := os.Stat(inMemory); err == nil {
		_ = os.Setenv("TMPDIR", inMemory)
	}
	akintest.Main(m)
}

func TestRandomHistoriesLoseNoWorkAndLeaveNoFalseReport(t *testing.T) {
	var archives []*archive
	for range min(*workerCount, *historyCount) {
		archives = append(archives, startArchive(t))
	}
	pictures := drawGallery(t)

	seeds := make(chan uint64, *historyCount)
	for n := range *historyCount {
		seeds <- *firstSeed + uint64(n)
	}
	close(seeds)

	var workers sync.WaitGroup
	for _, pacs := range archives {
		workers.Go(func() {
			for seed := range seeds {
				t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { play(t, seed, pacs, pictures) })
			}
		})
	}
	workers.Wait()
}

// history is one run: an Akin, its archive, and the model of what they should hold.
type history struct {
	model
	t       *testing.T
	random  *rand.Rand
	pacs    *archive
	akin    *installation
	gallery *gallery
	// lines tells what has been done, for the message of a failure.
	lines []string
}

// These bound the number of random steps in a history.
const (
	fewestSteps = 10
	mostSteps   = 20
)

// play plays the history of one seed.
func play(t *testing.T, seed uint64, pacs *archive, pictures *gallery) {
	pacs.reset(t)
	h := &history{t: t, random: rand.New(rand.NewPCG(seed, 0)), pacs: pacs, gallery: pictures}
	defer func() {
		if t.Failed() || testing.Verbose() {
			t.Logf("the steps of -histories 1 -seed %d:\n%s", seed, strings.Join(h.lines, "\n"))
		}
	}()
	h.akin = install(t, pictures.modelPath, pacs.proxy.url)
	h.akin.start()

	h.store()
	h.store()
	h.catchUp()
	for range fewestSteps + h.random.IntN(mostSteps-fewestSteps+1) {
		h.takeStep()
		h.maybeWait()
	}
	h.settleAndCheck()
	if h.bringBackAbsentWork() {
		h.settleAndCheck()
	}
}

// takeStep takes one random step among those that are possible.
func (h *history) takeStep() {
	// A step returns false, and does nothing, if there is nothing that it could be done to.
	steps := []struct {
		weight int
		take   func() bool
	}{
		{3, h.store},
		{4, h.replace},
		{2, h.clash},
		{3, h.deleteImage},
		{2, h.deletePatient},
		{4, h.returnImage},
		{2, h.mergeWithNewUIDs},
		{2, h.mergeWithSameUIDs},
		{2, h.moveOneImage},
		{7, h.correct},
		{3, h.withdrawCorrection},
		{7, h.mark},
		{3, h.deleteMarking},
		{5, h.setFindings},
		{1, h.forget},
		{3, h.backUp},
		{4, h.restore},
		{2, h.kill},
		{2, h.beginOutage},
		{12, h.endOutage},
	}
	var lots []func() bool
	for _, step := range steps {
		for range step.weight {
			lots = append(lots, step.take)
		}
	}
	for taken := false; !taken; {
		take, _ := pick(h.random, lots)
		taken = take()
	}
}

// maybeWait decides how far Akin gets before the next step. Half of the steps follow at once.
func (h *history) maybeWait() {
	if h.pacs.proxy.isDown() || h.oneIn(2) {
		return
	}
	if h.oneIn(3) {
		h.settleAndCheck()
		return
	}
	h.catchUp()
}

func (h *history) oneIn(n int) bool { return h.random.IntN(n) == 0 }

// note adds a line to the account of the history.
func (h *history) note(format string, args ...any) {
	h.lines = append(h.lines, fmt.Sprintf("%3d. %s", len(h.lines)+1, fmt.Sprintf(format, args...)))
}

// pick returns a random element, or false if there is none.
func pick[T any](random *rand.Rand, among []T) (chosen T, ok bool) {
	if len(among) == 0 {
		return chosen, false
	}
	return among[random.IntN(len(among))], true
}

// where returns the elements that meet a condition.
func where[T any](all []T, wanted func(T) bool) (found []T) {
	for _, element := range all {
		if wanted(element) {
			found = append(found, element)
		}
	}
	return found
}
