package search

// AdmitsClass tests the kind, archive, modality and code, for an index that keeps its own entries.
func (f *Filter) AdmitsClass(c Class) bool { return f.admits(c) }

// AdmitsDate tests a study date.
func (f *Filter) AdmitsDate(date string) bool {
	return (f.From == "" && f.To == "") || (date != "" && date >= f.From && (f.To == "" || date <= f.To))
}
