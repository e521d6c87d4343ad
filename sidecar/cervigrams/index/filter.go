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
	findings    *findings.Matcher
	// Neighbours in a scan mostly have the same class, so the answer for the last class is kept.
	lastClass       *record.Class
	lastClassPasses bool
}

func compile(f *Filter) *compiledFilter {
	compiled := &compiledFilter{Filter: f, testsFound: f.NeedsDatabase(), findings: f.Findings.Compile()}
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
	return f.findings.Admits(a.findings)
}

// Any tells whether any cervigram passes a filter, marked or not.
func (x *Index) Any(f Filter) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	filter := compile(&f)
	for n := range x.photographs {
		if filter.passes(&x.photographs[n].attributes) {
			return true
		}
	}
	return false
}
