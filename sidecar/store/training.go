package store

import (
	"context"
	"slices"

	"example.com/akin/sidecar/record"
)

// Which models were trained on a patient is kept in the table notes, where it outlives the patient's images.
// Each patient has a scope, with a note for each model. The note's name and its value are the name of the model.
const trainingScopePrefix = "taught/"

// patientHash returns the blocklist hash of a patient, which ends the name of their scope.
func (q Queries) patientHash(patientKey string) string {
	return q.BlocklistHash(record.ForgottenPatient(patientKey))
}

// SaveTrainingPatient records that a model was trained on a patient's images.
func (tx *Tx) SaveTrainingPatient(ctx context.Context, model, patientKey string) error {
	const statement = `INSERT INTO notes (scope, name, value) VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`
	return tx.exec(ctx, statement, trainingScopePrefix+tx.patientHash(patientKey), model)
}

// selectModelsOfPictures needs a condition on the pixels. The oldest judgements have no digest, and match no picture.
const selectModelsOfPictures = `SELECT DISTINCT model FROM judgements WHERE pixels <> '' AND `

// saveTrainingPatientOf records that the models which learnt an image's picture were trained on its present patient.
// They may have learnt it under another ID, as before a merge.
func (tx *Tx) saveTrainingPatientOf(ctx context.Context, i *record.Instance) error {
	models, err := queryValues[string](ctx, tx.Queries, selectModelsOfPictures+`pixels = $1`, i.Pixels)
	if err != nil {
		return err
	}
	for _, model := range models {
		if err := tx.SaveTrainingPatient(ctx, model, i.PatientKey()); err != nil {
			return err
		}
	}
	return nil
}

// ModelsTrainedOn returns the sorted names of the site's models that were trained on a patient's pictures, whomever
// those belonged to at the time.
func (q Queries) ModelsTrainedOn(ctx context.Context, patientKey string) ([]string, error) {
	// The images come first. One that leaves between the two queries is then among the notes.
	const query = selectModelsOfPictures + `pixels IN (SELECT pixels FROM instances WHERE patient = $1)`
	ofImages, err := queryValues[string](ctx, q, query, patientKey)
	if err != nil {
		return nil, err
	}
	noted, err := q.ModelsTrainedOnHash(ctx, q.patientHash(patientKey))
	if err != nil {
		return nil, err
	}
	models := slices.Concat(ofImages, noted)
	slices.Sort(models)
	return slices.Compact(models), nil
}

// ModelsTrainedOnHash is [Queries.ModelsTrainedOn] for a patient who has no images left, and is given by their
// [Queries.BlocklistHash].
func (q Queries) ModelsTrainedOnHash(ctx context.Context, hash string) ([]string, error) {
	const query = `SELECT DISTINCT value FROM notes WHERE scope = $1`
	models, err := queryValues[string](ctx, q, query, trainingScopePrefix+hash)
	if err != nil {
		return nil, err
	}
	slices.Sort(models)
	return models, nil
}

func (tx *Tx) deleteTrainingPatients(ctx context.Context, model string) error {
	return tx.exec(ctx, `DELETE FROM notes WHERE scope LIKE $1 AND name = $2`, trainingScopePrefix+"%", model)
}
