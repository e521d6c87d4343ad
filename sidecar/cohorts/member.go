package cohorts

import (
	"context"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// pooledAge stands for every age from 90 years on, as so few people are older that their age could name them.
const pooledAge = 90

// otherValue stands for a value that is none of the known terms, and so could be any text.
const otherValue = "other"

// knownModalities are those of radiographs and photographs (PS3.3 C.7.3.1.1.1).
var knownModalities = []string{"", "CR", "DX", "MG", "RG", "IO", "PX", "RF", "XA", "OT", "SC", "XC", "ES", "GM"}

// knownSexes are the values of PatientSex (PS3.3 table C.7-1).
var knownSexes = []string{"F", "M", "O"}

// Member is what a cohort says of one image. It is a list of what may leave Akin: nothing gets into an export unless it
// is added here, and [Cohorts.Pseudonymise] must deal with each field.
type Member struct {
	PatientID string
	StudyUID  string
	SeriesUID string
	UID       string
	// StudyDate is YYYYMMDD, or "".
	StudyDate string
	// Sex is M, F, O or "".
	Sex string
	// Age is in whole years at the study, or nil.
	Age      *int
	Station  string
	Modality string

	// Findings has only those that were asked for by name, since Akin cannot tell what a number or a category means.
	Findings record.NamedFindings

	// Identity is nil under a pseudonym.
	Identity *Identity

	// The remaining fields cannot identify anyone.
	Archive       string
	Kind          record.Kind
	Rows, Columns int
	// Tag is nil unless the image is a tagged radiograph.
	Tag *Tag
	// Cervigram is nil for another kind.
	Cervigram *Cervigram
}

// Identity is what only a cohort with real identifiers says.
type Identity struct {
	Issuer, Name, BirthDate string
	AccessionNumber         string
	SeriesDescription       string
}

// Tag is a radiograph's tag.
type Tag struct {
	Code       irma.Code
	Confidence float64
	// ByPerson tells that a person corrected the image, or taught it.
	ByPerson bool
}

// Cervigram is the stage of a photograph and the findings of its examination, without their note.
type Cervigram struct {
	Stage     string
	Histology string
	HPV       string
	Swede     *int
	// Marking is the newest that a person has confirmed, without its author, or nil.
	Marking *cervigram.Marking
}

// Describe returns an image as a member, with its real identifiers. The error is [record.ErrNotFound] if the image has
// just been removed.
func (c *Cohorts) Describe(ctx context.Context, i *record.Instance) (Member, error) {
	m := Member{
		PatientID: i.Patient.ID,
		StudyUID:  i.StudyInstanceUID,
		SeriesUID: i.SeriesInstanceUID,
		UID:       i.SOPInstanceUID,
		StudyDate: i.StudyDate,
		Station:   i.Attribute(record.StationAttribute),
		Modality:  i.Modality,
		Identity: &Identity{
			Issuer:            i.Patient.Issuer,
			Name:              i.Patient.Name,
			BirthDate:         i.Patient.BirthDate,
			AccessionNumber:   i.Attribute(record.AccessionAttribute),
			SeriesDescription: i.Header.SeriesDescription,
		},
		Archive: i.Archive,
		Kind:    i.Kind,
		Rows:    i.Rows,
		Columns: i.Columns,
	}
	sex := i.Attribute(record.SexAttribute)
	if slices.Contains(knownSexes, sex) {
		m.Sex = sex
	}
	age := i.Age()
	if age != record.Unknown {
		m.Age = &age
	}
	if i.Tagged() {
		code, confidence := i.Tag()
		m.Tag = &Tag{Code: code, Confidence: confidence, ByPerson: i.Correction != nil || i.Taught != nil}
	}
	if i.Kind == record.Cervigram {
		known, err := c.parts.Cervigrams.Case(ctx, i)
		if err != nil {
			return Member{}, err
		}
		m.Cervigram = &Cervigram{
			Stage:     known.Stage.String(),
			Histology: known.Findings.Histology,
			HPV:       known.Findings.HPV,
			Swede:     known.Findings.Swede,
			Marking:   newestConfirmed(known.Markings),
		}
	}
	return m, nil
}

// AddFindings gives the member of an image those of its findings that have one of some names.
func (m *Member) AddFindings(i *record.Instance, names []string) {
	m.Findings = record.NamedFindings{}
	for _, name := range names {
		if value, has := i.Findings[name]; has {
			m.Findings[name] = value
		}
	}
}

// Pseudonymise takes from the member of an image all that could tell who the patient is.
func (c *Cohorts) Pseudonymise(m *Member, i *record.Instance) {
	m.Identity = nil
	m.PatientID = c.pseudonyms.ofPatient(i.PatientKey()).String()
	m.StudyUID = c.pseudonyms.ofUID(m.StudyUID)
	m.SeriesUID = c.pseudonyms.ofUID(m.SeriesUID)
	m.UID = c.pseudonyms.ofUID(m.UID)
	m.StudyDate = c.pseudonyms.shift(i.PatientKey(), m.StudyDate)
	m.Station = c.pseudonyms.ofStation(m.Station)
	if m.Age != nil {
		m.Age = new(min(*m.Age, pooledAge))
	}
	if !slices.Contains(knownModalities, m.Modality) {
		m.Modality = otherValue
	}
	if m.Cervigram != nil && !findings.IsKnownHistology(m.Cervigram.Histology) {
		m.Cervigram.Histology = otherValue
	}
	if m.Cervigram != nil && m.Cervigram.Marking != nil {
		m.Cervigram.Marking = new(withOnlyKnownTypes(*m.Cervigram.Marking))
	}
	for name, value := range m.Findings {
		switch {
		case value.Text != "":
			m.Findings[name] = record.FindingValue{Text: otherValue}
		case name == record.HistologyName && m.Cervigram != nil:
			m.Findings[name] = record.FindingValue{Category: m.Cervigram.Histology}
		}
	}
}
