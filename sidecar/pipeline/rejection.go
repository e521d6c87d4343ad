package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// retentionExpired is the title of the one kind of rejection note that an archive may take to be
// no longer in force, once it is given the instance again (IHE RAD TF 4.66.4.4.3).
const retentionExpired = "113039"

// echoTime is how long after a note an event may still be a repeat from before it, as when both a plugin and a feed tell.
const echoTime = 15 * time.Minute

// rejection is what a list of key objects withdraws, if anything.
type rejection struct {
	uids    []string
	expired bool
}

func readRejection(note dicomio.Dataset) rejection {
	return rejection{intake.Rejected(note), note.Item(tag.ConceptNameCodeSequence).Text(tag.CodeValue) == retentionExpired}
}

// reject carries out a rejection note, once: its event may repeat after an expired instance has come back.
// The archive may go on listing the instances, so they are barred.
func (l *Lane) reject(ctx context.Context, note store.Work, r rejection) error {
	db := l.catalogue.Store
	done, err := db.Refusals(ctx, store.RefusalSelection{Archives: []string{l.cfg.Name}, Subject: note.SOPInstanceUID, Outcomes: []store.Outcome{store.Skipped}}, 1)
	if err != nil {
		return err
	}
	for _, uid := range r.uids {
		switch {
		case !r.expired:
			err = db.AddBar(ctx, store.InstanceBar(l.cfg.Name, uid))
		case len(done) > 0:
			continue
		default:
			err = db.AddBarSince(ctx, store.ExpiryBar(l.cfg.Name, uid), cmp.Or(note.Heard, time.Now()))
		}
		if err == nil {
			err = l.drop(ctx, uid)
		}
		if err != nil {
			return err
		}
	}
	return badObject{intake.Skip(fmt.Sprintf("a list of key objects, which rejects %d", len(r.uids)))}
}

// checkBars is [catalogue.CheckBars], but lifts an expiry if the instance was stored well after Akin heard of the note.
func (l *Lane) checkBars(ctx context.Context, work store.Work, patient string) error {
	db := l.catalogue.Store
	err := catalogue.CheckBars(ctx, db.Queries, l.cfg.Name, work.SOPInstanceUID, patient)
	if !errors.Is(err, catalogue.ErrExpired) || work.Heard.IsZero() {
		return err
	}
	if err := db.LiftBar(ctx, store.ExpiryBar(l.cfg.Name, work.SOPInstanceUID), work.Heard.Add(-echoTime)); err != nil {
		return err
	}
	return catalogue.CheckBars(ctx, db.Queries, l.cfg.Name, work.SOPInstanceUID, patient)
}
