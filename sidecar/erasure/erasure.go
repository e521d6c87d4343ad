// Package erasure forgets a patient: it removes all that Akin has of them, and keeps them out from then on.
// It stands above the other parts, since every one of them holds something of a patient.
package erasure

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/ledger"
)

// Parts are those that hold patient data.
type Parts struct {
	Config    *config.Config
	Catalogue *catalogue.Catalogue
	Ingest    *ingest.Ingest
	Learner   *learning.Learner
	Audit     *audit.Log
	Store     *store.Store
	Ledger    ledger.File
	Log       *slog.Logger
}

// Eraser forgets patients.
type Eraser struct{ parts Parts }

// New returns the eraser of an installation.
func New(parts Parts) *Eraser { return &Eraser{parts} }

// Request names a patient.
type Request struct {
	PatientID string
	// Issuer is needed only where the ID alone is in doubt.
	Issuer string
	// Study is the UID of a study that has no patient ID, in place of the other two.
	Study string
	// Confirm erases. Without it, the result only tells what would be erased.
	Confirm bool
}

// Result is what was erased, or would be.
type Result struct {
	// Erased tells that Akin had something of the patient, and has erased it.
	Erased bool
	// KeptOut tells that the patient is on the blocklist, whether or not there was anything to erase.
	KeptOut bool
	// Outcome says in a sentence what was done.
	Outcome string
	Issuer  string
	// OtherIssuers are those under which Akin knows the same ID. Those patients are left as they are.
	OtherIssuers []string
	Images       int
	// Originals counts the pushed objects that their archive is not yet seen to hold.
	Originals int
	// Models names those that learnt from the images, and so keep numbers derived from them.
	Models []string
	// Pseudonym is what the audit log has in place of the patient's ID.
	Pseudonym string
}

// Forget erases a patient. It is safe to repeat, and must be repeated if it is cut short.
func (e *Eraser) Forget(ctx context.Context, request Request) (*Result, error) {
	// What waits in memory may be all that Akin has of the patient.
	if err := e.parts.Ingest.RecordOriginals(ctx); err != nil {
		return nil, err
	}
	if err := e.parts.Audit.Flush(); err != nil {
		return nil, err
	}
	s, err := e.identify(ctx, request)
	if err != nil {
		return nil, err
	}
	return e.forget(ctx, s, request.Confirm)
}

func (e *Eraser) forget(ctx context.Context, s subject, confirm bool) (*Result, error) {
	if !confirm {
		return e.survey(ctx, s, false)
	}
	// The patient is blocked first, so that no image slips in after the count.
	if err := e.block(ctx, s.key); err != nil {
		return nil, err
	}
	result, err := e.survey(ctx, s, true)
	if err != nil {
		return nil, err
	}
	if err := e.parts.Learner.Taint(ctx, result.Models); err != nil {
		return nil, err
	}
	if err := e.erase(ctx, s.Patient, s.key, result.Pseudonym); err != nil {
		return nil, err
	}
	return result, e.markFinished(ctx, e.parts.Store.BlocklistHash(record.ForgottenPatient(s.key)))
}

// block puts a patient and the UIDs of their objects in the ledger and on the blocklist.
func (e *Eraser) block(ctx context.Context, patientKey string) error {
	db := e.parts.Store
	if err := e.blockAll(ctx, ledger.ForgottenPatient, record.ForgottenPatient(patientKey)); err != nil {
		return err
	}
	uids, err := db.InstancesOf(ctx, patientKey)
	if err != nil {
		return err
	}
	var keys []record.BlocklistKey
	for _, uid := range uids {
		keys = append(keys, record.ForgottenInstance(uid))
	}
	return e.blockAll(ctx, ledger.ForgottenInstance, keys...)
}

// blockAll writes the ledger before the database, so that the ledger never has less.
func (e *Eraser) blockAll(ctx context.Context, kind ledger.Kind, keys ...record.BlocklistKey) error {
	var hashes []string
	var entries ledger.Entries
	for _, key := range keys {
		hash := e.parts.Store.BlocklistHash(key)
		hashes = append(hashes, hash)
		entries = append(entries, ledger.Entry{Kind: kind, Value: hash})
	}
	if err := e.parts.Ledger.Append(entries...); err != nil {
		return err
	}
	return e.parts.Store.BlockHashes(ctx, hashes)
}

// survey counts what Akin has of a patient, and returns the result of erasing it.
func (e *Eraser) survey(ctx context.Context, s subject, confirm bool) (*Result, error) {
	db := e.parts.Store
	images, err := e.parts.Catalogue.Count(ctx, record.Selection{Patient: s.key})
	if err != nil {
		return nil, err
	}
	originals, err := db.OriginalsOf(ctx, s.key)
	if err != nil {
		return nil, err
	}
	models, err := db.ModelsTrainedOn(ctx, s.key)
	if err != nil {
		return nil, err
	}
	s.known = s.known || images > 0 || len(models) > 0
	return &Result{
		Erased:       confirm && s.known,
		KeptOut:      confirm,
		Outcome:      describeOutcome(s, confirm),
		Issuer:       s.Issuer,
		OtherIssuers: s.otherIssuers,
		Images:       images,
		Originals:    len(originals),
		Models:       models,
		Pseudonym:    db.Pseudonym(s.key),
	}, nil
}

func describeOutcome(s subject, confirm bool) string {
	var outcome string
	switch {
	case s.known && confirm:
		outcome = "The patient is erased, and is kept out in future."
	case s.known:
		outcome = "The patient would be erased, and be kept out in future."
	case confirm:
		outcome = "Akin had nothing of this patient, and keeps them out in future."
	default:
		outcome = "Akin has nothing of this patient, and would keep them out in future."
	}
	if len(s.otherIssuers) > 0 {
		const others = " The same ID under another issuer is left as it is; to erase that too, use %s."
		outcome += fmt.Sprintf(others, commandsFor(s.ID, s.otherIssuers))
	}
	return outcome
}

func (e *Eraser) erase(ctx context.Context, patient record.Patient, key, pseudonym string) error {
	db := e.parts.Store
	if err := db.EraseDrawingsOnImagesOf(ctx, key); err != nil {
		return err
	}
	archives := e.archivesOfIssuer(patient.Issuer)
	err := e.parts.Catalogue.Each(ctx, record.Selection{Patient: key}, func(i *record.Instance) error {
		if !slices.Contains(archives, i.Archive) {
			archives = append(archives, i.Archive)
		}
		return e.parts.Catalogue.Remove(ctx, i.Archive, i.SOPInstanceUID)
	})
	if err != nil {
		return err
	}
	if err := e.parts.Catalogue.EraseCollectionNotes(ctx, key); err != nil {
		return err
	}

	// The audit entries that wait in memory may name the patient too.
	if err := e.parts.Audit.Flush(); err != nil {
		return err
	}
	err = db.Update(ctx, func(tx *store.Tx) error { return tx.EraseTraces(ctx, patient, key, archives, pseudonym) })
	if err != nil {
		return err
	}
	if err := e.parts.Ingest.ForgetOriginals(ctx, key); err != nil {
		return err
	}
	if err := db.PurgeDeleted(ctx); err != nil {
		return err
	}
	return store.RemoveSnapshots(e.parts.Config.Data)
}

// archivesOfIssuer returns the archives in which an ID that states no issuer is this issuer's.
func (e *Eraser) archivesOfIssuer(issuer string) []string {
	cfg := e.parts.Config
	return slices.DeleteFunc(cfg.ArchiveNames(), func(archive string) bool {
		return cfg.PatientIn(archive, record.Patient{}).Issuer != issuer
	})
}
