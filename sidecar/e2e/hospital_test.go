package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// BenchmarkLearningFromWrongHeaders measures, through the commands, what a site gets from nothing but
// BodyPartExamined when 15% of it is wrong. Each fold of UNIFESP's patients is held out in turn.
// It uses the encoder if one is installed.
func BenchmarkLearningFromWrongHeaders(b *testing.B) {
	list, err := os.ReadFile(testrig.Data(b, "unifesp", "labels.csv"))
	if err != nil {
		b.Fatal(err)
	}
	// These are the columns of the list.
	const file, part, patient, fold = 0, 1, 2, 3
	var rows [][]string
	var parts []string
	for _, row := range readCSV(b, string(list))[1:] {
		row[part] = strings.ToUpper(row[part])
		if row[part] != "OTHERS" {
			rows = append(rows, row)
			parts = append(parts, row[part])
		}
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)

	random := rand.New(rand.NewPCG(2027, 15))
	dir := b.TempDir()
	wrongHeaders := len(rows) * 15 / 100
	wrong := map[string]bool{}
	truth := map[string]irma.Code{}
	for n, i := range random.Perm(len(rows)) {
		row := rows[i]
		img, err := intake.Load(testrig.Data(b, "unifesp", row[file]))
		if err != nil {
			b.Fatal(err)
		}
		written := row[part]
		for n < wrongHeaders && written == row[part] {
			written = parts[random.IntN(len(parts))]
		}
		ds := phantom.Wrap(img.Grey, phantom.Options{PatientID: row[patient], BodyPart: written})
		uid := akintest.UID(ds)
		wrong[uid] = written != row[part]
		truth[uid] = new(header.Labeller).Label(record.Header{BodyPartExamined: row[part]})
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
	for n, heldOut := range folds {
		otherFolds := slices.Delete(slices.Clone(folds), n, n+1)
		model := filepath.Join(train(otherFolds).Data(), "models", "site-1.akin")
		tags := akintest.Run(b, "annotate", "--model", model, "--format", "csv", heldOut)
		for _, row := range readCSV(b, tags)[1:] {
			uid := filepath.Base(row[0])
			if irma.BodyPart(irma.MustParseCode(row[1])) == irma.BodyPart(truth[uid]) {
				right++
			}
		}
	}
	disputed := train(folds).Run("audit", "--format", "csv")
	for _, row := range readCSV(b, disputed)[1:] {
		flagged++
		if wrong[row[0]] {
			found++
		}
	}
	b.ReportMetric(100*right/float64(len(rows)), "%right")
	b.ReportMetric(100*found/float64(wrongHeaders), "%audit-recall")
	b.ReportMetric(100*found/flagged, "%audit-precision")
}
