package cervigrams

import (
	"context"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/cervigrams/index"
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

// CheckFindingsFilter refuses a histology that is outside the vocabulary and that no case in some archives has, since
// an empty answer would mislead. Nil stands for all archives.
func (c *Cervigrams) CheckFindingsFilter(ctx context.Context, filter findings.Filter, archives []string) error {
	for _, term := range filter.FreeText() {
		x, err := c.currentIndex(ctx, cervigram.Polar)
		if err != nil {
			return err
		}
		hasTerm := index.Filter{
			Filter:   record.Filter{Archives: archives},
			Findings: findings.Filter{Histology: []string{term}},
		}
		if !x.Any(hasTerm) {
			return badQuery("%v", findings.UnknownHistology(term))
		}
	}
	return nil
}
