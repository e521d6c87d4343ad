package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// repeatWindow is how long after a rejection note a storage event may still be a repeat of one from before it, as when
// both a plugin and a change feed tell of the same image.
const repeatWindow = 15 * time.Minute

// reject carries out a rejection note. The archive may go on listing the rejected instances, so they are put on the
// blocklist. The note itself is then skipped, and that record tells that it has been carried out.
func (x *indexer) reject(ctx context.Context, note record.Task, rejection intake.Rejection) error {
	carriedOut, err := x.refusal(ctx, x.name, note.SOPInstanceUID, record.Skipped)
	if err != nil {
		return err
	}
	// An expiry takes effect only once, as the note's event may repeat after an expired instance has come back.
	if !rejection.Expired || carriedOut == nil {
		for _, uid := range rejection.UIDs {
			if err := x.block(ctx, note, uid, rejection.Expired); err != nil {
				return err
			}
			if err := x.remove(ctx, x.name, uid); err != nil {
				return err
			}
		}
	}
	return unusableError{intake.Skip(fmt.Sprintf("a list of key objects, which rejects %d", len(rejection.UIDs)))}
}

func (x *indexer) block(ctx context.Context, note record.Task, uid string, expired bool) error {
	if expired {
		return x.parts.Store.BlockSince(ctx, record.ExpiredInstance(x.name, uid), cmp.Or(note.Heard, time.Now()))
	}
	return x.parts.Store.Block(ctx, record.RejectedInstance(x.name, uid))
}

// checkBlocklist returns a [record.Blocked] for an instance that may not be indexed. An instance whose retention had
// expired leaves the blocklist if it is stored again well after Akin heard of the note (IHE RAD TF 4.66.4.4.3).
func (x *indexer) checkBlocklist(ctx context.Context, task record.Task, patientKey string) error {
	uid := task.SOPInstanceUID
	err := x.parts.Catalogue.CheckBlocklist(ctx, x.name, uid, patientKey)
	if !errors.Is(err, record.ErrExpired) || task.Heard.IsZero() {
		return err
	}
	if err := x.parts.Store.Unblock(ctx, record.ExpiredInstance(x.name, uid), task.Heard.Add(-repeatWindow)); err != nil {
		return err
	}
	return x.parts.Catalogue.CheckBlocklist(ctx, x.name, uid, patientKey)
}
