package cervigrams

import (
	"context"
	"math"
	"slices"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// WithFindings narrows the filter of a list to the cervigrams whose findings pass, just as they would in a search.
func (c *Cervigrams) WithFindings(
	ctx context.Context, within record.Filter, wanted findings.Filter,
) (record.Filter, error) {
	within = onlyCervigrams(within)
	if err := c.CheckFindingsFilter(ctx, wanted, within.Archives); err != nil {
		return within, err
	}
	// Each of these tests one finding, which is a category.
	byName := map[string]findings.Filter{}
	if wanted.Histology != nil {
		byName[record.HistologyName] = findings.Filter{Histology: wanted.Histology}
	}
	if wanted.HPV != nil {
		byName[record.HPVName] = findings.Filter{HPV: wanted.HPV}
	}

	within.Findings = slices.Clone(within.Findings)
	for name, filter := range byName {
		categories, err := c.categoriesThatPass(ctx, name, filter)
		if err != nil {
			return within, err
		}
		if len(categories) == 0 {
			// A term without values would admit any, whereas an empty list of kinds admits nothing.
			within.Kinds = []record.Kind{}
		}
		within.Findings = append(within.Findings, record.FindingTerm{Name: name, Categories: categories})
	}
	if wanted.MinSwede != nil || wanted.MaxSwede != nil {
		within.Findings = append(within.Findings, swedeTerm(wanted))
	}
	return within, nil
}

// categoriesThatPass returns those of a finding's stored categories that pass a filter on that finding alone.
func (c *Cervigrams) categoriesThatPass(ctx context.Context, name string, filter findings.Filter) ([]string, error) {
	stored, err := c.db.FindingCategories(ctx, name)
	matcher := filter.Compile()
	fails := func(category string) bool {
		found := record.CervigramFindingsIn(record.NamedFindings{name: {Category: category}})
		return !matcher.Admits(findings.Read(found))
	}
	return slices.DeleteFunc(stored, fails), err
}

func swedeTerm(wanted findings.Filter) record.FindingTerm {
	between := &record.Range[float64]{Min: math.Inf(-1), Max: math.Inf(1)}
	if wanted.MinSwede != nil {
		between.Min = float64(*wanted.MinSwede)
	}
	if wanted.MaxSwede != nil {
		between.Max = float64(*wanted.MaxSwede)
	}
	return record.FindingTerm{Name: record.SwedeName, Between: between}
}
