package record

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/akin/features/irma"
)

// Filter narrows a list, a search or an export. A zero field lets everything through, and an empty list that is not
// nil lets nothing through.
//
// This file is the one definition of what a filter means. The indexes in memory call its methods. The store
// translates it to SQL, and a property test there holds the translation to [Filter.AdmitsRecord].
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
	// Undated admits only the studies that have no date. From and To do not count then.
	Undated bool
	// Age bounds [Instance.Age], and leaves out the patients whose age is unknown.
	Age *Range[int]
	// Confidence bounds that of the whole tag, and leaves out the images that have no tag.
	Confidence *Range[float64]
	// Flaws admits the images that have any of these.
	Flaws Flaws
	// NotPatients has the keys of patients to leave out.
	NotPatients []string

	// The rest are the database's terms, as are the identifying attributes in Header. No index in memory has what
	// they test, so the store turns them into Found before such an index is asked.

	// Collection is the name of one that the images must be in.
	Collection string
	// PatientID is an ID under any issuer.
	PatientID string
	StudyUID  string
	Name      NameQuery
	Confusion Confusion
	// Findings has terms that must all hold.
	Findings []FindingTerm
	// Says has words that the radiologists' reports on an image must all mention, spelt as [ReportText.Words] are.
	Says []string
	// Found has the images that pass the database's terms. It counts only if there are such terms.
	Found IDSet
}

// Range has the numbers from Min to Max, inclusive. No range of ages or confidences has [Unknown].
type Range[T int | float64] struct{ Min, Max T }

// Has tells whether a number is in the range. A nil range has every number.
func (r *Range[T]) Has(number T) bool { return r == nil || (r.Min <= number && number <= r.Max) }

// Facets are what the indexes in memory know of an image, to test it against a filter.
type Facets struct {
	// Instance is the ID of the image's record.
	Instance int64
	Class
	Traits
	// Date is the study date, YYYYMMDD, or "".
	Date string
	// Patient is the patient key.
	Patient string
}

// Class holds the facets that many images share. An index tests a filter once for each class, not for each image.
type Class struct {
	Profile
	Code irma.Code
}

// Profile is the part of a [Class] that does not depend on the tag.
type Profile struct {
	Kind    Kind
	Archive string
	// Header has the value of each of the [HeaderAttributes], in their order, and "" for the identifying ones.
	Header [len(HeaderAttributes)]string
}

// Traits holds the facets that an index keeps for each image, because they would make too many classes.
type Traits struct {
	// Confidence and Age may be [Unknown].
	Confidence float64
	Age        int16
	Flaws      Flaws
}

// Facets returns what the indexes in memory know of the image.
func (i *Instance) Facets() Facets {
	code, confidence := i.Tag()
	if !i.Tagged() {
		confidence = Unknown
	}
	class := Class{Profile: Profile{Kind: i.Kind, Archive: i.Archive}, Code: code}
	for n, attribute := range HeaderAttributes {
		if !attribute.Identifying {
			class.Header[n] = attribute.Value(i)
		}
	}
	return Facets{
		Instance: i.ID,
		Class:    class,
		Traits:   Traits{Confidence: confidence, Age: int16(i.Age()), Flaws: i.Flaws()},
		Date:     i.StudyDate,
		Patient:  i.PatientKey(),
	}
}

// AdmitsRecord tells whether an image passes the filter. It does not test Says, since a record has no report text.
func (f *Filter) AdmitsRecord(i *Instance) bool {
	for _, attribute := range HeaderAttributes {
		if attribute.Identifying && !among(f.Header[attribute.Name], attribute.Value(i)) {
			return false
		}
	}
	otherPatient := f.PatientID != "" && f.PatientID != i.Patient.ID
	otherStudy := f.StudyUID != "" && f.StudyUID != i.StudyInstanceUID
	otherName := f.Name != nil && !f.Name.Matches(i.Patient.Name)
	otherConfusion := f.Confusion != "" && f.Confusion != i.Confusion()
	notCollected := f.Collection != "" && !i.IsIn(f.Collection)
	if otherPatient || otherStudy || otherName || otherConfusion || notCollected {
		return false
	}
	for _, term := range f.Findings {
		if !term.Admits(i.Findings) {
			return false
		}
	}
	return f.admitsFacets(i.Facets())
}

// Admits is [Filter.AdmitsRecord] for an index in memory. It goes by Found for the database's terms.
func (f *Filter) Admits(image Facets) bool {
	if f.NeedsDatabase() && !f.Found.Has(image.Instance) {
		return false
	}
	return f.admitsFacets(image)
}

func (f *Filter) admitsFacets(image Facets) bool {
	if slices.Contains(f.NotPatients, image.Patient) {
		return false
	}
	return f.AdmitsClass(image.Class) && f.AdmitsDate(image.Date) && f.AdmitsTraits(image.Traits)
}

// NeedsDatabase tells whether the filter has any of the database's terms.
func (f *Filter) NeedsDatabase() bool {
	testsOtherTables := f.Name != nil || len(f.Findings) > 0 || len(f.Says) > 0 || f.Collection != ""
	return f.HasIdentifier() || f.Confusion != "" || testsOtherTables
}

// HasIdentifier tells whether the filter names a patient or a study by an ID, a number or a UID.
func (f *Filter) HasIdentifier() bool {
	for _, attribute := range HeaderAttributes {
		if attribute.Identifying && f.Header[attribute.Name] != nil {
			return true
		}
	}
	return f.PatientID != "" || f.StudyUID != ""
}

// AdmitsClass tells whether the images of a class can pass the filter.
func (f *Filter) AdmitsClass(c Class) bool { return f.AdmitsProfile(c.Profile) && f.AdmitsCode(c.Code) }

// AdmitsCode tells whether the images with a tag can pass the filter.
func (f *Filter) AdmitsCode(code irma.Code) bool {
	return code.Matches(f.Code) && (f.Shows == nil || slices.ContainsFunc(f.Shows, code.Matches))
}

// AdmitsProfile tells whether the images with a profile can pass the filter.
func (f *Filter) AdmitsProfile(p Profile) bool {
	if !f.AdmitsKind(p.Kind) || !among(f.Archives, p.Archive) {
		return false
	}
	for n := range HeaderAttributes {
		attribute := &HeaderAttributes[n]
		if !attribute.Identifying && !among(f.Header[attribute.Name], p.Header[n]) {
			return false
		}
	}
	return true
}

// AdmitsKind tells whether the images of a kind can pass the filter.
func (f *Filter) AdmitsKind(kind Kind) bool { return among(f.Kinds, kind) }

// AdmitsTraits tells whether an image's traits pass the filter.
func (f *Filter) AdmitsTraits(t Traits) bool {
	hasFlaw := f.Flaws == 0 || f.Flaws&t.Flaws != 0
	return hasFlaw && f.Age.Has(int(t.Age)) && f.Confidence.Has(t.Confidence)
}

// TestsTraits tells whether [Filter.AdmitsTraits] can leave anything out.
func (f *Filter) TestsTraits() bool { return f.Age != nil || f.Confidence != nil || f.Flaws != 0 }

// AdmitsDate tells whether a study date passes the filter.
func (f *Filter) AdmitsDate(date string) bool {
	first, last, bounded := f.Dates()
	return !bounded || (first <= date && date <= last)
}

// Dates returns the first and the last study date that pass, if the filter bounds them at all.
// The empty date of an undated study sorts before any first date.
func (f *Filter) Dates() (first, last string, bounded bool) {
	if f.Undated {
		return "", "", true
	}
	return cmp.Or(f.From, "00000001"), cmp.Or(f.To, "99999999"), f.From != "" || f.To != ""
}

// DateNumber returns a date, YYYYMMDD, as a number that sorts as the date does. The empty date is 0.
func DateNumber(date string) int32 {
	n, _ := strconv.ParseInt(date, 10, 32)
	return int32(n)
}

// OnlyTestsClass tells whether [Filter.AdmitsClass] alone decides what passes.
func (f *Filter) OnlyTestsClass() bool {
	_, _, bounded := f.Dates()
	return !bounded && f.NotPatients == nil && !f.TestsTraits() && !f.NeedsDatabase()
}

// NeedsFilling tells whether the filter tests anything that is filled in the background after an upgrade.
// It then misses the images that have not been filled yet.
func (f *Filter) NeedsFilling() bool {
	for name, accepted := range f.Header {
		// Every version has stored the modality.
		if accepted != nil && name != "modality" {
			return true
		}
	}
	return f.TestsTraits() || f.PatientID != "" || f.Name != nil || f.Confusion != ""
}

// among treats a nil list as the list of all values.
func among[T comparable](accepted []T, value T) bool {
	return accepted == nil || slices.Contains(accepted, value)
}
