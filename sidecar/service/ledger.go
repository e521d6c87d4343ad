package service

import (
	"context"
	"crypto/rand"
	"path/filepath"

	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/ledger"
)

// LedgerReference is what a database knows of its ledger, and so what a backup knows. It is stored as JSON.
type LedgerReference struct {
	// ID is the value of a [ledger.Started] entry.
	ID   string      `json:"id"`
	Path ledger.File `json:"path"`
}

const (
	ledgerScope = "ledger"
	ledgerNote  = "reference"
)

// LedgerIn returns the ledger of a data folder, by its absolute path.
func LedgerIn(data string) (ledger.File, error) {
	path, err := filepath.Abs(filepath.Join(data, ledger.FileName))
	return ledger.File(path), err
}

// RecordedLedger returns the reference in a database. It is zero if the database has never had a ledger.
func RecordedLedger(ctx context.Context, db *store.Store) (reference LedgerReference, err error) {
	_, err = db.Notes(ledgerScope).Get(ctx, ledgerNote, &reference)
	return reference, err
}

// openLedger returns the ledger of a data folder, and records it in the database.
// A ledger that was lost starts again under a new ID, so that no earlier backup takes it for complete.
func openLedger(ctx context.Context, data string, db *store.Store) (ledger.File, error) {
	file, err := LedgerIn(data)
	if err != nil {
		return ledger.None, err
	}
	entries, err := file.Read()
	if err != nil {
		return ledger.None, err
	}
	recorded, err := RecordedLedger(ctx, db)
	if err != nil {
		return ledger.None, err
	}

	present := LedgerReference{ID: recorded.ID, Path: file}
	if recorded.ID == "" || !entries.Has(ledger.Started, recorded.ID) {
		present.ID = rand.Text()
		if err := file.Start(present.ID); err != nil {
			return ledger.None, err
		}
	}
	if present == recorded {
		return file, nil
	}
	return file, db.Notes(ledgerScope).Put(ctx, map[string]any{ledgerNote: present})
}

// applyLedger carries out what the ledger has and the database lacks, as after a restore or a crash.
func (s *Service) applyLedger(ctx context.Context) error {
	entries, err := s.storage.ledger.Read()
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := s.parts.Gate.ApplyLedger(ctx, entries); err != nil {
		return err
	}
	return s.parts.Eraser.ApplyLedger(ctx, entries)
}
