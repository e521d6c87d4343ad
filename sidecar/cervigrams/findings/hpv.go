package findings

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// These are the words of an HPV result as [HPV] spells it.
const (
	negative = "negative"
	positive = "positive"
	highRisk = "high-risk"
	lowRisk  = "low-risk"
	// otherHighRisk is what an assay reports for its pool of the high-risk genotypes but 16 and 18.
	otherHighRisk = "other-high-risk"
)

var (
	// highRiskGenotypes are the 14 that screening assays detect. 16 and 18 come first.
	highRiskGenotypes = []int{16, 18, 31, 33, 35, 39, 45, 51, 52, 56, 58, 59, 66, 68}
	// lowRiskGenotypes are those of Muñoz and others (2003). The risk of the genotypes in neither list is uncertain.
	lowRiskGenotypes = []int{6, 11, 40, 42, 43, 44, 54, 61, 70, 72, 81}

	genotypeNumber = regexp.MustCompile(`^[1-9]\d?$`)
)

// hpvRewrites reduce the many ways to write an HPV result to the words above and genotypes, in order.
var hpvRewrites = []rewrite{
	newRewrite(`^(hpv )?(unknown|n/?a|not (done|tested|known)|pending)$`, ""),
	newRewrite(`(hpv|hr|risk) ?(-|\(-\))$|-ve\b|\b(neg|no|false|not detected|undetected)\b`, "$1 "+negative),
	newRewrite(`\+(ve\b)?|\b(pos|yes|true|detected)\b`, " "+positive+" "),
	newRewrite(`-?hpv-?`, " "),
	newRewrite(`\b(high[ -]?risk|hr|oncogenic)\b`, highRisk),
	newRewrite(`\b(low[ -]?risk|lr)\b`, lowRisk),
	newRewrite(`\bnon[ -]*16[ /,-]+(non[ -]*)?18\b|\bothers?\b([ -]+high-risk)?|\bhigh-risk +others?\b`, otherHighRisk),
	newRewrite(`\b(and|for|dna|mrna|test|(geno)?types?)\b`, " "),
}

// hpvResult is what an HPV test found. The zero value stands for no test.
type hpvResult struct {
	negative, positive bool
	// groups has the risk groups that were named, and genotypes the genotypes. Both are sorted.
	groups    []string
	genotypes []int
}

// HPV spells a test's result in one way: "HPV 18, 16" is "positive 16 18", and "hrHPV+" is "positive high-risk".
func HPV(text string) (string, error) {
	result, ok := readHPV(text)
	if !ok {
		const format = "the HPV result %.40q is not negative, positive, high-risk positive, " +
			"or the genotypes that were found, such as 16, 18"
		return "", fmt.Errorf(format, text)
	}
	return result.String(), nil
}

// readHPV reads a stored result or a filter. It fails on any word that it does not know, and on a contradiction.
func readHPV(text string) (result hpvResult, ok bool) {
	plain := rewritten(text, hpvRewrites)
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:/&()", r) }
	words := strings.FieldsFunc(plain, isSeparator)
	for _, word := range words {
		switch {
		case word == negative:
			result.negative = true
		case word == positive:
			result.positive = true
		case word == highRisk || word == lowRisk || word == otherHighRisk:
			result.groups = append(result.groups, word)
		// A 1 is more likely a spreadsheet's "yes" than HPV 1, which causes warts of the skin.
		case word != "1" && genotypeNumber.MatchString(word):
			genotype, _ := strconv.Atoi(word)
			result.genotypes = append(result.genotypes, genotype)
		default:
			return hpvResult{}, false
		}
	}
	slices.Sort(result.groups)
	slices.Sort(result.genotypes)
	result.groups = slices.Compact(result.groups)
	result.genotypes = slices.Compact(result.genotypes)

	if !result.negative {
		result.positive = len(words) > 0
		return result, result.positive || strings.TrimSpace(plain) == ""
	}
	// "High-risk negative" is the usual negative test. One that is negative for less says nothing of the other genotypes.
	coversHighRisk := len(result.groups) == 0 || slices.Equal(result.groups, []string{highRisk})
	return hpvResult{negative: true}, coversHighRisk && !result.positive && len(result.genotypes) == 0
}

func (r *hpvResult) String() string {
	if r.negative {
		return negative
	}
	if !r.positive {
		return ""
	}
	words := []string{positive}
	for _, genotype := range r.genotypes {
		words = append(words, strconv.Itoa(genotype))
	}
	// The genotypes come first, and a group that they or a narrower group imply is not repeated.
	for _, group := range r.groups {
		implied := group == highRisk && (r.hasAny(highRiskGenotypes) || slices.Contains(r.groups, otherHighRisk))
		if !implied {
			words = append(words, group)
		}
	}
	return strings.Join(words, " ")
}

// has tells whether the result has all that a filter names.
func (r *hpvResult) has(wanted *hpvResult) bool {
	if r.negative != wanted.negative || r.positive != wanted.positive {
		return false
	}
	for _, genotype := range wanted.genotypes {
		if !slices.Contains(r.genotypes, genotype) {
			return false
		}
	}
	for _, group := range wanted.groups {
		if !r.isIn(group) {
			return false
		}
	}
	return true
}

// isIn tells whether a positive result belongs to a risk group.
func (r *hpvResult) isIn(group string) bool {
	if slices.Contains(r.groups, group) {
		return true
	}
	switch group {
	case lowRisk:
		return r.hasAny(lowRiskGenotypes)
	case otherHighRisk:
		return r.hasAny(highRiskGenotypes[2:])
	}
	// Screening assays detect only high-risk genotypes, so that is what a bare "positive" means.
	isBare := len(r.groups) == 0 && len(r.genotypes) == 0
	return isBare || r.hasAny(highRiskGenotypes) || slices.Contains(r.groups, otherHighRisk)
}

func (r *hpvResult) hasAny(genotypes []int) bool {
	return slices.ContainsFunc(r.genotypes, func(genotype int) bool { return slices.Contains(genotypes, genotype) })
}
