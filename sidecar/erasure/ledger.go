package erasure

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/ledger"
)

// finishedErasures has a note for each patient whose erasure this database has seen to its end.
// The note's name is the patient's blocklist hash.
func finishedErasures(db *store.Store) store.Notes { return db.Notes("erased") }

func (e *Eraser) markFinished(ctx context.Context, hashes ...string) error {
	notes := map[string]any{}
	for _, hash := range hashes {
		notes[hash] = true
	}
	return finishedErasures(e.parts.Store).Put(ctx, notes)
}

// RepeatAll makes the next [Eraser.ApplyLedger] erase every patient of the ledger again. A restored database needs
// that, because the files of a backup may have been copied before an erasure that its database knows as finished.
func RepeatAll(ctx context.Context, db *store.Store) error {
	removals := map[string]any{}
	err := finishedErasures(db).Each(ctx, func(hash string, _ []byte) error {
		removals[hash] = nil
		return nil
	})
	if err != nil {
		return err
	}
	return finishedErasures(db).Put(ctx, removals)
}

// ApplyLedger erases the patients of a ledger whose erasure is not finished. They were forgotten after the backup that
// this database comes from, or their erasure was cut short.
func (e *Eraser) ApplyLedger(ctx context.Context, entries ledger.Entries) error {
	db := e.parts.Store
	pending, err := e.unfinished(ctx, entries.Values(ledger.ForgottenPatient))
	if err != nil || len(pending) == 0 {
		return err
	}
	hashes := slices.Collect(maps.Keys(pending))
	if err := db.BlockHashes(ctx, slices.Concat(hashes, entries.Values(ledger.ForgottenInstance))); err != nil {
		return err
	}

	// A hash cannot be reversed, so each patient whom Akin knows is hashed and compared.
	keys, err := e.knownPatients(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !pending[db.BlocklistHash(record.ForgottenPatient(key))] {
			continue
		}
		result, err := e.forget(ctx, subject{Patient: record.PatientOfKey(key), key: key, known: true}, true)
		if err != nil {
			return fmt.Errorf("erasing a patient whom the ledger lists as forgotten: %w", err)
		}
		if result.Images+result.Originals > 0 {
			log := e.parts.Log.With("pseudonym", result.Pseudonym)
			log.Warn("erased a patient whom the ledger lists", "images", result.Images, "pushed_objects", result.Originals)
		}
	}

	// A model may be all that is left of a patient.
	for _, hash := range hashes {
		models, err := db.ModelsTrainedOnHash(ctx, hash)
		if err != nil {
			return err
		}
		if err := e.parts.Learner.Taint(ctx, models); err != nil {
			return err
		}
	}
	return e.markFinished(ctx, hashes...)
}

// unfinished returns the set of those blocklist hashes whose erasure is not finished.
func (e *Eraser) unfinished(ctx context.Context, hashes []string) (map[string]bool, error) {
	pending := map[string]bool{}
	for _, hash := range hashes {
		pending[hash] = true
	}
	err := finishedErasures(e.parts.Store).Each(ctx, func(hash string, _ []byte) error {
		delete(pending, hash)
		return nil
	})
	return pending, err
}

// knownPatients returns the key of every patient of whom Akin may have something.
func (e *Eraser) knownPatients(ctx context.Context) ([]string, error) {
	if err := e.parts.Ingest.RecordOriginals(ctx); err != nil {
		return nil, err
	}
	keys, err := e.parts.Store.PatientKeys(ctx, e.configuredIssuers())
	if err != nil {
		return nil, err
	}
	err = e.parts.Ingest.EachReceived(ctx, func(_, patientKey string) error {
		keys = append(keys, patientKey)
		return nil
	})
	slices.Sort(keys)
	return slices.Compact(keys), err
}
