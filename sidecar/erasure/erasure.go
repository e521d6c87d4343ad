// Package erasure forgets a patient: it removes all that Akin has of them, and keeps them out from then on.
package erasure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/akin/sidecar/audit"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/store"
)

// Parts are those that hold patient data.
type Parts struct {
	Catalogue *catalogue.Catalogue
	Pipeline  *pipeline.Pipeline
	Learner   *learning.Learner
	Audit     *audit.Log
}

// Request names a patient.
type Request struct {
	PatientID string `json:"patient_id,omitempty" maxLength:"64"`
	Issuer    string `json:"issuer,omitempty" maxLength:"64" doc:"IssuerOfPatientID, or else the archive's name. Needed only where the ID alone is in doubt."`
	Study     string `json:"study,omitempty" maxLength:"64" doc:"The UID of a study that has no patient ID, in place of the other two"`
	Confirm   bool   `json:"confirm,omitempty" doc:"Without it nothing is erased, and the answer tells what would be"`
}

// Erasure is what was erased, or would be.
type Erasure struct {
	Erased bool   `json:"erased"`
	Issuer string `json:"issuer"`
	Images int    `json:"images"`
	// Models learnt from the images, and keep numbers derived from them.
	Models    []string `json:"models_to_retrain"`
	Pseudonym string   `json:"pseudonym" doc:"What the audit log has in place of the patient's ID"`
}

// Forget erases a patient. It is safe to repeat, and must be if it is cut short.
func (p Parts) Forget(ctx context.Context, r Request) (*Erasure, error) {
	patient, err := p.identify(ctx, r)
	if err != nil {
		return nil, err
	}
	db, key := p.Catalogue.Store, patient.Key(r.Study)
	bar, images := store.PatientBar(key), store.Selection{Patient: key}
	e := &Erasure{Erased: r.Confirm, Issuer: patient.Issuer, Pseudonym: bar.Pseudonym()}
	if r.Confirm { // first, so that nothing slips in behind the count
		if err := db.AddBar(ctx, bar); err != nil {
			return nil, err
		}
	}
	if e.Images, err = db.Count(ctx, images); err != nil {
		return nil, err
	}
	if e.Models, err = db.ModelsTrainedOn(ctx, key); err != nil || !r.Confirm {
		return e, err
	}
	if err := p.Learner.Taint(ctx, e.Models); err != nil {
		return nil, err
	}
	archives := p.archivesOf(patient)
	err = db.Pages(ctx, images, func(page []*store.Instance) error {
		for _, i := range page {
			archives = append(archives, i.Archive)
			if err := p.Catalogue.Remove(ctx, i.Archive, i.SOPInstanceUID); err != nil {
				return err
			}
		}
		return nil
	})
	if err := cmp.Or(err, p.Audit.Flush()); err != nil {
		return nil, err
	}
	slices.Sort(archives)
	err = db.Update(ctx, func(tx *store.Tx) error {
		return tx.EraseTraces(ctx, patient, key, slices.Compact(archives), e.Pseudonym)
	})
	if err == nil {
		err = p.Pipeline.ForgetOriginals(ctx, key)
	}
	return e, cmp.Or(err, db.Scrub(ctx), store.RemoveSnapshots(p.Catalogue.Config.Data))
}

// archivesOf returns the archives in which an ID without an issuer is this patient's.
func (p Parts) archivesOf(patient store.Patient) (archives []string) {
	cfg := p.Catalogue.Config
	for _, name := range append(slices.Collect(maps.Keys(cfg.Archives)), config.Imported) {
		if catalogue.Issuer(cfg, name, "") == patient.Issuer {
			archives = append(archives, name)
		}
	}
	return archives
}

// identify never guesses between two people who share an ID.
func (p Parts) identify(ctx context.Context, r Request) (store.Patient, error) {
	patient := store.Patient{Issuer: r.Issuer, ID: r.PatientID}
	if (r.PatientID == "") == (r.Study == "") {
		return patient, catalogue.Conflict("name either a patient ID or a study that has none")
	}
	if r.PatientID == "" || r.Issuer != "" {
		return patient, nil
	}
	issuers, err := p.Catalogue.Store.IssuersOf(ctx, r.PatientID)
	switch {
	case err != nil:
		return patient, err
	case len(issuers) == 0:
		return patient, catalogue.Conflict("no patient with this ID is known; name the issuer to keep them out in future")
	case len(issuers) > 1:
		return patient, catalogue.Conflict(fmt.Sprintf("the issuers %q each have a patient with this ID; name one", issuers))
	}
	patient.Issuer = issuers[0]
	return patient, nil
}
