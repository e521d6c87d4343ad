package cervigram_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	. "example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

func TestWordsNameTheArcThatAColposcopistMeans(t *testing.T) {
	arc := func(t RegionType, hour, hours float64) Phrase {
		return Phrase{Type: t, Start: hour / 12, Span: hours / 12}
	}
	for _, c := range []struct {
		texts []string
		want  []Phrase
	}{
		{
			[]string{"acetowhite at 2 o'clock", "Aceto-white lesions at the two o’clock position.", "2 oclock acetowhite"},
			[]Phrase{arc(Acetowhite, 1.5, 1)},
		},
		{[]string{"at 12 o'clock", "12:00", "12"}, []Phrase{arc("", 11.5, 1)}},
		{[]string{"2:30"}, []Phrase{arc("", 2, 1)}},
		{
			[]string{"from 11 to 1 o'clock", "11-1", "between 11 o'clock and 1 o'clock", "11 through 1"},
			[]Phrase{arc("", 11, 2)},
		},
		{
			[]string{"right upper quadrant", "in the patient's upper-right quadrant", "RUQ", "quadrant 4"},
			[]Phrase{arc("", 9, 3)},
		},
		{[]string{"left lower quadrant", "Q2"}, []Phrase{arc("", 3, 3)}},
		{[]string{"anterior lip", "upper half"}, []Phrase{arc("", 9, 6)}},
		{[]string{"columnar epithelium around the os"}, []Phrase{arc(Columnar, 0, 12)}},
		{[]string{"polyps"}, []Phrase{arc(Polyp, 0, 0)}},
		{[]string{"leukoplakia at 2", "hyperkeratosis at 2"}, []Phrase{arc("leukoplakia", 1.5, 1)}},
		{[]string{"erosions and condylomata"}, []Phrase{arc("erosion", 0, 0), arc("condyloma", 0, 0)}},
		{[]string{"inner border sign at 2"}, []Phrase{arc("inner_border_sign", 1.5, 1)}},
		{[]string{"iodine-negative area"}, []Phrase{arc("iodine_negative", 0, 0)}},
		{
			[]string{"mosaic at 2 and 7 o'clock, blood on the left"},
			[]Phrase{arc(Mosaic, 1.5, 1), arc(Mosaic, 6.5, 1), arc(Blood, 0, 6)},
		},
	} {
		for _, text := range c.texts {
			got, err := ParseWords(text)
			if err != nil || !cmp.Equal(got, c.want, cmpopts.EquateApprox(0, 1e-9)) {
				t.Errorf("%q: got %v, %v; want %v", text, got, err, c.want)
			}
		}
	}
}

func TestWordsThatCannotBeReadAreNotSkipped(t *testing.T) {
	for text, words := range map[string]string{
		"":                        "names no region type",
		"the lesion":              "names no region type",
		"not at 2 o'clock":        `cannot read the word "not"`,
		"acetowhite at 13":        "not on the clock face",
		"at -2":                   `cannot read the word "-2"`,
		"upper quadrant":          "is not one place",
		"left right":              "is not one place",
		"from 2 to":               "is not one place",
		"blood polyp":             `need an "and"`,
		strings.Repeat("2,", 200): "the limit is 256",
	} {
		_, err := ByWords(text)
		wantError(t, err, ErrQuery, words)
	}
}

func TestWordsFindOnlyRegionsThatReachThePlace(t *testing.T) {
	ring := Region{Type: Acetowhite, Polygon: phantom.Circle(clockFace, 0.5)}
	x := indexOf(
		drawn(ring),
		drawn(at(2.6, Acetowhite)),
		drawn(at(2, Acetowhite), at(8, Blood)),
		drawn(at(2, Blood)),
		drawn(at(10.5, Acetowhite)),
		drawn(sector(11, 2, 0.2, 0.7)),
	)
	for text, want := range map[string][]int64{
		"acetowhite at 2 o'clock":     {2, 1, 0},
		"right upper quadrant":        {4, 5, 0},
		"from 11 to 1":                {5, 0},
		"circumferential":             {0},
		"blood":                       {2, 3},
		"acetowhite at 2, blood at 8": {2},
		"polyp":                       nil,
	} {
		t.Run(text, func(t *testing.T) { wantIDs(t, x, must(ByWords(text)), want...) })
	}
}

func TestWordsFindAnIFCPCFindingUnderEachOfItsNames(t *testing.T) {
	x := indexOf(drawn(at(2, "Keratosis")), drawn(at(2, "erosion")), drawn(at(2, "leukoplakia")))
	wantIDs(t, x, must(ByWords("leucoplakia at 2 o'clock")), 0, 2)
}
