package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/sidecar/store"
)

const (
	// One row in gradedEvery has a grade, from 0 to grades−1.
	gradedEvery = 20
	grades      = 5
	// collectionSize is the number of images that are saved to a collection.
	collectionSize = 200
)

// gradedRows returns the grade of each row that has one. The generated rows are numbered from 2.
func gradedRows() map[int]int {
	rows := map[int]int{}
	for row := gradedEvery; row <= *size; row += gradedEvery {
		rows[row] = row / gradedEvery % grades
	}
	return rows
}

// showGrades gives each graded row a signature of its own, from which its grade can be learnt.
func showGrades(t testing.TB, data string) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(data, store.FileName))
	rig.Check(t, err)
	defer db.Close()
	signature, err := db.Signature(ctx, 1)
	rig.Check(t, err)
	rig.Check(t, db.Update(ctx, func(tx *store.Tx) error {
		for row, grade := range gradedRows() {
			signature.Signature.Detail = gradedDetail(row, grade)
			rig.Check(t, tx.SaveSignature(ctx, int64(row), signature))
		}
		return nil
	}))
}

// gradedDetail returns noise, of which a few values follow the grade. The others follow a pose, which hides the grade
// from the plain search.
func gradedDetail(row, grade int) []byte {
	const valuesOfGrade = 300
	random := rand.New(rand.NewPCG(4, uint64(row)))
	pose := random.NormFloat64()
	detail := make([]byte, radiograph.DetailLen/2)
	for i := range radiograph.DetailLen {
		level := 8 + 2*random.NormFloat64()
		if i < valuesOfGrade {
			level += float64(grade) / 3
		} else {
			level += pose
		}
		detail[i/2] |= byte(min(max(level, 0), 15)) << (i % 2 * 4)
	}
	return detail
}

// timeLike prints how long a ranking takes to learn, and the time of searches by it, with marks and in a collection.
func timeLike(t testing.TB, akin *served.Akin, random *rand.Rand) {
	var table strings.Builder
	table.WriteString("sop_instance_uid,severity\n")
	for row, grade := range gradedRows() {
		fmt.Fprintf(&table, "%s,%d\n", uidOf(row), grade)
	}
	akin.Must("POST /api/v1/findings", []byte(table.String()))
	start := time.Now()
	akin.OnceLearnt("GET /instances/" + uidOf(2) + "/similar?like=severity")
	learning := time.Since(start)

	randomUID := func() string { return uidOf(2 + random.IntN(*size-1)) }
	for range collectionSize {
		akin.Must("PUT /api/v1/instances/"+randomUID()+"/collections?collection=teaching", nil)
	}
	marks := func() string {
		var uids []string
		first := 2 + random.IntN(*size-10)
		for row := first; row < first+10; row++ {
			uids = append(uids, uidOf(row))
		}
		return "more=" + strings.Join(uids[:3], ",") + "&less=" + strings.Join(uids[3:], ",")
	}

	rig.Table(fmt.Sprintf("top 10 of %d, with filters", *size), "median, ms", "p99, ms", "server's CPU, ms", "target")
	for _, search := range []struct {
		title      string
		parameters func() string
	}{
		{title: "`like=severity`", parameters: func() string { return "like=severity" }},
		{title: "ten marks", parameters: marks},
		{title: "`like=severity` and ten marks", parameters: func() string { return "like=severity&" + marks() }},
		{title: "in a collection of 200", parameters: func() string { return "collection=teaching" }},
	} {
		var times rig.Times
		cpuBefore := rig.ProcessTime(t, akin.Process.PID())
		for n := range *searches {
			const format = "GET /api/v1/instances/%s/similar?%s&%s"
			request := fmt.Sprintf(format, randomUID(), search.parameters(), filters[n%len(filters)])
			times.Add(func() { akin.Must(request, nil) })
		}
		cpu := (rig.ProcessTime(t, akin.Process.PID()) - cpuBefore) / time.Duration(*searches)
		p99 := rig.Percentile(times.Wall, 99)
		rig.Row(search.title, rig.Median(times.Wall), p99, cpu, rig.Target("p99 at most 50", p99 <= 50*time.Millisecond))
	}
	// One that was learnt while the table was being read may serve at once. The first searches then meet its renewal.
	fmt.Printf("\nA ranking was ready %.0f s after the last of %d grades.\n", learning.Seconds(), len(gradedRows()))
}
