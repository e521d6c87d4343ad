package cervigrams

import (
	"context"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// clinicalContext returns an image's stage and findings. A person's word on the stage outranks the header.
func clinicalContext(i *record.Instance, work record.History) record.ClinicalContext {
	clinical := record.ClinicalContext{Stage: i.Stage}
	if w := work.InForce(record.StageTopic); w != nil {
		clinical.Stage = *w.Stage
		clinical.StageBy = w.By
	}
	clinical.Findings = record.CervigramFindingsIn(work.Findings(record.FindingsTopic))
	return clinical
}

// SuggestedStage returns the stage that the photograph's colours suggest, if neither its header nor a person has given
// one. It is only shown: nothing stores it, reports it or searches by it.
func (c *Case) SuggestedStage() cervigram.Stage {
	given := c.Stage != cervigram.UnknownStage || c.StageBy != ""
	if given || len(c.Look) != cervigram.KeyLength {
		return cervigram.UnknownStage
	}
	return (*cervigram.Key)(c.Look).SuggestedStage()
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

// SetFindings replaces the histology, the HPV result, the Swede score and the note of an image's examination.
// Its findings of other names stay.
func (c *Cervigrams) SetFindings(
	ctx context.Context, i *record.Instance, found record.Findings, by record.Editor,
) (*record.Instance, error) {
	if i.Kind != record.Cervigram {
		return nil, ErrNotCervigram
	}
	return c.catalogue.ChangeFindings(ctx, i, record.FindingsChange{Study: found.Named()}, by)
}

// SpellFindings implements [catalogue.FindingRules].
func (c *Cervigrams) SpellFindings(change record.FindingsChange) (record.FindingsChange, error) {
	return findings.SpellChange(change)
}
