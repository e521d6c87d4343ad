package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// MissingCopy is an image whose record is in a backup, but whose working copy is not.
type MissingCopy struct {
	Archive        string `json:"archive"`
	SOPInstanceUID string `json:"sop_instance_uid"`
	// Cause says what is wrong with the copy, and how it gets mended.
	Cause string `json:"cause"`
}

// addWorkingCopies adds the working copy of each image in a snapshot of the database.
func (w *writer) addWorkingCopies(ctx context.Context, snapshotPath string) error {
	live, err := store.OpenExisting(filepath.Join(w.data, store.FileName))
	if err != nil {
		return err
	}
	defer live.Close()
	snapshot, err := store.Open(ctx, snapshotPath)
	if err != nil {
		return err
	}

	err = snapshot.Pages(ctx, record.Selection{}, func(page []*record.Instance) error {
		for _, instance := range page {
			checked, err := catalogue.ReadWorkingCopy(ctx, blob.Folder(w.data), instance)
			if err == nil {
				err = w.addWorkingCopy(instance, checked.PNG)
			} else if errors.Is(err, record.ErrDamaged) {
				err = w.goOnWithoutCopy(ctx, live, snapshot, instance, err)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, snapshot.Close())
}

func (w *writer) addWorkingCopy(instance *record.Instance, file []byte) error {
	header := &tar.Header{
		Name:    instance.WorkingCopyName(),
		Size:    int64(len(file)),
		Mode:    0o600,
		ModTime: instance.IndexedAt,
	}
	if err := w.tar.WriteHeader(header); err != nil {
		return err
	}
	w.summary.Images++
	w.summary.Bytes += header.Size
	_, err := w.tar.Write(file)
	return err
}

// goOnWithoutCopy deals with an image of the snapshot that has no sound working copy. Its record is dropped only if
// it has left the live catalogue too. Otherwise both databases list the damage, so that this installation and a
// restored one fetch the image again.
func (w *writer) goOnWithoutCopy(
	ctx context.Context, live, snapshot *store.Store, instance *record.Instance, damage error,
) error {
	left, err := w.hasLeft(ctx, live, instance)
	if err != nil {
		return err
	}
	if left {
		return dropInstance(ctx, snapshot, instance)
	}
	if _, err := catalogue.RecordDamage(ctx, snapshot, instance, damage); err != nil {
		return err
	}
	// A backup is worth having even if the live database takes no write. The next reader of the copy lists it there.
	_, _ = catalogue.RecordDamage(ctx, live, instance, damage)

	w.summary.Images++
	w.summary.MissingCopies = append(w.summary.MissingCopies, MissingCopy{
		Archive:        instance.Archive,
		SOPInstanceUID: instance.SOPInstanceUID,
		Cause:          fmt.Sprintf("%v; %s", damage, catalogue.DamageRemedy(instance)),
	})
	return nil
}

// A server deletes a working copy a moment before its record. A backup waits that long for the record to follow, but
// stops waiting once it has met so many missing copies that damage is the likelier cause.
const (
	removalTime = time.Second
	mostWaits   = 5
)

// hasLeft tells whether a picture has left the live catalogue since the snapshot, by deletion or by replacement.
func (w *writer) hasLeft(ctx context.Context, live *store.Store, instance *record.Instance) (bool, error) {
	deadline := time.Now()
	if len(w.summary.MissingCopies) < mostWaits {
		deadline = deadline.Add(removalTime)
	}
	for {
		present, err := live.InstanceByID(ctx, instance.ID)
		if errors.Is(err, record.ErrNotFound) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		isReplaced := present.Pixels != instance.Pixels
		if isReplaced || time.Now().After(deadline) {
			return isReplaced, nil
		}
		time.Sleep(removalTime / 20)
	}
}

// dropInstance deletes an image from a snapshot, and withdraws its unsent reports there. People's work on it stays.
func dropInstance(ctx context.Context, snapshot *store.Store, instance *record.Instance) error {
	return snapshot.Update(ctx, func(tx *store.Tx) error {
		if err := tx.WithdrawReports(ctx, instance.Archive, instance.SOPInstanceUID); err != nil {
			return err
		}
		if err := tx.SetStanding(ctx, instance.Archive, instance.SOPInstanceUID, record.ImageDeleted); err != nil {
			return err
		}
		if err := tx.PictureLeft(ctx, instance); err != nil {
			return err
		}
		return tx.DeleteInstance(ctx, instance)
	})
}
