package findings

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// gradedTerm matches an abbreviation, its grade, and a plus sign that means "or worse", as in "cin ii+".
	gradedTerm    = regexp.MustCompile(`^(cin|vain|lsil|hsil|ais|scc)[ -]?(iii|ii|i|[123])?(\+)?$`)
	romanToArabic = strings.NewReplacer("iii", "3", "ii", "2", "i", "1")

	genotypeNumber = regexp.MustCompile(`^[1-9]\d?$`)
)

// fold returns a text in lower case and in Unicode's compatibility form, with single spaces between its words.
func fold(text string) string {
	lower := strings.ToLower(norm.NFKC.String(text))
	return strings.Join(strings.Fields(lower), " ")
}

// Histology spells a term in one way: "cin II" is CIN2, and other words are in lower case.
func Histology(text string) string {
	text = fold(text)
	parts := gradedTerm.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	abbreviation, grade, orWorse := parts[1], parts[2], parts[3]
	return strings.ToUpper(abbreviation) + romanToArabic.Replace(grade) + orWorse
}

// usualHistology has the common results that are not graded terms.
var usualHistology = []string{"", "normal", "negative", "benign", "cervicitis", "cancer", "carcinoma", "adenocarcinoma"}

// IsKnownHistology tells that a term, as [Histology] spells it, is a usual one and not free text.
func IsKnownHistology(term string) bool {
	return gradedTerm.MatchString(fold(term)) || slices.Contains(usualHistology, term)
}

// HPV spells a test's result in one way: "HPV 18, 16" is "positive 16 18".
func HPV(text string) (string, error) {
	folded := fold(text)
	switch strings.TrimSpace(strings.TrimPrefix(folded, "hpv")) {
	case "", "unknown", "n/a", "na", "not done":
		return "", nil
	case "negative", "neg", "no", "false", "not detected":
		return "negative", nil
	case "+", "yes", "true", "detected":
		return "positive", nil
	}
	genotypes, ok := positiveGenotypes(folded)
	if !ok {
		return "", fmt.Errorf("the HPV result %.40q is not negative, positive, or genotypes such as 16, 18", text)
	}
	words := append([]string{"positive"}, genotypes...)
	return strings.Join(words, " "), nil
}

// positiveGenotypes returns the genotypes that a positive result names, each once and in numerical order.
// It fails if the folded text is anything but a positive result.
func positiveGenotypes(folded string) (genotypes []string, ok bool) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;/+&()", r) }
	words := strings.FieldsFunc(strings.ReplaceAll(folded, "hpv", " "), isSeparator)
	if len(words) == 0 {
		return nil, false
	}
	for _, word := range words {
		if word == "positive" || word == "pos" || word == "and" {
			continue
		}
		// A 1 is more likely a spreadsheet's "yes" than HPV 1, which causes warts of the skin.
		if word == "1" || !genotypeNumber.MatchString(word) {
			return nil, false
		}
		genotypes = append(genotypes, word)
	}
	numerically := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	slices.SortFunc(genotypes, numerically)
	return slices.Compact(genotypes), true
}
