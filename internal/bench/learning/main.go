// Command learning lets a server train by itself on a large archive while one client searches.
// It prints the server's peak resident memory, and the time that the searches took.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
)

var (
	size       = flag.Int("size", 120_000, "how many labelled images; each takes about 100 kB of disk")
	unlabelled = flag.Int("unlabelled", 0, "how many older images without a label; each takes about 10 kB of disk")
	side       = flag.Int("side", 192, "the longest side of the working copies; a real one has 512")
	encoder    = flag.String("encoder", config.NoEncoder, "the encoder's `folder`")
	pause      = flag.Duration("pause", 100*time.Millisecond, "the client's pause before each search")
	rowEvery   = flag.Duration("every", time.Hour, "how long one row of the table lasts at most")
	patience   = flag.Duration("patience", time.Hour, "how long to wait for the model")
)

const (
	targetMB  = 2000
	targetP99 = 25 * time.Millisecond
	// afterTraining is long enough for the server to load its new model, and to start tagging the stored images.
	afterTraining = 10 * time.Second
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin := served.Install(t, "")
	sources := corpus.IRMA(t, max(*size/10, 1))
	listen := strings.TrimPrefix(akin.URL, "http://")
	akin.Configure(fmt.Sprintf("encoder = %q\n[http]\nlisten = %q\n%s", *encoder, listen, labelRules(sources)))
	first, _ := served.Radiograph(t, sources[0].Image, 0)
	firstPath := testrig.WriteFile(t, akin.Dir, "first.dcm", first)
	testrig.Run(t, akin.Program, "import", firstPath, "--config", akin.Config)
	fill(t, akin.Data(), sources)

	akin.Serve()
	pid := akin.Process.PID()
	memoryAtStart, _ := rig.Memory(t, pid)
	start := time.Now()
	title := fmt.Sprintf("top 10 of %d", *size+*unlabelled)
	rig.Table(title, "seconds", "searches", "median, ms", "p99, ms", "target", "peak resident, MB", "target")
	hasModel := func() bool {
		models := akin.As(akin.Token, "GET /api/v1/models", nil)
		return strings.Contains(string(models.Body), `"version"`)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for !hasModel() {
		if time.Since(start) > *patience {
			t.Fatal("gave up waiting for the model")
		}
		rowEnd := time.Now().Add(*rowEvery)
		state := fmt.Sprintf("training on %d", *size)
		searchUntil(t, akin, random, state, func() bool { return hasModel() || time.Now().After(rowEnd) })
	}
	trained := time.Now()
	searchUntil(t, akin, random, "tagging again", func() bool { return time.Since(trained) > afterTraining })
	cpu := rig.ProcessTime(t, pid)
	fmt.Printf("\nThe server started with %d MB, and used %.0f s of CPU.\n", memoryAtStart, cpu.Seconds())
}

// searchUntil searches with random images, and prints a row named after the server's state.
func searchUntil(t testing.TB, akin *served.Akin, random *rand.Rand, state string, done func() bool) {
	const searchesPerCheck = 50
	start := time.Now()
	var times rig.Times
	for len(times.Wall) == 0 || !done() {
		for range searchesPerCheck {
			time.Sleep(*pause)
			request := fmt.Sprintf("GET /api/v1/instances/%s/similar", uidOf(*unlabelled+random.IntN(*size)))
			times.Add(func() { akin.Must(request, nil) })
		}
	}
	p99 := rig.Percentile(times.Wall, 99)
	_, peak := rig.Memory(t, akin.Process.PID())
	timeTarget := rig.Target(fmt.Sprint("at most ", targetP99.Milliseconds()), p99 <= targetP99)
	memoryTarget := rig.Target(fmt.Sprint("at most ", targetMB), peak <= targetMB)
	seconds := int(time.Since(start).Seconds())
	rig.Row(state, seconds, len(times.Wall), rig.Median(times.Wall), p99, timeTarget, peak, memoryTarget)
}
