package cervigrams

import (
	"context"
	"slices"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// WithOtherSpellings returns terms on findings in which a histology or an HPV result goes by its meaning, as it does in
// a [findings.Filter]. So the term histology=CIN2 comes to list "HSIL (CIN2)" too, if some image has that.
func (c *Cervigrams) WithOtherSpellings(ctx context.Context, terms []record.FindingTerm) ([]record.FindingTerm, error) {
	terms = slices.Clone(terms)
	for n, term := range terms {
		meant, hasMeaning := findings.FilterOfTerm(term)
		if !hasMeaning {
			continue
		}
		spellings, err := c.categoriesThatPass(ctx, term.Name, meant)
		if err != nil {
			return nil, err
		}
		terms[n].Categories = slices.Concat(term.Categories, spellings)
	}
	return terms, nil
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
