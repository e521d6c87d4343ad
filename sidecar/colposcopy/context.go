package colposcopy

import (
	"context"
	"errors"
	"path"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// MaxSiblings bounds the photographs of one examination or patient that are looked at.
const MaxSiblings = 1000

// siblings returns the cervigrams of an image's examination, itself included.
func (c Clinic) siblings(ctx context.Context, i *store.Instance) ([]*store.Instance, error) {
	s := store.Selection{Study: i.StudyInstanceUID, Patient: i.PatientKey()}
	s.Kinds, s.Archives = []string{intake.Cervigram}, []string{i.Archive}
	return c.Catalogue.Store.Instances(ctx, s, MaxSiblings)
}

// SetFindings changes the findings of an image's examination, for all its photographs, even those still to come.
func (c Clinic) SetFindings(ctx context.Context, i *store.Instance, edit func(findings.Findings) findings.Findings) error {
	if i.Kind != intake.Cervigram {
		return ErrNotCervigram
	}
	siblings, err := c.siblings(ctx, i)
	for _, sibling := range siblings {
		err := c.edit(ctx, sibling, func(r *revision) error {
			r.Findings = edit(r.Findings)
			return nil
		})
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return err
}

// SetStage records a person's word on the stage of one photograph. It outranks the header.
func (c Clinic) SetStage(ctx context.Context, i *store.Instance, stage cervigram.Stage, by string) error {
	return c.edit(ctx, i, func(r *revision) error {
		r.Stage, r.StageBy = stage, by
		return nil
	})
}

// Record applies a row of a table to the images that it names, which are of one study. An empty cell changes nothing.
func (c Clinic) Record(ctx context.Context, images []*store.Instance, row findings.Row, by string) (err error) {
	done := map[[2]string]bool{}
	for _, i := range images {
		if examination := [2]string{i.Archive, i.PatientKey()}; !done[examination] {
			done[examination], err = true, c.SetFindings(ctx, i, row.Over)
		}
		if err == nil && row.Stage != nil {
			err = c.SetStage(ctx, i, *row.Stage, by)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func foldPath(name string) string {
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// FileName returns the name by which a table finds an imported file: without its folders, in lower case.
func FileName(source string) string {
	_, name := path.Split(foldPath(source))
	return name
}

// NamesFile tells whether a table's cell, which may be empty, can mean an imported file: one path ends in the other.
func NamesFile(cell, source string) bool {
	return cell == "" || (source != "" && (strings.HasSuffix(foldPath(source), foldPath(cell)) || strings.HasSuffix(foldPath(cell), foldPath(source))))
}
