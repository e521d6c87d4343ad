package record

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// Filter narrows a list or a search. A zero field lets everything through, and an empty list that is not nil
// lets nothing through.
//
// This file is the one definition of what a filter means. The indexes in memory call its methods. The store
// translates it to SQL, and a property test there holds the translation to [Filter.Admits].
type Filter struct {
	Kinds    []Kind
	Archives []string
	// Header has the accepted values of some of the [HeaderAttributes], by name.
	Header map[string][]string
	// Code is a pattern, as from [irma.ParsePrefix].
	Code irma.Code
	// Shows has further patterns, of which the code must match one.
	Shows []irma.Code
	// From and To are inclusive study dates, YYYYMMDD. Either one leaves out the studies that have no date.
	From, To string
	// NotPatients has the keys of patients to leave out.
	NotPatients []string
}

// HeaderAttribute is a DICOM attribute by which lists and searches can be filtered.
type HeaderAttribute struct {
	// Name is that of its query parameter, of its flag on the command line, and of its column in the table instances.
	Name string
	// Help describes the flag.
	Help string
	// Value returns the attribute of an image, in the spelling that Normalise gives.
	Value func(*Instance) string
	// Normalise spells a value that a person has typed as the catalogue does.
	Normalise func(string) string
}

// HeaderAttributes lists the attributes that filters can test. The store, the indexes and the command line all work
// from this table. A new row needs a migration that adds its column and index, and a parameter in api.Filters.
var HeaderAttributes = [...]HeaderAttribute{
	{
		Name:      "modality",
		Help:      "only these `modalities`, such as CR,DX",
		Value:     func(i *Instance) string { return i.Modality },
		Normalise: func(typed string) string { return strings.ToUpper(strings.TrimSpace(typed)) },
	},
}

// Facets are all that a filter can ask of an image.
type Facets struct {
	// Instance is the ID of the image's record.
	Instance int64
	Class
	// Date is the study date, YYYYMMDD, or "".
	Date string
	// Patient is the patient key.
	Patient string
}

// Class holds the facets that many images share. An index tests a filter once for each class, not for each image.
type Class struct {
	Kind    Kind
	Archive string
	// Header has the value of each of the [HeaderAttributes], in their order.
	Header [len(HeaderAttributes)]string
	Code   irma.Code
}

// Facets returns what a filter can ask of the image.
func (i *Instance) Facets() Facets {
	code, _ := i.Tag()
	class := Class{Kind: i.Kind, Archive: i.Archive, Code: code}
	for n, attribute := range HeaderAttributes {
		class.Header[n] = attribute.Value(i)
	}
	return Facets{Instance: i.ID, Class: class, Date: i.StudyDate, Patient: i.PatientKey()}
}

// Admits tells whether an image passes the filter.
func (f *Filter) Admits(image Facets) bool {
	return f.AdmitsClass(image.Class) && f.AdmitsDate(image.Date) && !slices.Contains(f.NotPatients, image.Patient)
}

// AdmitsClass tells whether the images of a class can pass the filter.
func (f *Filter) AdmitsClass(c Class) bool {
	for n, attribute := range HeaderAttributes {
		if !among(f.Header[attribute.Name], c.Header[n]) {
			return false
		}
	}
	if f.Shows != nil && !slices.ContainsFunc(f.Shows, c.Code.Matches) {
		return false
	}
	return f.AdmitsKind(c.Kind) && among(f.Archives, c.Archive) && c.Code.Matches(f.Code)
}

// AdmitsKind tells whether the images of a kind can pass the filter.
func (f *Filter) AdmitsKind(kind Kind) bool { return among(f.Kinds, kind) }

// AdmitsDate tells whether a study date passes the filter.
func (f *Filter) AdmitsDate(date string) bool {
	first, last, bounded := f.Dates()
	return !bounded || (first <= date && date <= last)
}

// Dates returns the first and the last study date that pass, if the filter bounds them at all.
// The empty date of an undated study sorts before any first date.
func (f *Filter) Dates() (first, last string, bounded bool) {
	return cmp.Or(f.From, "00000001"), cmp.Or(f.To, "99999999"), f.From != "" || f.To != ""
}

// OnlyTestsClass tells whether [Filter.AdmitsClass] alone decides what passes.
func (f *Filter) OnlyTestsClass() bool {
	_, _, bounded := f.Dates()
	return !bounded && f.NotPatients == nil
}

// among treats a nil list as the list of all values.
func among[T comparable](accepted []T, value T) bool {
	return accepted == nil || slices.Contains(accepted, value)
}
