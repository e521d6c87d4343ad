package catalogue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// maxFindings is the most findings that an image, or a study, may have.
const maxFindings = 500

// FindingRules is implemented by a [Kind] that gives some findings a meaning. Its images are described again when their
// findings change. Those of other kinds only have their records rewritten, which is much quicker.
type FindingRules interface {
	// SpellFindings checks a change, and returns it with the kind's own findings in their one spelling.
	SpellFindings(record.FindingsChange) (record.FindingsChange, error)
}

// SpellFindings checks a change of the findings of a kind of image, and returns it as it would be stored.
// The error is a [record.InvalidFinding].
func (c *Catalogue) SpellFindings(kind record.Kind, typed record.FindingsChange) (record.FindingsChange, error) {
	var spelt record.FindingsChange
	var err error
	spelt.Image, err = typed.Image.Spell()
	if err != nil {
		return spelt, err
	}
	spelt.Study, err = typed.Study.Spell()
	if err != nil {
		return spelt, err
	}
	if rules, hasRules := c.kinds[kind].(FindingRules); hasRules {
		return rules.SpellFindings(spelt)
	}
	return spelt, nil
}

// FindingUses lists the names of the findings that the images of a filter's kinds and archives have.
func (c *Catalogue) FindingUses(ctx context.Context, within record.Filter) ([]*record.FindingUse, error) {
	return c.db.FindingUses(ctx, within.Kinds, within.Archives)
}

// ChangeFindings changes the findings of an image and of its study, and returns the image's record once that shows
// them. Those of the study hold for all its images of that kind, even those that are still to come.
// It is refused with a [record.Overtaken] if it would take the place of something that the person has not seen.
func (c *Catalogue) ChangeFindings(
	ctx context.Context, image *record.Instance, change record.FindingsChange, by record.Editor,
) (*record.Instance, error) {
	refusals, err := c.ChangeManyFindings(ctx, []FindingsEdit{{Image: image, Change: change}}, by)
	if err != nil {
		return nil, err
	}
	if refusals[0] != nil {
		return nil, refusals[0]
	}
	return c.recordAfterWork(ctx, image)
}

// FindingsEdit is a change of findings, with the image that it is made on.
type FindingsEdit struct {
	Image  *record.Instance
	Change record.FindingsChange
	// FromTable tells that the change is a row of a table. A value that a table gave last time is then passed over, so
	// that loading a table again does not undo what people have changed since.
	FromTable bool
}

// ChangeManyFindings is [Catalogue.ChangeFindings] for some edits in one transaction, in their order.
// It returns for each edit nil, or the reason why that one was refused.
func (c *Catalogue) ChangeManyFindings(
	ctx context.Context, edits []FindingsEdit, by record.Editor,
) (refusals []error, err error) {
	refusals = make([]error, len(edits))
	var behind []int64
	err = c.db.Update(ctx, func(tx *store.Tx) error {
		for n, edit := range edits {
			work, err := c.workOfEdit(ctx, tx, edit, by)
			if isRefusal(err) {
				refusals[n] = err
				continue
			}
			if err != nil {
				return err
			}
			ids, err := c.saveFindings(ctx, tx, work)
			if err != nil {
				return err
			}
			behind = append(behind, ids...)
		}
		for kind := range c.kinds {
			c.followCommit(ctx, tx, kind)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// The work is saved, so it must show even if the caller has hung up.
	return refusals, c.catchUp(context.WithoutCancel(ctx), behind)
}

// isRefusal tells that an error concerns one edit, and is no failure of the database.
func isRefusal(err error) bool {
	_, invalid := errors.AsType[record.InvalidFinding](err)
	_, conflict := errors.AsType[record.Conflict](err)
	_, overtaken := errors.AsType[record.Overtaken](err)
	_, blocked := errors.AsType[record.Blocked](err)
	return invalid || conflict || overtaken || blocked || errors.Is(err, record.ErrNotFound)
}

// workOfEdit returns the signed work that makes an edit. There is none for findings that would stay as they are.
func (c *Catalogue) workOfEdit(
	ctx context.Context, tx *store.Tx, edit FindingsEdit, by record.Editor,
) ([]*record.Work, error) {
	i, err := recordToWorkOn(ctx, tx, edit.Image)
	if err != nil {
		return nil, err
	}
	if i.PatientKey() != edit.Image.PatientKey() {
		return nil, record.Conflict("the image has just moved to another patient; look at it again")
	}
	change, err := c.SpellFindings(i.Kind, edit.Change)
	if err != nil {
		return nil, err
	}
	history, err := tx.History(ctx, i.Archive, i.Pixels)
	if err != nil {
		return nil, err
	}
	history = history.For(i)

	studyTopic := record.StudyFindingsTopic(i.Kind)
	ofImage, err := actOfChange(history, record.ImageFindingsTopic, change.Image, edit.FromTable)
	if err != nil {
		return nil, err
	}
	ofStudy, err := actOfChange(history, studyTopic, change.Study, edit.FromTable)
	if err != nil {
		return nil, err
	}
	var work []*record.Work
	if ofImage != nil {
		work = append(work, record.NewWork(i, record.ImageFindingsTopic, *ofImage))
		if ofStudy == nil && history.InForce(studyTopic) == nil {
			ofStudy = new(record.FindingsAct(studyTopic, nil))
			ofStudy.Placeholder = true
		}
	}
	if ofStudy != nil {
		images, err := examinationOf(i).images(ctx, tx.Queries)
		if err != nil {
			return nil, err
		}
		for _, image := range images {
			work = append(work, studyFindingsOn(image, *ofStudy))
		}
	}
	return work, signAfter(history, i, work, by)
}

// actOfChange returns the act that has all the findings of a topic after a change, or nil if it brings no news.
func actOfChange(
	history record.History, topic string, change record.NamedFindings, fromTable bool,
) (*record.Act, error) {
	fromTables := history.FindingsFromTables(topic)
	if fromTable {
		change = change.NotIn(fromTables)
		maps.Copy(fromTables, change)
	}
	before := history.Findings(topic)
	after := before.With(change)
	// A new cell is recorded even if it agrees with the findings, or it would count as new again after an edit.
	hasNewCells := fromTable && len(change) > 0
	if after.Equal(before) && !hasNewCells {
		return nil, nil
	}
	if len(after) > maxFindings {
		return nil, record.InvalidFinding(fmt.Sprintf("an image or a study can have at most %d findings", maxFindings))
	}
	act := record.FindingsAct(topic, after)
	act.FromTables = fromTables
	return &act, nil
}

// saveFindings stores work that gives findings. It returns the IDs of the images that do not show it yet.
func (c *Catalogue) saveFindings(ctx context.Context, tx *store.Tx, work []*record.Work) (behind []int64, err error) {
	var pictures []string
	for _, w := range work {
		if err := tx.InsertWork(ctx, w); err != nil {
			return nil, err
		}
		if !slices.Contains(pictures, w.Pixels) {
			pictures = append(pictures, w.Pixels)
		}
	}
	for _, pixels := range pictures {
		ids, err := c.showFindings(ctx, tx, work[0].Archive, pixels)
		if err != nil {
			return nil, err
		}
		behind = append(behind, ids...)
	}
	return behind, nil
}

// showFindings puts a picture's findings in the records of its images. It marks those that must be described again as
// behind instead, and returns their IDs.
//
// It needs no image's lock. A change that is under way finds that there is new work, and starts again.
func (c *Catalogue) showFindings(ctx context.Context, tx *store.Tx, archive, pixels string) ([]int64, error) {
	images, err := tx.EveryInstanceOfPicture(ctx, archive, pixels)
	if err != nil {
		return nil, err
	}
	history, err := tx.History(ctx, archive, pixels)
	if err != nil {
		return nil, err
	}
	var behind []int64
	for _, i := range images {
		_, hasRules := c.kinds[i.Kind].(FindingRules)
		isOtherNews := func(w *record.Work) bool { return w.ID > i.LastWork && !w.IsFindings() }
		if hasRules || slices.ContainsFunc(history, isOtherNews) {
			behind = append(behind, i.ID)
			err = tx.MarkBehind(ctx, i.ID)
		} else {
			i.LastWork = history.LastID()
			i.ShowFindings(history.For(i))
			err = tx.SaveFindings(ctx, i)
		}
		if err != nil {
			return nil, err
		}
	}
	return behind, nil
}
