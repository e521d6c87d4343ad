// Package erasure forgets a patient: it removes all that Akin has of them, and keeps them out from then on.
// It stands above the other parts, since every one of them holds something of a patient.
package erasure

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Parts are those that hold patient data.
type Parts struct {
	Config    *config.Config
	Catalogue *catalogue.Catalogue
	Ingest    *ingest.Ingest
	Learner   *learning.Learner
	Audit     *audit.Log
	Store     *store.Store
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
	Erased bool
	Issuer string
	Images int
	// Models names those that learnt from the images, and so keep numbers derived from them.
	Models []string
	// Pseudonym is what the audit log has in place of the patient's ID.
	Pseudonym string
}

// Forget erases a patient. It is safe to repeat, and must be repeated if it is cut short.
func (e *Eraser) Forget(ctx context.Context, request Request) (*Result, error) {
	db := e.parts.Store
	patient, err := e.identify(ctx, request)
	if err != nil {
		return nil, err
	}
	key := patient.Key(request.Study)
	blocklistKey := record.ForgottenPatient(key)
	if request.Confirm {
		// The patient is blocked first, so that no image slips in after the count.
		if err := db.Block(ctx, blocklistKey); err != nil {
			return nil, err
		}
	}

	result := &Result{Erased: request.Confirm, Issuer: patient.Issuer, Pseudonym: blocklistKey.Pseudonym()}
	result.Images, err = e.parts.Catalogue.Count(ctx, record.Selection{Patient: key})
	if err != nil {
		return nil, err
	}
	result.Models, err = db.ModelsTrainedOn(ctx, key)
	if err != nil || !request.Confirm {
		return result, err
	}
	if err := e.parts.Learner.Taint(ctx, result.Models); err != nil {
		return nil, err
	}
	return result, e.erase(ctx, patient, key, result.Pseudonym)
}

func (e *Eraser) erase(ctx context.Context, patient record.Patient, key, pseudonym string) error {
	db := e.parts.Store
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
	if err := db.PurgeLog(ctx); err != nil {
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

// identify finds the patient of a request. It never guesses between two people who share an ID.
func (e *Eraser) identify(ctx context.Context, request Request) (record.Patient, error) {
	patient := record.Patient{Issuer: request.Issuer, ID: request.PatientID}
	if (request.PatientID == "") == (request.Study == "") {
		return patient, record.Conflict("name either a patient ID or a study that has none")
	}
	if request.PatientID == "" || request.Issuer != "" {
		return patient, nil
	}

	issuers, err := e.parts.Store.IssuersOf(ctx, request.PatientID)
	switch {
	case err != nil:
		return patient, err
	case len(issuers) == 0:
		return patient, record.Conflict("no patient with this ID is known; name the issuer to keep them out in future")
	case len(issuers) > 1:
		return patient, record.Conflict(fmt.Sprintf("the issuers %q each have a patient with this ID; name one", issuers))
	}
	patient.Issuer = issuers[0]
	return patient, nil
}
