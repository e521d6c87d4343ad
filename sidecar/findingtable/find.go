package findingtable

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// match is the images that a row names.
type match struct {
	images []*record.Instance
	// byImage tells that the row names an image, and not a whole study.
	byImage bool
	// unused says why the row cannot be used, or is "".
	unused string
}

// find returns the images within a filter that a key names.
func (l Loader) find(ctx context.Context, k key, within record.Filter) (found match, err error) {
	for _, spelling := range sheet.Spellings(k.file) {
		k.file = spelling
		found, err = l.findAsSpelt(ctx, k, within)
		if err != nil || len(found.images) > 0 {
			break
		}
	}
	return found, err
}

// findAsSpelt is [Loader.find] for just the spelling that the key's file has.
func (l Loader) findAsSpelt(ctx context.Context, k key, within record.Filter) (match, error) {
	selection := record.Selection{Filter: within, UID: k.image, Study: k.study, Source: record.SourceKey(k.file)}
	if k.uid != "" {
		selection.UID = k.uid
	}
	if k.accession != "" {
		selection.Header = map[string][]string{record.AccessionAttribute: {k.accession}}
		selection.PatientID = k.patientID
	}
	images, err := l.Catalogue.List(ctx, selection, catalogue.MaxStudyImages)
	if err != nil {
		return match{}, err
	}
	if len(images) == 0 && k.uid != "" && (k.study == "" || k.study == k.uid) {
		ofStudy, err := l.find(ctx, key{study: k.uid}, within)
		if err != nil || len(ofStudy.images) > 0 {
			return ofStudy, err
		}
	}
	if k.file != "" {
		images = slices.DeleteFunc(images, func(i *record.Instance) bool { return !i.MayBeFrom(k.file) })
	}
	m := match{byImage: selection.UID != "" || k.file != "", unused: whyNotOneCase(k, images)}
	for _, i := range images {
		m.images = append(m.images, identityOf(i))
	}
	return m, nil
}

// identityOf returns the part of a record that says which image it is. A large table's whole records would fill the
// memory.
func identityOf(i *record.Instance) *record.Instance {
	return &record.Instance{
		ID:       i.ID,
		Archive:  i.Archive,
		Instance: i.Instance,
		Kind:     i.Kind,
		Patient:  record.Patient{Issuer: i.Patient.Issuer, ID: i.Patient.ID},
		Pixels:   i.Pixels,
	}
}

// whyNotOneCase says why the images that a key finds are not those of one case, or returns "".
// Several archives may hold the one study, and each may have its own ID for the patient.
func whyNotOneCase(k key, images []*record.Instance) string {
	differ := func(property func(*record.Instance) string) bool {
		return slices.ContainsFunc(images, func(i *record.Instance) bool { return property(i) != property(images[0]) })
	}
	severalStudies := differ(func(i *record.Instance) string { return i.StudyInstanceUID })
	severalPatients := differ((*record.Instance).PatientKey)
	severalDays := differ(func(i *record.Instance) string { return i.StudyDate })
	mixesPatients := severalPatientsInOneArchive(images) || (severalStudies && severalPatients)
	switch {
	case len(images) == 0 && k.patientID != "":
		return "no image with that accession number and that patient ID is indexed"
	case len(images) == 0:
		return "no such image is indexed"
	case mixesPatients && k.accession != "":
		return "several patients have that accession number; add a column patient_id, or use the study's UID"
	case severalDays && severalStudies && k.accession != "":
		return "studies of several days have that accession number; use the study's UID"
	case severalStudies && k.file != "":
		const format = "%d files of different examinations have that name; add its folder, or use the UID"
		return fmt.Sprintf(format, len(images))
	case severalStudies && k.accession == "":
		return "images of different studies have that UID; name the archive, or add the study's UID"
	case mixesPatients:
		return "images of several patients match; use each image's UID"
	}
	return ""
}

func severalPatientsInOneArchive(images []*record.Instance) bool {
	patientIn := map[string]string{}
	for _, i := range images {
		if patient, seen := patientIn[i.Archive]; seen && patient != i.PatientKey() {
			return true
		}
		patientIn[i.Archive] = i.PatientKey()
	}
	return false
}

// has tells whether any of the images is of a kind.
func (m match) has(kind record.Kind) bool {
	return slices.ContainsFunc(m.images, func(i *record.Instance) bool { return i.Kind == kind })
}

// targets returns the images on which a row's change is made: all of them, or one of each examination.
func (m match) targets() []*record.Instance {
	if m.byImage {
		return m.images
	}
	var targets []*record.Instance
	for _, i := range m.images {
		sameExamination := func(other *record.Instance) bool {
			return other.Archive == i.Archive && other.Kind == i.Kind && other.StudyInstanceUID == i.StudyInstanceUID
		}
		if !slices.ContainsFunc(targets, sameExamination) {
			targets = append(targets, i)
		}
	}
	return targets
}
