package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/mention"
	"example.com/akin/sidecar/store"
)

const (
	// The free part of a report has wordsPerReport words of a vocabulary, whose frequencies follow Zipf's law.
	vocabularySize = 50_000
	wordsPerReport = 40
)

// stockSentences are each in a share of the reports.
var stockSentences = []struct {
	text  string
	share float64
}{
	{text: "The heart and the mediastinum are within normal limits.", share: 1},
	{text: "There is no pneumothorax, consolidation or effusion.", share: 0.6},
	{text: "There is a small pleural effusion on the left.", share: 0.15},
	{text: "Healed fracture of a rib.", share: 0.03},
}

// wordOf returns the word that has a rank in the vocabulary.
func wordOf(rank int) string { return fmt.Sprint("term", rank) }

func writeReport(random *rand.Rand, ranks *rand.Zipf) string {
	const wordsPerSentence = 8
	var text strings.Builder
	for _, sentence := range stockSentences {
		if random.Float64() < sentence.share {
			text.WriteString(sentence.text + " ")
		}
	}
	for n := 1; n <= wordsPerReport; n++ {
		text.WriteString(wordOf(int(ranks.Uint64())))
		if n%wordsPerSentence == 0 {
			text.WriteString(".")
		}
		text.WriteString(" ")
	}
	return text.String()
}

// fillReports gives every image a report of its own, and prints how much that adds to the database for each.
// No server may be running.
func fillReports(t testing.TB, data string) {
	ctx := t.Context()
	path := filepath.Join(data, store.FileName)
	before := served.DiskUse(path)
	db, err := store.Open(ctx, path)
	rig.Check(t, err)

	random := rand.New(rand.NewPCG(3, 4))
	ranks := rand.NewZipf(random, 1.05, 2, vocabularySize-1)
	for first := 2; first <= *size; first += rowsPerTransaction {
		rig.Check(t, db.Update(ctx, func(tx *store.Tx) error {
			for row := first; row < first+rowsPerTransaction && row <= *size; row++ {
				i, err := tx.InstanceByID(ctx, int64(row))
				rig.Check(t, err)
				text := &record.ReportText{
					Patient:      i.PatientKey(),
					PatientAlias: i.PatientKey(),
					Accession:    i.Attribute(record.AccessionAttribute),
					Status:       record.FinalText,
					Text:         writeReport(random, ranks),
				}
				text.Words = mention.Words(text.Text)
				_, err = tx.SaveReportText(ctx, text, nil)
				rig.Check(t, err)
			}
			return nil
		}))
	}
	rig.Check(t, db.Close())
	fmt.Printf("\nA report adds %d bytes to the database.\n", (served.DiskUse(path)-before)/int64(*size))
}

// timeWords prints the time of searches and lists by the words of reports.
func timeWords(t testing.TB, akin *served.Akin) {
	pid := akin.Process.PID()
	awaitIdle(t, pid)

	random := rand.New(rand.NewPCG(5, 6))
	ranked := func(least, greatest int) func() string {
		return func() string { return wordOf(least + random.IntN(greatest-least)) }
	}
	always := func(words string) func() string { return func() string { return words } }
	rig.Table(fmt.Sprintf("says, among %d reports", *size), "median, ms", "p99, ms", "server's CPU, ms", "target")
	for _, c := range []struct {
		name  string
		words func() string
	}{
		{name: "a word of every report", words: always("heart")},
		{name: "a word that 15% mention and 60% negate", words: always("effusion")},
		{name: "three common words", words: always("left+pleural+effusion")},
		{name: "any of the 100 commonest words", words: ranked(0, 100)},
		{name: "any of the next 900", words: ranked(100, 1000)},
		{name: "any rarer word", words: ranked(1000, vocabularySize)},
		{name: "a word of no report", words: always("xylophone")},
	} {
		timeSays(t, akin, "search, "+c.name, func() string {
			return fmt.Sprintf("GET /instances/%s/similar?says=%s", uidOf(2+random.IntN(*size-1)), c.words())
		})
		timeSays(t, akin, "list, "+c.name, func() string { return "GET /instances?says=" + c.words() })
	}
	_, peak := rig.Memory(t, pid)
	fmt.Printf("\nThe peak resident memory is then %d MB.\n", peak)
}

// awaitIdle waits until a process has ended the work of its start.
func awaitIdle(t testing.TB, pid int) {
	const idleCPU = 20 * time.Millisecond
	start := time.Now()
	for {
		waited := time.Since(start)
		before := rig.ProcessTime(t, pid)
		time.Sleep(time.Second)
		if rig.ProcessTime(t, pid)-before <= idleCPU || waited > 2*time.Minute {
			return
		}
	}
}

func timeSays(t testing.TB, akin *served.Akin, name string, nextRoute func() string) {
	pid := akin.Process.PID()
	var times rig.Times
	cpuBefore := rig.ProcessTime(t, pid)
	for range *lookups {
		route := nextRoute()
		var answer akintest.Answer
		times.Add(func() { answer = akin.Try(route, nil) })
		if answer.Status != http.StatusOK {
			t.Fatalf("%s: %d %.200s", route, answer.Status, answer.Body)
		}
	}
	cpu := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(*lookups)
	p99 := rig.Percentile(times.Wall, 99)
	rig.Row(name, rig.Median(times.Wall), p99, cpu, rig.Target("p99 at most 50", p99 <= 50*time.Millisecond))
}
