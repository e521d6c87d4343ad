package routing

import (
	"context"
	"slices"

	"example.com/akin/sidecar/record"
)

// DryRun is what a rule makes of the stored images, by their present tags.
type DryRun struct {
	// Examined counts the radiographs that the rule was tried on.
	Examined int
	// Untagged counts those that have no tag yet, and so match no rule.
	Untagged int
	// Matched counts those that it matches.
	Matched int
	// Unsure counts those whose tag fits the rule, but is below its threshold or may not be trusted.
	Unsure int
	// Images has the newest of those that it matches, or else of the unsure ones.
	Images []*record.Instance
}

// TryRule tells what a rule would have matched among the selected images. It sends nothing.
// It lists up to limit of the matched images, or of the unsure ones.
func (r *Router) TryRule(
	ctx context.Context, rule Rule, selection record.Selection, listUnsure bool, limit int,
) (result DryRun, err error) {
	if !selection.AdmitsKind(record.Radiograph) {
		return result, nil
	}
	selection.Kinds = []record.Kind{record.Radiograph}
	result.Examined, err = r.parts.Catalogue.Count(ctx, selection)
	if err != nil || len(rule.Patterns) == 0 {
		return result, err
	}
	tagged, err := r.parts.Catalogue.Count(ctx, onlyTagged(selection))
	if err != nil {
		return result, err
	}
	// An image that arrives between the two counts is only in the second.
	result.Untagged = max(0, result.Examined-tagged)
	tainted, err := taintedModels(ctx, r.parts.Store)
	if err != nil {
		return result, err
	}

	if selection.Shows == nil {
		// The database picks the images whose code fits, so that the others need not be read.
		selection.Shows = rule.Patterns
	}
	err = r.parts.Catalogue.Each(ctx, selection, func(i *record.Instance) error {
		code, _ := i.Tag()
		if !slices.ContainsFunc(rule.Patterns, code.Matches) {
			return nil
		}
		matches := rule.Matches(i) && rule.trusts(i, tainted)
		if matches {
			result.Matched++
		} else {
			result.Unsure++
		}
		if matches != listUnsure && len(result.Images) < limit {
			result.Images = append(result.Images, i)
		}
		return nil
	})
	return result, err
}

// onlyTagged narrows a selection to the images that have a tag, as any bound on the confidence does.
func onlyTagged(selection record.Selection) record.Selection {
	if selection.Confidence == nil {
		selection.Confidence = &record.Range[float64]{Min: 0, Max: 1}
	}
	return selection
}
