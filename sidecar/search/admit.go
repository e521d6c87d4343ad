package search

import "slices"

// AdmitsClass is one half of the filter, for an index that keeps its own entries.
func (f *Filter) AdmitsClass(c Class) bool { return f.admits(c) }

// AdmitsVisit is the other half.
func (f *Filter) AdmitsVisit(date, patient string) bool {
	if (f.From != "" || f.To != "") && (date == "" || date < f.From || (f.To != "" && date > f.To)) {
		return false
	}
	return !slices.Contains(f.NotPatients, patient)
}
