package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/phantom"
)

// BenchmarkLearningFromWrongHeaders measures, through the commands, what a site gets from nothing but
// BodyPartExamined when 15% of it is wrong. Each fold of UNIFESP's patients is held out in turn.
// It uses the encoder if one is installed.
func BenchmarkLearningFromWrongHeaders(b *testing.B) {
	list, err := os.ReadFile(testrig.Data(b, "unifesp", "labels.csv"))
	if err != nil {
		b.Fatal(err)
	}
	const file, part, patient, fold = 0, 1, 2, 3
	var rows [][]string
	var parts []string
	for _, row := range readCSV(b, string(list))[1:] {
		if row[part] = strings.ToUpper(row[part]); row[part] != "OTHERS" {
			rows, parts = append(rows, row), append(parts, row[part])
		}
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)

	r, dir := rand.New(rand.NewPCG(2027, 15)), b.TempDir()
	wrong, truth := map[string]bool{}, map[string]irma.Code{}
	for n, i := range r.Perm(len(rows)) {
		row := rows[i]
		img, err := intake.Load(testrig.Data(b, "unifesp", row[file]))
		if err != nil {
			b.Fatal(err)
		}
		written := row[part]
		for n < len(rows)*15/100 && written == row[part] {
			written = parts[r.IntN(len(parts))]
		}
		ds := phantom.Wrap(img.WorkingCopy, phantom.Options{PatientID: row[patient], BodyPart: written})
		uid := akintest.UID(ds)
		wrong[uid], truth[uid] = written != row[part], new(header.Labeller).Label(header.Facts{BodyPartExamined: row[part]})
		testrig.WriteFile(b, dir, row[fold]+"/"+uid, akintest.Encode(b, ds))
	}

	var right, flagged, found float64
	folds, _ := filepath.Glob(filepath.Join(dir, "*"))
	train := func(folds []string) *akintest.Akin {
		a := akintest.Install(b, "encoder = ''")
		a.Run(append([]string{"import"}, folds...)...)
		a.Run("model", "train")
		return a
	}
	for n, held := range folds {
		model := filepath.Join(train(slices.Delete(slices.Clone(folds), n, n+1)).Data(), "models", "site-1.akin")
		for _, row := range readCSV(b, akintest.Run(b, "annotate", "--model", model, "--format", "csv", held))[1:] {
			if irma.BodyPart(irma.MustParseCode(row[1])) == irma.BodyPart(truth[filepath.Base(row[0])]) {
				right++
			}
		}
	}
	for _, row := range readCSV(b, train(folds).Run("audit", "--format", "csv"))[1:] {
		if flagged++; wrong[row[0]] {
			found++
		}
	}
	b.ReportMetric(100*right/float64(len(rows)), "%right")
	b.ReportMetric(100*found/float64(len(rows)*15/100), "%audit-recall")
	b.ReportMetric(100*found/flagged, "%audit-precision")
}
