package irma

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

// officialFile returns the text of one of the IRMA project's files.
func officialFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testrig.Data(t, "irma", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// official returns the hierarchy in the IRMA project's code file.
func official(t *testing.T) *Hierarchy {
	t.Helper()
	h, err := ReadHierarchy(strings.NewReader(officialFile(t, "code-2008-04-14.txt")))
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestAxisErrorGivesThePapersTable(t *testing.T) {
	h := official(t)
	for predicted, want := range map[string]float64{
		"318a": 0, "318*": 0.0244653860094, "3187": 0.0489307720188,
		"31*a": 0.0824574121058, "31**": 0.0824574121058, "3177": 0.164914824212,
		"3***": 0.34342152954, "32**": 0.686843059079, "1000": 1,
	} {
		got, err := h.AxisError(Technique, "318a", predicted)
		if err != nil || math.Abs(got-want) > 1e-11 {
			t.Errorf("318a against %s = %v, %v; want %v", predicted, got, err, want)
		}
	}
}

func TestErrorAgreesWithTheOfficialScorer(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(officialFile(t, "scorer-vectors.csv"))).ReadAll()
	if err != nil || len(rows) < 3000 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	// The scorer takes digits after a wildcard, and a single axis, which ParseCode refuses.
	literal := func(s string) (c Code) {
		copy(c[:], strings.Split(s, "-"))
		return c
	}
	file := official(t)
	for _, row := range rows[1:] {
		want, err := strconv.ParseFloat(row[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range []*Hierarchy{file, Builtin()} {
			// The built-in hierarchy lacks this technique.
			if h == Builtin() && row[0] == "318a" {
				continue
			}
			got, err := h.Error(literal(row[0]), literal(row[1]))
			if err != nil || math.Abs(got-want) > 1e-12 {
				t.Fatalf("%s against %s = %v, %v; want %v", row[0], row[1], got, err, want)
			}
		}
	}
}

func TestTruthBeyondTheCrosswalkNamesTheFlag(t *testing.T) {
	for _, truth := range []string{"318a-120-500-000", "112z-120-500-000", "1121-120-501-000"} {
		_, err := Builtin().Error(MustParseCode(truth), Unknown)
		if !errors.Is(err, ErrBeyondHierarchy) || !strings.Contains(err.Error(), "--hierarchy") {
			t.Errorf("%s: %v", truth, err)
		}
	}
}

func TestPartialTruthScoresOnlyWhatItStates(t *testing.T) {
	truth := MustParseCode("****-CCC-41*-***")
	for predicted, want := range map[string]float64{
		"1121-110-414-700": 0, "1123-211-41*-000": 0, "****-***-***-***": 0.125, "1121-110-914-700": 0.25,
	} {
		got, err := Builtin().Error(truth, MustParseCode(predicted))
		if err != nil || got != want {
			t.Errorf("%s = %v, %v; want %v", predicted, got, err, want)
		}
	}
}
