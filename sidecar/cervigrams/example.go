package cervigrams

import (
	"context"
	"image"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// Example is what a search starts from: words, or a photograph with or without a marking.
type Example struct {
	Words string
	Stage cervigram.Stage
	// Marking is nil for an unmarked photograph.
	Marking *record.Marking

	look cervigram.Key
	// patients has the keys of the photograph's patient, whose own cases are normally left out.
	patients []string
	// uid names the photograph if it is stored, as it is never among its own results.
	uid string
}

// MarkingChoice says which marking of a stored image a search starts from. The first field that is set decides.
// If none does, it is the newest marking that a person made and that has a region.
type MarkingChoice struct {
	// Drawn is a marking that is not stored.
	Drawn *cervigram.Marking
	ID    int64
	// Author chooses the marking that this person made in Akin, if there is one.
	Author string
}

// StoredExample makes the example of a stored image.
func (c *Cervigrams) StoredExample(ctx context.Context, i *record.Instance, choice MarkingChoice) (*Example, error) {
	known, err := c.currentCase(ctx, i)
	if err != nil {
		return nil, err
	}
	example := &Example{Stage: known.Stage, uid: i.SOPInstanceUID}
	copy(example.look[:], known.Look)
	example.patients, err = c.catalogue.PatientsOf(ctx, i.SOPInstanceUID)
	if err != nil {
		return nil, err
	}

	switch {
	case choice.Drawn != nil:
		photograph, err := c.catalogue.WorkingCopy(ctx, known.Image)
		if err != nil {
			return nil, err
		}
		return example, example.draw(photograph, known.Image.Size(), *choice.Drawn)
	case choice.ID != 0:
		example.Marking, err = known.Marking(choice.ID)
		return example, err
	}
	example.Marking = known.defaultMarking(choice.Author)
	return example, nil
}

// currentCase is [Cervigrams.Case], but first derives what is outdated.
func (c *Cervigrams) currentCase(ctx context.Context, i *record.Instance) (*Case, error) {
	known, err := c.Case(ctx, i)
	if err != nil || !known.outdated() {
		return known, err
	}
	i, err = c.catalogue.Refresh(ctx, i)
	if err != nil {
		return nil, err
	}
	return c.Case(ctx, i)
}

// defaultMarking returns an author's own marking, or else the newest that a person made and that has a region, or nil.
func (c *Case) defaultMarking(author string) *record.Marking {
	var newest *record.Marking
	for _, m := range c.Markings {
		if m.Author == author && m.MadeInAkin() {
			return m
		}
		searchable := !m.Proposal && len(m.Marking.Regions) > 0
		if searchable && (newest == nil || m.UpdatedAt.After(newest.UpdatedAt)) {
			newest = m
		}
	}
	return newest
}

// UploadedExample makes the example of a file, of which nothing is stored. The marking may be nil.
func (c *Cervigrams) UploadedExample(img *record.Image, drawn *cervigram.Marking) (*Example, error) {
	example := &Example{Stage: img.Stage, look: cervigram.Look(img.Photograph), patients: c.catalogue.PatientsOfFile(img)}
	if drawn == nil {
		return example, nil
	}
	return example, example.draw(img.Photograph, img.Size(), *drawn)
}

func (e *Example) draw(photograph image.Image, original image.Point, drawn cervigram.Marking) error {
	e.Marking = &record.Marking{Landmark: record.OwnLandmark, Size: original, Marking: Normalise(drawn)}
	return computeSignature(e.Marking, photograph)
}
