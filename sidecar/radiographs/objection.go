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
}

func (r *Radiographs) objectionNotes() store.Notes { return r.parts.Store.Notes("objections") }

// saveObjection notes the objection that people's present word on an image makes, or removes the one that it made.
func (r *Radiographs) saveObjection(ctx context.Context, tx *store.Tx, i *record.Instance) error {
	var note any
	part, objects := r.objectionIn(i)
	if objects {
		note = pendingObjection{Part: part, At: time.Now()}
	}
	return r.objectionNotes().PutIn(ctx, tx, strconv.FormatInt(i.ID, 10), note)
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
	pending := map[int64]pendingObjection{}
	err := r.objectionNotes().Each(ctx, func(name string, value []byte) error {
		id, err := strconv.ParseInt(name, 10, 64)
		if err != nil {
			return err
		}
		var objection pendingObjection
		if err := json.Unmarshal(value, &objection); err != nil {
			return err
		}
		pending[id] = objection
		return nil
	})
	return pending, err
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

// SettleObjections drops the pending objections from before a time, since the active model has learnt from them.
func (r *Radiographs) SettleObjections(ctx context.Context, before time.Time) error {
	pending, err := r.pendingObjections(ctx)
	if err != nil {
		return err
	}
	removals := map[string]any{}
	for id, objection := range pending {
		if objection.At.Before(before) {
			removals[strconv.FormatInt(id, 10)] = nil
		}
	}
	return r.objectionNotes().Put(ctx, removals)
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
