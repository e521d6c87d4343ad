package cervigrams

import (
	"context"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// maxPhotographs bounds how many photographs of one examination, or of one patient, are looked at.
const maxPhotographs = 1000

// examination is one patient's study in one archive. Findings belong to it, and are stored with each of its pictures.
type examination struct{ archive, patient, study string }

func examinationOf(i *record.Instance) examination {
	return examination{i.Archive, i.PatientKey(), i.StudyInstanceUID}
}

// photographs returns the examination's cervigrams that are in the catalogue.
func (e examination) photographs(ctx context.Context, q store.Queries) ([]*record.Instance, error) {
	selection := record.Selection{
		Filter:  record.Filter{Kinds: []record.Kind{record.Cervigram}, Archives: []string{e.archive}},
		Study:   e.study,
		Patient: e.patient,
	}
	return q.Instances(ctx, selection, maxPhotographs)
}

func (e examination) findings(ctx context.Context, q store.Queries) (record.History, error) {
	return q.FindingsOf(ctx, e.archive, e.patient, e.study)
}

// headerOf returns what an image's header says of its examination.
func headerOf(i *record.Instance) record.Examination {
	exam := record.Examination{Date: i.StudyDate, BirthDate: i.Patient.BirthDate}
	// An image that cannot be reported has no subject.
	if subject, err := dicomio.Parse(i.Subject); err == nil {
		exam.Time = subject.Dataset.Text(tag.StudyTime)
		exam.Accession = subject.Dataset.Text(tag.AccessionNumber)
	}
	return exam
}

// findingsOn returns the work that gives one photograph the findings in an act.
func findingsOn(photograph *record.Instance, act record.Act) *record.Work {
	act.Examination = headerOf(photograph)
	return record.NewWork(photograph, record.FindingsTopic, act)
}

// clinicalContext returns an image's stage and findings. A person's word on the stage outranks the header.
func clinicalContext(i *record.Instance, work record.History) record.ClinicalContext {
	clinical := record.ClinicalContext{Stage: i.Stage}
	if w := work.InForce(record.StageTopic); w != nil {
		clinical.Stage = *w.Stage
		clinical.StageBy = w.By
	}
	if w := work.InForce(record.FindingsTopic); w != nil {
		clinical.Findings = *w.Findings
	}
	return clinical
}

// SetStage records a person's word on the stage of one photograph.
func (c *Cervigrams) SetStage(
	ctx context.Context, i *record.Instance, stage cervigram.Stage, by record.Editor,
) (*record.Instance, error) {
	if i.Kind != record.Cervigram {
		return nil, ErrNotCervigram
	}
	return c.catalogue.AddWork(ctx, i, by, catalogue.WorkOn(record.StageTopic, record.Act{Stage: &stage}))
}

// SetFindings replaces the findings of an image's examination. They hold for all its photographs, even those that
// are still to come.
func (c *Cervigrams) SetFindings(
	ctx context.Context, i *record.Instance, found record.Findings, by record.Editor,
) (*record.Instance, error) {
	return c.changeFindings(ctx, i, func(record.Findings) record.Findings { return found }, by)
}

func (c *Cervigrams) changeFindings(
	ctx context.Context, i *record.Instance, update func(earlier record.Findings) record.Findings, by record.Editor,
) (*record.Instance, error) {
	if i.Kind != record.Cervigram {
		return nil, ErrNotCervigram
	}
	return c.catalogue.AddWork(
		ctx,
		i,
		by,
		func(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Work, error) {
			history, err := q.History(ctx, i.Archive, i.Pixels)
			if err != nil {
				return nil, err
			}
			found := update(clinicalContext(i, history.For(i)).Findings)
			photographs, err := examinationOf(i).photographs(ctx, q)
			var work []*record.Work
			for _, photograph := range photographs {
				work = append(work, findingsOn(photograph, record.Act{Findings: &found}))
			}
			return work, err
		},
	)
}
