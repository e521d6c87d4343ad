package index

import (
	"hash/maphash"
	"slices"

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
	firstDate, lastDate int32
	testsDates          bool
	testsFound          bool
	notPatients         []uint64
	findings            *findings.Matcher
	// Neighbours in a scan mostly have the same class, so the answer for the last class is kept.
	lastClass       *record.Class
	lastClassPasses bool
}

func (x *Index) compile(f *Filter) *compiledFilter {
	compiled := &compiledFilter{Filter: f, testsFound: f.NeedsDatabase(), findings: f.Findings.Compile()}
	first, last, bounded := f.Dates()
	compiled.firstDate = record.DateNumber(first)
	compiled.lastDate = record.DateNumber(last)
	compiled.testsDates = bounded
	for _, patient := range f.NotPatients {
		compiled.notPatients = append(compiled.notPatients, maphash.String(x.seed, patient))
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
	outsideDates := f.testsDates && (a.date < f.firstDate || a.date > f.lastDate)
	if outsideDates {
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
	filter := x.compile(&f)
	for n := range x.photographs {
		if filter.passes(&x.photographs[n].attributes) {
			return true
		}
	}
	return false
}
