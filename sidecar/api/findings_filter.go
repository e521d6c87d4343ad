package api

import (
	"context"
	"errors"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/akin/sidecar/record"
)

// maxListedValues is the most values that one term on a finding may list.
const maxListedValues = 100

// findingTermPattern splits a term into its name, its operator and its value. The last two may be absent.
var findingTermPattern = regexp.MustCompile(`^([^<>=!≤≥]*)(?:(>=|<=|≥|≤|>|<|=)([^<>=].*))?$`)

// parseFindingTerms reads the parameter finding.
func parseFindingTerms(texts []string) ([]record.FindingTerm, error) {
	var terms []record.FindingTerm
	for _, text := range texts {
		term, err := parseFindingTerm(text)
		if err != nil {
			const examples = "write terms such as grade, grade=2|3 or size>=2.5, with commas between them"
			return nil, problemf(http.StatusBadRequest, "finding: %.40q: %v; %s", text, err, examples)
		}
		terms = append(terms, term)
	}
	return terms, nil
}

func parseFindingTerm(text string) (term record.FindingTerm, err error) {
	parts := findingTermPattern.FindStringSubmatch(text)
	if parts == nil {
		return term, errors.New("it is no term")
	}
	operator, value := parts[2], parts[3]
	term.Name, err = record.FindingName(parts[1])
	if err != nil || operator == "" {
		return term, err
	}
	if operator == "=" {
		term.Numbers, term.Categories, err = parseListedValues(value)
	} else {
		term.Between, err = parseBound(operator, value)
	}
	return term, err
}

// parseListedValues reads values with bars between them. One that is a number may be a category too.
func parseListedValues(list string) (numbers []float64, categories []string, err error) {
	if strings.Count(list, "|") >= maxListedValues {
		return nil, nil, errors.New("it lists too many values")
	}
	for value := range strings.SplitSeq(list, "|") {
		category := record.CategoryKey(value)
		if category == "" {
			return nil, nil, errors.New("a value is empty")
		}
		categories = append(categories, category)
		if number, isNumber := parseFinite(value); isNumber {
			numbers = append(numbers, number)
		}
	}
	return numbers, categories, nil
}

// parseBound returns the numbers that pass a comparison.
func parseBound(operator, value string) (*record.Range[float64], error) {
	bound, isNumber := parseFinite(value)
	if !isNumber {
		return nil, errors.New("only a number can follow " + operator)
	}
	between := &record.Range[float64]{Min: math.Inf(-1), Max: math.Inf(1)}
	switch operator {
	case ">":
		between.Min = math.Nextafter(bound, between.Max)
	case "<":
		between.Max = math.Nextafter(bound, between.Min)
	case ">=", "≥":
		between.Min = bound
	default:
		between.Max = bound
	}
	return between, nil
}

func parseFinite(text string) (number float64, ok bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// checkFindingTypes refuses a term that no value of its finding could pass, since an empty answer would mislead.
// It goes only by the images that the caller may see.
func (c *call) checkFindingTypes(ctx context.Context, filter record.Filter) error {
	if len(filter.Findings) == 0 {
		return nil
	}
	uses, err := c.Catalogue.FindingUses(ctx, filter)
	if err != nil {
		return err
	}
	for _, term := range filter.Findings {
		var types []record.FindingType
		for _, use := range uses {
			if use.Name == term.Name {
				types = append(types, use.Type)
			}
		}
		if len(types) > 0 && !slices.ContainsFunc(types, term.CanAdmit) {
			const format = "finding: %s has values of the type %s, which that term cannot test"
			return problemf(http.StatusBadRequest, format, term.Name, types[0])
		}
	}
	return nil
}
