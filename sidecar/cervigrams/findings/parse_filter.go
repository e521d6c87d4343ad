package findings

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ParseFilter reads a filter as a clinician types it. Each argument may be empty, and may list alternatives with commas
// between them. A histology outside the vocabulary is kept, for some case may have those words: see [Filter.FreeText].
func ParseFilter(histology, hpv, swede string) (filter Filter, err error) {
	filter.Histology, err = parseHistologies(histology)
	if err != nil {
		return Filter{}, err
	}
	filter.HPV, err = parseHPVResults(hpv)
	if err != nil {
		return Filter{}, err
	}
	if strings.TrimSpace(swede) == "" {
		return filter, nil
	}
	least, most, ok := parseSwedeRange(swede)
	if !ok {
		const format = "the Swede score %.40q is not a score from 0 to 10 or one range of scores; " +
			"write 7, 5-10, >5 or 5 or more"
		return Filter{}, fmt.Errorf(format, swede)
	}
	filter.MinSwede = &least
	filter.MaxSwede = &most
	return filter, nil
}

// UnknownHistology returns the error for a histology in a filter that names no diagnosis and that no case has.
func UnknownHistology(term string) error {
	const format = "the histology %.64q is not understood, and no case has those words; " +
		"write terms such as benign, CIN1, CIN2+, <CIN2, LSIL, HSIL, AIS or cancer, with commas between them"
	return fmt.Errorf(format, term)
}

var (
	// bareGrade matches a grade that continues a list, as the 3 of "CIN2, 3" does.
	bareGrade = regexp.MustCompile(`^(i{1,3}|[123])\b`)
	// gradedSite matches the abbreviations that take a grade.
	gradedSite = regexp.MustCompile(`cin|vain`)
)

func parseHistologies(list string) ([]string, error) {
	var terms []string
	site := ""
	for term := range strings.SplitSeq(fold(list), ",") {
		term = strings.TrimSpace(term)
		if term == "" {
			continue
		}
		if bareGrade.MatchString(term) {
			term = site + term
		}
		site = gradedSite.FindString(term)

		namesNothing := func(s statement) bool { return s.possible() == 0 }
		if slices.ContainsFunc(readHistology(term).statements, namesNothing) {
			return nil, fmt.Errorf("no histology is %.64q: the order is benign, CIN1, CIN2, CIN3 or AIS, cancer", term)
		}
		terms = append(terms, Histology(term))
	}
	if terms == nil && strings.TrimSpace(list) != "" {
		return nil, UnknownHistology(list)
	}
	return terms, nil
}

var (
	// hpvAlternative matches what separates the alternatives of an HPV filter. "16/18" means either.
	hpvAlternative = regexp.MustCompile(`[,;/|]|\bor\b`)
	// hpvFilterRewrites keep together what only looks like alternatives.
	hpvFilterRewrites = []rewrite{newRewrite(`\bnon[ -]*(hpv ?)?16[ /,-]+(non[ -]*)?18\b`, otherHighRisk)}
)

func parseHPVResults(list string) ([]string, error) {
	refusal := fmt.Errorf("the HPV result %.40q is not understood; "+
		"write negative, positive, high-risk, low-risk, or genotypes such as 16 or 18", list)
	plain := rewritten(list, hpvFilterRewrites)
	var results []string
	for _, term := range hpvAlternative.Split(plain, -1) {
		if strings.TrimSpace(term) == "" {
			continue
		}
		result, err := HPV(term)
		if err != nil || result == "" {
			return nil, refusal
		}
		results = append(results, result)
	}
	if results == nil && strings.TrimSpace(list) != "" {
		return nil, refusal
	}
	return results, nil
}

var (
	swedeRewrites = slices.Concat([]rewrite{
		newRewrite(`\b(swede|score|from)\b| ?/ ?10\b`, ""),
		newRewrite(`\bbetween (\d+) and\b`, "$1 to"),
		newRewrite(`\+`, string(atLeast)),
	}, comparisonRewrites, []rewrite{
		newRewrite(`\bto\b|\.\.`, "-"),
		newRewrite(`\bor\b|[;|]`, ","),
		newRewrite(`\b +\b`, ","),
		newRewrite(`[ =]`, ""),
	})
	// swedeTerm matches a score with a comparison before or after it, or a range.
	swedeTerm = regexp.MustCompile(`^([≥≤<>]?)(\d\d?)([≥≤]?)$|^(\d\d?)-(\d\d?)$`)
)

// parseSwedeRange reads scores, comparisons and ranges that together make one range without a gap.
func parseSwedeRange(text string) (least, most int, ok bool) {
	var scores []int
	for term := range strings.SplitSeq(rewritten(text, swedeRewrites), ",") {
		if term == "" {
			continue
		}
		from, to, ok := parseSwedeTerm(term)
		if !ok {
			return 0, 0, false
		}
		for score := from; score <= to; score++ {
			scores = append(scores, score)
		}
	}
	if scores == nil {
		return 0, 0, false
	}
	slices.Sort(scores)
	scores = slices.Compact(scores)
	least, most = scores[0], scores[len(scores)-1]
	return least, most, len(scores) == most-least+1
}

// parseSwedeTerm returns the scores that one term names. It fails if there are none.
func parseSwedeTerm(term string) (from, to int, ok bool) {
	parts := swedeTerm.FindStringSubmatch(term)
	if parts == nil {
		return 0, 0, false
	}
	// The pattern lets only digits through, and either a score or the ends of a range are empty.
	first, _ := strconv.Atoi(parts[2] + parts[4])
	last, _ := strconv.Atoi(parts[2] + parts[5])
	before, after := parts[1], parts[3]
	if before != "" && after != "" {
		return 0, 0, false
	}
	from, to = comparison(before+after).apply(min(first, last), max(first, last), MaxSwede)
	to = min(to, MaxSwede)
	return from, to, from <= to
}
