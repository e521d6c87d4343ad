package radiographs

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// A pendingObjection is a person's word which shows that the model has learnt a systematic error of the headers. Until
// a model has learnt from it, it keeps that body part of like images out of reports.
//
// It is a note under the image's ID, so that it holds on every node and after a restart.
type pendingObjection struct {
	// Part is the body part that the model has learnt, as the package witness numbers it.
	Part int       `json:"part"`
	At   time.Time `json:"at"`
	// LearntBy is the version of the model that has learnt from it, or 0.
	LearntBy int `json:"learnt_by,omitempty"`
}

// objectionNotes has the pending objections.
func (r *Radiographs) objectionNotes() store.Notes { return r.parts.Store.Notes("objections") }

// settledNotes has the objections that a model has learnt from. They are pending again after a rollback.
func (r *Radiographs) settledNotes() store.Notes { return r.parts.Store.Notes("settled objections") }

// saveObjection notes the objection that people's present word on an image makes, or removes the one that it made.
func (r *Radiographs) saveObjection(ctx context.Context, tx *store.Tx, i *record.Instance) error {
	var note any
	part, objects := r.objectionIn(i)
	if objects {
		note = pendingObjection{Part: part, At: time.Now()}
	}
	name := strconv.FormatInt(i.ID, 10)
	if err := r.settledNotes().PutIn(ctx, tx, name, nil); err != nil {
		return err
	}
	return r.objectionNotes().PutIn(ctx, tx, name, note)
}

func (r *Radiographs) objectionIn(i *record.Instance) (part int, objects bool) {
	model := r.Model()
	if model == nil || i.Tagging == nil || i.Tagging.Judgement == nil || i.Tagging.Judgement.Evidence == nil {
		return 0, false
	}
	return model.HeaderTrust().Objection(r.Testimony(i), i.Tagging.Judgement.Pixels())
}

// pendingObjections returns them by the IDs of their images. Mostly there is none.
func (r *Radiographs) pendingObjections(ctx context.Context) (map[int64]pendingObjection, error) {
	return objectionsIn(ctx, r.objectionNotes())
}

func objectionsIn(ctx context.Context, notes store.Notes) (map[int64]pendingObjection, error) {
	objections := map[int64]pendingObjection{}
	err := notes.Each(ctx, func(name string, value []byte) error {
		id, err := strconv.ParseInt(name, 10, 64)
		if err != nil {
			return err
		}
		var objection pendingObjection
		if err := json.Unmarshal(value, &objection); err != nil {
			return err
		}
		objections[id] = objection
		return nil
	})
	return objections, err
}

// LastObjection returns when a person last made an objection that no model has learnt from, or the zero time.
func (r *Radiographs) LastObjection(ctx context.Context) (last time.Time, err error) {
	pending, err := r.pendingObjections(ctx)
	for _, objection := range pending {
		if objection.At.After(last) {
			last = objection.At
		}
	}
	return last, err
}

// SettleObjections ends the pending objections from before a time, since a version of the model has learnt from them.
func (r *Radiographs) SettleObjections(ctx context.Context, before time.Time, version int) error {
	return r.moveObjections(ctx, r.objectionNotes(), r.settledNotes(), func(o *pendingObjection) bool {
		o.LearntBy = version
		return o.At.Before(before)
	})
}

// ReviveObjections makes those objections pending again that a version of the model is too old to have learnt from.
func (r *Radiographs) ReviveObjections(ctx context.Context, version int) error {
	return r.moveObjections(ctx, r.settledNotes(), r.objectionNotes(), func(o *pendingObjection) bool {
		return o.LearntBy > version
	})
}

// moveObjections moves those that a function picks, which may also change them.
func (r *Radiographs) moveObjections(
	ctx context.Context, from, to store.Notes, picks func(*pendingObjection) bool,
) error {
	objections, err := objectionsIn(ctx, from)
	if err != nil {
		return err
	}
	return r.parts.Store.Update(ctx, func(tx *store.Tx) error {
		for id, objection := range objections {
			if !picks(&objection) {
				continue
			}
			name := strconv.FormatInt(id, 10)
			if err := to.PutIn(ctx, tx, name, objection); err != nil {
				return err
			}
			if err := from.PutIn(ctx, tx, name, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// heedObjections adds to a judgement the body parts that the pending objections put in doubt for an upright image.
func (r *Radiographs) heedObjections(
	ctx context.Context, model *Model, imageID int64, upright radiograph.Cues, judgement *record.Judgement,
) error {
	if judgement.Evidence == nil {
		return nil
	}
	objections, err := r.lateObjections(ctx, imageID)
	if err != nil || len(objections) == 0 {
		return err
	}
	evidence := *judgement.Evidence
	evidence.Suspect = slices.Concat(evidence.Suspect, model.SuspectParts(upright, objections))
	judgement.Evidence = &evidence
	return nil
}

// lateObjections returns the pending objections whose images are still there, with the cues of those.
// It leaves out that of the image which is being tagged. A person's word decides that image, and the objection must
// not outlast the word in its tag.
func (r *Radiographs) lateObjections(
	ctx context.Context, imageID int64,
) (objections []tagger.LateObjection, err error) {
	pending, err := r.pendingObjections(ctx)
	if err != nil {
		return nil, err
	}
	if len(pending) == 0 {
		r.objectedCues.Store(nil)
		return nil, nil
	}
	images, err := r.parts.Catalogue.GetByIDs(ctx, slices.Collect(maps.Keys(pending)))
	if err != nil {
		return nil, err
	}

	var known cuesByPicture
	if stored := r.objectedCues.Load(); stored != nil {
		known = *stored
	}
	needed := cuesByPicture{}
	for id, i := range images {
		cues, isKnown := known[i.Pixels]
		if !isKnown {
			picture, err := r.WorkingCopy(ctx, i)
			if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
				// The image was deleted meanwhile, or waits to be mended.
				continue
			}
			if err != nil {
				return nil, err
			}
			cues = radiograph.NewView(i.Turn().Undo(picture)).Cues()
		}
		needed[i.Pixels] = cues
		if id != imageID {
			objections = append(objections, tagger.LateObjection{Cues: cues, Part: pending[id].Part})
		}
	}
	r.objectedCues.Store(&needed)
	return objections, nil
}

// cuesByPicture has the cues of some upright images, by the digests of their pictures.
type cuesByPicture map[string]radiograph.Cues
