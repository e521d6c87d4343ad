// Package findings holds what a colposcopist knows of a case besides its
// photographs: histology, HPV test, Swede score and a note.
package findings

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits of findings.
const (
	MaxSwede     = 10
	MaxHistology = 64   // characters
	MaxNote      = 2000 // characters
)

// Findings are all optional.
type Findings struct {
	Histology string `json:"histology,omitempty" doc:"Any short term; CIN grades and the like are spelt in one way, as in CIN2"`
	HPV       string `json:"hpv,omitempty" doc:"negative, positive, or positive with the genotypes, as in 'positive 16 18'"`
	Swede     *int   `json:"swede_score,omitempty" doc:"From 0 to 10"`
	Note      string `json:"note,omitempty"`
}

// Normal checks findings, and spells them in the one way by which they are compared.
func (f Findings) Normal() (_ Findings, err error) {
	f.Histology, f.Note = Histology(f.Histology), strings.TrimSpace(f.Note)
	switch {
	case strings.ContainsRune(f.Histology+f.Note, utf8.RuneError):
		return f, fmt.Errorf(`the text is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"`)
	case utf8.RuneCountInString(f.Histology) > MaxHistology:
		return f, fmt.Errorf("the histology is longer than %d characters; put the rest in the note", MaxHistology)
	case utf8.RuneCountInString(f.Note) > MaxNote:
		return f, fmt.Errorf("the note is longer than %d characters", MaxNote)
	case f.Swede != nil && (*f.Swede < 0 || *f.Swede > MaxSwede):
		return f, fmt.Errorf("the Swede score is %d; it must be from 0 to %d", *f.Swede, MaxSwede)
	}
	f.HPV, err = HPV(f.HPV)
	return f, err
}

// Over returns f with what it lacks taken from earlier.
func (f Findings) Over(earlier Findings) Findings {
	return Findings{cmp.Or(f.Histology, earlier.Histology), cmp.Or(f.HPV, earlier.HPV), cmp.Or(f.Swede, earlier.Swede), cmp.Or(f.Note, earlier.Note)}
}

var (
	abbreviation = regexp.MustCompile(`^(cin|vain|lsil|hsil|ais|scc)[ -]?(iii|ii|i|[123])?(\+)?$`)
	roman        = strings.NewReplacer("iii", "3", "ii", "2", "i", "1")
	genotype     = regexp.MustCompile(`^[1-9]\d?$`)
)

func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
}

// Histology spells a term in one way: "cin II" is CIN2, and other words are in lower case.
func Histology(text string) string {
	text = fold(text)
	if parts := abbreviation.FindStringSubmatch(text); parts != nil {
		return strings.ToUpper(parts[1]) + roman.Replace(parts[2]) + parts[3]
	}
	return text
}

// HPV spells a test's result in one way: "HPV 18, 16" is "positive 16 18".
func HPV(text string) (string, error) {
	switch result := strings.TrimSpace(strings.TrimPrefix(fold(text), "hpv")); result {
	case "", "unknown", "n/a", "na", "not done":
		return "", nil
	case "negative", "neg", "no", "false", "not detected":
		return "negative", nil
	case "+", "yes", "true", "detected":
		return "positive", nil
	}
	words := strings.FieldsFunc(strings.ReplaceAll(fold(text), "hpv", " "), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;/+&()", r) })
	types := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "positive" || word == "pos" || word == "and" })
	// A lone 1 is more likely a spreadsheet's "yes" than a wart virus.
	if len(words) == 0 || slices.ContainsFunc(types, func(word string) bool { return !genotype.MatchString(word) || word == "1" }) {
		return "", fmt.Errorf("the HPV result %.40q is not negative, positive, or genotypes such as 16, 18", text)
	}
	slices.SortFunc(types, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return strings.Join(append([]string{"positive"}, slices.Compact(types)...), " "), nil
}

// Filter picks cases by their findings. A zero field lets everything through; any other leaves out cases that lack the finding.
type Filter struct {
	// Histology and HPV are spelt as [Findings.Normal] does, and any one of them will do.
	Histology, HPV     []string
	MinSwede, MaxSwede *int
}

// Admits tells whether findings pass. "positive" admits every genotype, and "positive 16" any result with 16.
func (f *Filter) Admits(found *Findings) bool {
	switch {
	case f.Histology != nil && !slices.Contains(f.Histology, found.Histology),
		f.MinSwede != nil && (found.Swede == nil || *found.Swede < *f.MinSwede),
		f.MaxSwede != nil && (found.Swede == nil || *found.Swede > *f.MaxSwede):
		return false
	}
	return f.HPV == nil || slices.ContainsFunc(f.HPV, func(wanted string) bool {
		for word := range strings.FieldsSeq(wanted) {
			if !strings.Contains(" "+found.HPV+" ", " "+word+" ") {
				return false
			}
		}
		return true
	})
}
