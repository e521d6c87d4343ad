package cervigram_test

import (
	"testing"

	. "example.com/akin/features/cervigram"
)

func gradedCases() *Index {
	return indexOf(
		drawn(at(5, Acetowhite)),
		drawn(at(5.3, "Dense aceto-white epithelium")),
		drawn(at(5.2, "thin_acetowhite")),
		drawn(at(5.4, "coarse mosaic"), at(9, "fine mosaic")),
	)
}

func TestAGradeInWordsPutsThatGradeFirstAndLeavesTheOtherOut(t *testing.T) {
	x := gradedCases()
	for text, want := range map[string][]int64{
		"dense acetowhite at 5 o'clock":   {1, 0},
		"high-grade AW at 5":              {1, 0},
		"thin acetowhite at 5 o'clock":    {2, 0},
		"acetowhite at 5 o'clock":         {0, 2, 1},
		"grade 2 lesion at 5 o'clock":     {1, 3, 0},
		"coarse mosaic at 5 and 9":        nil,
		"coarse mosaic at 5, fine at 9":   {3},
		"coarse mosaic at 5, mosaic at 9": {3},
	} {
		t.Run(text, func(t *testing.T) { wantIDs(t, x, must(ByWords(text)), want...) })
	}
	for text, words := range map[string]string{
		"dense":                 "no region type and no place",
		"thin dense acetowhite": `cannot read the word "thin"`,
	} {
		_, err := ByWords(text)
		wantError(t, err, ErrQuery, words)
	}
}

func TestATypeTakesInItsGrades(t *testing.T) {
	x := gradedCases()
	q := ByCase(drawn(at(5, "dense acetowhite")))
	wantIDs(t, x, q, 0, 2, 1)
	q.Types = []RegionType{Acetowhite}
	wantIDs(t, x, q, 0, 2, 1)
	q.Types = []RegionType{"major acetowhite"}
	wantIDs(t, x, q, 1)
}
