package catalogue

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// bringFindingsAlong stores the findings of an imported picture for the examination that it is about to be filed in.
// They show there once the image has been added. If one of them differs from that examination's, the image is put in
// ownStudy instead, and keptApart names the finding.
func (c *Catalogue) bringFindingsAlong(
	ctx context.Context, previous *record.Instance, img *record.Image, ownStudy string,
) (keptApart string, err error) {
	var behind []int64
	err = c.db.Update(ctx, func(tx *store.Tx) error {
		moved := c.refiled(previous, img)
		if err := checkBlocklist(ctx, tx.Queries, moved.Archive, moved.SOPInstanceUID, moved.PatientKey()); err != nil {
			return err
		}
		brought, err := studyFindingsThatFollow(ctx, tx.Queries, previous, moved)
		if err != nil {
			return err
		}
		var work []*record.Work
		work, keptApart, err = joinStudyFindings(ctx, tx.Queries, moved, brought)
		if keptApart != "" {
			moved.StudyInstanceUID = ownStudy
			work, _, err = joinStudyFindings(ctx, tx.Queries, moved, brought)
		}
		if err != nil {
			return err
		}

		history, err := tx.History(ctx, previous.Archive, previous.Pixels)
		if err != nil {
			return err
		}
		if ofImage := history.For(previous).Latest(record.ImageFindingsTopic); ofImage != nil {
			work = append(work, record.NewWork(moved, ofImage.Topic, ofImage.Act))
		}
		behind, err = saveMissingWork(ctx, tx, previous, work)
		return err
	})
	if err != nil {
		return "", err
	}
	if keptApart != "" {
		img.StudyInstanceUID = ownStudy
	}
	return keptApart, c.catchUp(ctx, behind)
}

// studyFindingsThatFollow returns the findings of the examination that a picture leaves, if that moves as a whole.
// They go with its last picture. A picture that was only misfiled leaves them behind, and the result is nil.
func studyFindingsThatFollow(
	ctx context.Context, q store.Queries, previous, moved *record.Instance,
) (*record.Work, error) {
	former := examinationOf(previous)
	stillThere, err := former.images(ctx, q)
	if err != nil || len(stillThere) > 1 {
		return nil, err
	}
	findings, err := former.findings(ctx, q)
	if err != nil {
		return nil, err
	}
	arrived, err := examinationOf(moved).images(ctx, q)
	if err != nil {
		return nil, err
	}

	topic := record.StudyFindingsTopic(previous.Kind)
	onOtherPictures := findings.Where(func(w *record.Work) bool { return w.Pixels != previous.Pixels })
	// A study that has its UID from the picture has never had another.
	wasAlone := len(onOtherPictures) == 0 || previous.Filing.VisitKey() == ""
	if !wasAlone && !slices.ContainsFunc(arrived, hasPictureIn(onOtherPictures)) {
		return nil, nil
	}
	return findings.Where(func(w *record.Work) bool { return w.Pixels == previous.Pixels }).InForce(topic), nil
}

// joinStudyFindings returns the work that adds some findings, which may be nil, to those of an image's examination.
// If the two differ in a finding, it returns the name of that instead.
func joinStudyFindings(
	ctx context.Context, q store.Queries, i *record.Instance, brought *record.Work,
) (work []*record.Work, differing string, err error) {
	if brought == nil || len(brought.AllFindings()) == 0 {
		return nil, "", nil
	}
	exam := examinationOf(i)
	images, err := exam.images(ctx, q)
	if err != nil {
		return nil, "", err
	}
	history, err := exam.findings(ctx, q)
	if err != nil {
		return nil, "", err
	}
	var present record.NamedFindings
	// The findings of an examination that has no images count no longer.
	if len(images) > 0 {
		present = history.Findings(brought.Topic)
	}
	joined, differing := present.Join(brought.AllFindings())
	if differing != "" || joined.Equal(present) {
		return nil, differing, nil
	}

	act := record.FindingsAct(brought.Topic, joined)
	act.FromTables = record.NamedFindings{}
	if len(present) > 0 {
		keepCellsOfTables(&act, history.InForce(brought.Topic))
	}
	keepCellsOfTables(&act, brought)
	act.By = brought.By
	act.At = brought.At
	// The joined findings must come last in the examination's history.
	if latest := history.Latest(brought.Topic); latest != nil && !latest.At.Before(act.At) {
		act.At = latest.At.Add(time.Millisecond)
	}
	return []*record.Work{studyFindingsOn(i, act)}, "", nil
}

// keepCellsOfTables gives joined findings the [record.Act.FromTables] of one of their parts. It leaves out the findings
// that the join has changed, since a table may correct what no person has edited.
func keepCellsOfTables(joined *record.Act, part *record.Work) {
	before := part.AllFindings()
	after := joined.AllFindings()
	for name, cell := range part.FromTables {
		if after[name].Equal(before[name]) {
			joined.FromTables[name] = cell
		}
	}
}
