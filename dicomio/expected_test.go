package dicomio_test

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

// publicFiles returns the rows of expected.tsv, each by column name, with "-" as "".
func publicFiles(t *testing.T) (rows []map[string]string) {
	t.Helper()
	text, err := os.ReadFile(testrig.Data(t, "dicom", "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	for _, line := range lines[1:] {
		row := map[string]string{}
		names := strings.Split(lines[0], "\t")
		for i, cell := range strings.Split(line, "\t") {
			if cell != "-" {
				row[names[i]] = cell
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func expectNear[T int64 | float64](t *testing.T, what string, got []T, want string, tolerance float64) {
	t.Helper()
	cells := strings.Split(want, ",")
	for i, cell := range cells {
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil || len(got) != len(cells) || math.Abs(float64(got[i])-v) > tolerance {
			t.Errorf("%s is %v, want %s within %v", what, got, want, tolerance)
			return
		}
	}
}

func TestPublicFilesMatchOtherDecoders(t *testing.T) {
	for _, want := range publicFiles(t) {
		t.Run(want["file"], func(t *testing.T) {
			o, err := dicomio.ReadFile(testrig.Data(t, "dicom", want["file"]))
			if err != nil {
				t.Fatal(err)
			}
			name := o.Text(tag.PatientName)
			if name != want["patient_name"] || o.TextError() != nil {
				t.Errorf("the name is %q (%v), want %q", name, o.TextError(), want["patient_name"])
			}
			if o.TransferSyntax != want["transfer_syntax"] {
				t.Errorf("the syntax is %s, want %s", o.TransferSyntax, want["transfer_syntax"])
			}
			got, err := o.Summarize(0)
			if want["mean"] == "" {
				if !errors.Is(err, dicomio.ErrNoPixels) {
					t.Errorf("got %v, want ErrNoPixels", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			expectNear(t, "the number of frames", []int64{int64(o.Frames())}, want["frames"], 0)
			if want["lossless"] == "1" {
				expectNear(t, "the least value", got.Min, want["min"], 0)
				expectNear(t, "the greatest value", got.Max, want["max"], 0)
				expectNear(t, "the mean", got.Mean, want["mean"], 0.0001)
				if got.SHA256 != want["sha256"] {
					t.Errorf("the hash is %s, want %s", got.SHA256, want["sha256"])
				}
			} else {
				expectNear(t, "the mean", got.Mean, want["mean"], 1)
			}
			if _, err := o.Display(o.Frames()-1, 64); err != nil {
				t.Errorf("the last frame: %v", err)
			}
		})
	}
}
