package cervigrams

import (
	"context"
	"errors"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// maxPhotographs bounds how many photographs of one examination, or of one patient, are looked at.
const maxPhotographs = 1000

// examinationOf selects the cervigrams that were taken in the same examination as an image, itself included.
func examinationOf(i *record.Instance) record.Selection {
	return record.Selection{
		Filter:  record.Filter{Kinds: []record.Kind{record.Cervigram}, Archives: []string{i.Archive}},
		Study:   i.StudyInstanceUID,
		Patient: i.PatientKey(),
	}
}

// SetStage records a person's word on the stage of one photograph. It outranks the header.
func (c *Cervigrams) SetStage(ctx context.Context, i *record.Instance, stage cervigram.Stage, by string) error {
	return c.edit(ctx, i, func(_ context.Context, ch *change) error {
		ch.Stage = stage
		ch.StageBy = by
		return nil
	})
}

// SetFindings replaces the findings of an image's examination. They hold for all its photographs, even those that
// are still to come.
func (c *Cervigrams) SetFindings(ctx context.Context, i *record.Instance, found record.Findings) error {
	return c.changeFindings(ctx, i, func(record.Findings) record.Findings { return found })
}

func (c *Cervigrams) changeFindings(
	ctx context.Context, i *record.Instance, update func(earlier record.Findings) record.Findings,
) error {
	if i.Kind != record.Cervigram {
		return ErrNotCervigram
	}
	photographs, err := c.catalogue.List(ctx, examinationOf(i), maxPhotographs)
	if err != nil {
		return err
	}
	for _, photograph := range photographs {
		err := c.edit(ctx, photograph, func(_ context.Context, ch *change) error {
			ch.Findings = update(ch.Findings)
			return nil
		})
		if err != nil && !errors.Is(err, record.ErrNotFound) {
			return err
		}
	}
	return nil
}

// inheritFindings gives a new photograph the findings that the others of its examination have.
// It runs in the transaction that adds the photograph, and so sees all that were set before.
func (ch *change) inheritFindings(ctx context.Context, tx *store.Tx) error {
	photographs, err := tx.Instances(ctx, examinationOf(ch.Image), maxPhotographs)
	if err != nil {
		return err
	}
	for _, photograph := range photographs {
		details, err := tx.CervigramDetails(ctx, photograph.ID)
		if err != nil {
			return err
		}
		ch.Findings = ch.Findings.Over(details.Findings)
	}
	return tx.SaveCervigramDetails(ctx, ch.CervigramDetails)
}
