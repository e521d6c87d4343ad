package radiographs

import (
	"context"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// ParseCorrection reads the code that a person gives an image. It must be made of known terms, so that a slip of the
// keys does not reach a patient's record.
func (r *Radiographs) ParseCorrection(text string) (irma.Code, error) {
	code, err := irma.ParseCode(text)
	if err != nil {
		return code, err
	}
	return code, CheckTerms(r.parts.Hierarchy, code)
}

// CheckTerms returns an error if a code has a term that is not in a hierarchy.
func CheckTerms(hierarchy *irma.Hierarchy, code irma.Code) error {
	// Scoring a code against itself walks every axis down the hierarchy.
	_, err := hierarchy.Error(code, code)
	return err
}

// Correct records a person's code for an image. It outranks the model and the header, is learnt from, and replaces
// the image's report.
func (r *Radiographs) Correct(
	ctx context.Context, image *record.Instance, code irma.Code, by string,
) (*record.Instance, error) {
	return r.parts.Catalogue.Change(ctx, image, func(_ context.Context, i *record.Instance) (catalogue.Update, error) {
		if i.Kind != record.Radiograph {
			return catalogue.Update{}, ErrNotRadiograph
		}
		i.Correction = &record.Correction{Code: code, By: by, At: time.Now().UTC()}
		candidate := r.reportCandidate(i)
		candidate.Requested = true
		return catalogue.Update{Reports: []outbox.Candidate{candidate}}, nil
	})
}
