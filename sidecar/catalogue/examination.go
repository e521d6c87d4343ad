package catalogue

import (
	"context"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// MaxStudyImages bounds how many images of one examination are looked at.
const MaxStudyImages = 1000

// examination is the images of one kind in one patient's study in one archive. The findings of a study belong to it,
// and are stored with each of its pictures.
type examination struct {
	kind                    record.Kind
	archive, patient, study string
}

func examinationOf(i *record.Instance) examination {
	return examination{kind: i.Kind, archive: i.Archive, patient: i.PatientKey(), study: i.StudyInstanceUID}
}

// examinationOfWork returns the examination in which work on an image of a kind was done.
func examinationOfWork(kind record.Kind, w *record.Work) examination {
	return examination{kind: kind, archive: w.Archive, patient: w.Patient, study: w.Study}
}

// images returns the examination's images that are in the catalogue.
func (e examination) images(ctx context.Context, q store.Queries) ([]*record.Instance, error) {
	selection := record.Selection{
		Filter:  record.Filter{Kinds: []record.Kind{e.kind}, Archives: []string{e.archive}},
		Study:   e.study,
		Patient: e.patient,
	}
	return q.Instances(ctx, selection, MaxStudyImages)
}

// ImagesOfExamination returns the images of the same kind that an image's archive has in its study and for its patient,
// newest first.
func ImagesOfExamination(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Instance, error) {
	return examinationOf(i).images(ctx, q)
}

// findings returns the work that gives the findings of the study, on any of its pictures.
func (e examination) findings(ctx context.Context, q store.Queries) (record.History, error) {
	return q.WorkInStudy(ctx, e.archive, e.patient, e.study, record.StudyFindingsTopic(e.kind))
}

// headerOf returns what an image's header says of its examination.
func headerOf(i *record.Instance) record.Examination {
	exam := record.Examination{Date: i.StudyDate, BirthDate: i.Patient.BirthDate}
	// The time and the accession number are among the attributes that the record keeps for its reports.
	// An image that cannot be reported has none of those.
	if subject, err := dicomio.Parse(i.Subject); err == nil {
		exam.Time = subject.Text(tag.StudyTime)
		exam.Accession = subject.Text(tag.AccessionNumber)
	}
	return exam
}

// studyFindingsOn returns the work that gives one image the findings of its study that are in an act.
func studyFindingsOn(i *record.Instance, act record.Act) *record.Work {
	act.Examination = headerOf(i)
	return record.NewWork(i, record.StudyFindingsTopic(i.Kind), act)
}
