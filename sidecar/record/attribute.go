package record

import (
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// HeaderAttribute is a DICOM attribute by which lists and searches can be filtered.
type HeaderAttribute struct {
	// Name is that of its query parameter, of its flag on the command line, and of its column in the table instances.
	Name string
	Tag  tag.Tag
	// Help describes the flag.
	Help string
	// Normalise spells a value as the catalogue does, be it from a header or typed by a person.
	Normalise func(string) string
	// Identifying marks an attribute that names one patient or study. The database finds its values, as they are too
	// many for the indexes in memory. They are kept out of URLs, and the audit log notes each look-up.
	Identifying bool
	// field returns the value from a record that has another field for it. It may be nil.
	field func(*Instance) string
}

// HeaderAttributes lists the attributes that filters can test. Intake, the store, the indexes and the command line all
// work from this table. With a new row, raise [LookupVersion], add a migration with its column and index, and add a
// parameter to api.Filters.
var HeaderAttributes = [...]HeaderAttribute{
	{
		Name:      "modality",
		Tag:       tag.Modality,
		Help:      "only these `modalities`, such as CR,DX",
		Normalise: upperCase,
		field:     func(i *Instance) string { return i.Modality },
	},
	{
		Name:      StationAttribute,
		Tag:       tag.StationName,
		Help:      "only images from the station with this `name`",
		Normalise: strings.TrimSpace,
		field:     func(i *Instance) string { return i.Header.StationName },
	},
	{
		Name:      SexAttribute,
		Tag:       tag.PatientSex,
		Help:      "only patients of this `sex`: F, M or O",
		Normalise: upperCase,
	},
	{
		Name:        AccessionAttribute,
		Tag:         tag.AccessionNumber,
		Help:        "only the study with this accession `number`",
		Normalise:   strings.TrimSpace,
		Identifying: true,
	},
}

// LookupVersion grows whenever filters need something new of an image. The stored images that have an earlier version
// are then filled in the background.
const LookupVersion = 2

// These are the names of the attributes that other code asks for.
const (
	StationAttribute   = "station"
	SexAttribute       = "sex"
	AccessionAttribute = "accession"
	ageAttribute       = "age"
)

// KeptAttributes lists all that [Instance.Attributes] keeps. PatientAge is no filter by itself; see [Instance.Age].
var KeptAttributes = append(
	HeaderAttributes[:],
	HeaderAttribute{Name: ageAttribute, Tag: tag.PatientAge, Normalise: upperCase},
)

func upperCase(value string) string { return strings.ToUpper(strings.TrimSpace(value)) }

// Value returns the attribute of an image, or "" if it is empty or has not been read.
func (a *HeaderAttribute) Value(i *Instance) string {
	if a.field != nil && a.field(i) != "" {
		return a.field(i)
	}
	return i.Attributes[a.Name]
}

// Attribute returns the value of the one of the [HeaderAttributes] that has a name.
func (i *Instance) Attribute(name string) string {
	for _, attribute := range HeaderAttributes {
		if attribute.Name == name {
			return attribute.Value(i)
		}
	}
	return ""
}

// LacksAttributes tells that the version which indexed the image did not keep all of the [KeptAttributes], and that
// some have not been read since.
func (i *Instance) LacksAttributes() bool {
	for _, attribute := range KeptAttributes {
		_, read := i.Attributes[attribute.Name]
		if !read && attribute.Value(i) == "" {
			return true
		}
	}
	return false
}
