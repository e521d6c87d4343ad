package index

import (
	"slices"
	"unique"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// Filter says which cervigrams may be found.
type Filter struct {
	record.Filter
	Findings findings.Filter
	// Stages lists the accepted stages. Nil accepts all.
	Stages []cervigram.Stage
	// Proposals lets in the markings that no person has confirmed.
	Proposals bool
}

// compiledFilter is a [Filter] that is prepared for one scan. It is not safe for concurrent use.
type compiledFilter struct {
	*Filter
	testsDates  bool
	testsFound  bool
	notPatients []unique.Handle[string]
	// Neighbours in a scan mostly have the same class, so the answer for the last class is kept.
	lastClass       *record.Class
	lastClassPasses bool
}

func compile(f *Filter) *compiledFilter {
	compiled := &compiledFilter{Filter: f, testsFound: f.NeedsDatabase()}
	_, _, compiled.testsDates = f.Dates()
	for _, patient := range f.NotPatients {
		compiled.notPatients = append(compiled.notPatients, unique.Make(patient))
	}
	return compiled
}

func (f *compiledFilter) passes(a *attributes) bool {
	if a.class != f.lastClass {
		f.lastClass = a.class
		f.lastClassPasses = f.AdmitsClass(*a.class)
	}
	if !f.lastClassPasses {
		return false
	}
	if f.testsDates && !f.AdmitsDate(a.date) {
		return false
	}
	if f.testsFound && !f.Found.Has(a.instance) {
		return false
	}
	if !f.AdmitsTraits(a.traits) {
		return false
	}
	if slices.Contains(f.notPatients, a.patient) {
		return false
	}
	if f.Stages != nil && !slices.Contains(f.Stages, a.stage) {
		return false
	}
	return f.Findings.Admits(a.findings)
}
