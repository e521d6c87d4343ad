package radiographs

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// ParseCorrection reads what a person says of an image: a whole code, or words such as "left knee lateral".
// Either must be made of known terms, so that a slip of the keys does not reach a patient's record.
func (r *Radiographs) ParseCorrection(text string) (irma.Code, error) {
	code, err := irma.ParseCode(text)
	// A word of 13 letters has the form of a code too, but no digit.
	isCode := err == nil && strings.ContainsFunc(text, unicode.IsDigit)
	if !isCode && vocabulary.HasWords(text) {
		code, err = r.Vocabulary().Code(text)
	}
	if err != nil {
		return code, err
	}
	if code.IsUnknown() {
		return code, errors.New("it states nothing; to take a correction back, withdraw it")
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
	ctx context.Context, i *record.Instance, code irma.Code, by record.Editor,
) (*record.Instance, error) {
	return r.addWork(ctx, i, record.Act{Code: &code}, by)
}

// WithdrawCorrection takes back the person's code that is in force, so that the model's answer counts again.
func (r *Radiographs) WithdrawCorrection(
	ctx context.Context, i *record.Instance, by record.Editor,
) (*record.Instance, error) {
	if i.Kind == record.Radiograph && i.Correction == nil && by.Seen == "" {
		return i, nil
	}
	return r.addWork(ctx, i, record.Act{Withdrawn: true}, by)
}

func (r *Radiographs) addWork(
	ctx context.Context, i *record.Instance, act record.Act, by record.Editor,
) (*record.Instance, error) {
	if i.Kind != record.Radiograph {
		return nil, ErrNotRadiograph
	}
	return r.parts.Catalogue.AddWork(ctx, i, by, catalogue.WorkOn(record.TagTopic, act))
}

// correctionIn returns the correction that is in force, or nil.
func correctionIn(history record.History) *record.Correction {
	work := history.InForce(record.TagTopic)
	// An earlier version accepted a code that states nothing.
	if work == nil || work.Code.IsUnknown() {
		return nil
	}
	return &record.Correction{Code: *work.Code, By: work.By, At: work.At}
}
