package access

import (
	"context"
	"crypto/rand"
	"errors"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/ledger"
)

// A backup may have tokens that have since been revoked, and patients who have since been forgotten. The ledger tells
// which. A restore that lacks the ledger locks everyone but the built-in administrator out, until that confirms.

// ErrRestoreUnconfirmed refuses a caller after a restore that lacked the ledger.
var ErrRestoreUnconfirmed = record.WithPlainText(
	errors.New("this installation was restored from a backup without its whole ledger, "+
		"and lets in only the built-in administrator, who must repeat each `akin forget`, `akin token revoke` and "+
		"`akin token renew` that came after the backup, and then run `akin restore confirm`"),
	"Akin has been restored from a backup, and is closed until an administrator has checked it",
)

const (
	restoreScope    = "restore"
	unconfirmedNote = "unconfirmed"
)

// RequireConfirmation locks a restored database that no gate has open, until [Gate.ConfirmRestore].
func RequireConfirmation(ctx context.Context, db *store.Store) error {
	return db.Notes(restoreScope).Put(ctx, map[string]any{unconfirmedNote: true})
}

// AwaitsConfirmation tells whether a database is locked by [RequireConfirmation].
func AwaitsConfirmation(ctx context.Context, db *store.Store) (unconfirmed bool, err error) {
	_, err = db.Notes(restoreScope).Get(ctx, unconfirmedNote, &unconfirmed)
	return unconfirmed, err
}

// ConfirmRestore lets everyone in again.
func (g *Gate) ConfirmRestore(ctx context.Context) error {
	return g.store.Notes(restoreScope).Put(ctx, map[string]any{unconfirmedNote: nil})
}

// RestoreUnconfirmed tells whether only the built-in administrator is let in.
func (g *Gate) RestoreUnconfirmed(ctx context.Context) (bool, error) {
	if g.unlocked.Load() {
		return false, nil
	}
	unconfirmed, err := AwaitsConfirmation(ctx, g.store)
	if err == nil && !unconfirmed {
		g.unlocked.Store(true)
	}
	return unconfirmed, err
}

// Admit returns [ErrRestoreUnconfirmed] for a caller whose credentials are right, but who must wait.
func (g *Gate) Admit(ctx context.Context, c Caller) error {
	if c.Via == BuiltIn {
		return nil
	}
	unconfirmed, err := g.RestoreUnconfirmed(ctx)
	if unconfirmed {
		return ErrRestoreUnconfirmed
	}
	return err
}

// ApplyLedger ends the tokens and the secrets that a ledger says have ended.
func (g *Gate) ApplyLedger(ctx context.Context, entries ledger.Entries) error {
	tokens, err := store.Tokens[Token](ctx, g.store, store.TokenSelection{})
	if err != nil {
		return err
	}
	for _, t := range tokens {
		switch {
		case entries.Has(ledger.RevokedToken, g.store.KeyedHash(t.firstHash())):
			err = g.store.DeleteToken(ctx, t.Hash)
		case entries.Has(ledger.ReplacedSecret, g.store.KeyedHash(t.Hash)):
			err = g.disableSecret(ctx, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// disableSecret gives a token a secret that nobody knows. The token stays its holder's, and can be renewed.
func (g *Gate) disableSecret(ctx context.Context, t *Token) error {
	oldHash := t.Hash
	t.FirstHash = t.firstHash()
	t.Hash = hash(rand.Text())
	return g.store.ReplaceToken(ctx, oldHash, t.Hash, t)
}
