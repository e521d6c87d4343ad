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
