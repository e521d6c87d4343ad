package store

import (
	"context"
	"slices"

	"example.com/akin/sidecar/record"
)

// Which models were trained on a patient is kept in the table notes, where it outlives the patient's images.
// Each patient has a scope, with a note for each model. The note's name and its value are the name of the model.
const trainingScopePrefix = "taught/"

// trainingScope names the patient by the blocklist key, which is a hash.
func trainingScope(patientKey string) string {
	return trainingScopePrefix + string(record.ForgottenPatient(patientKey))
}

// SaveTrainingPatient records that a model was trained on a patient's images.
func (tx *Tx) SaveTrainingPatient(ctx context.Context, model, patientKey string) error {
	const statement = `INSERT INTO notes (scope, name, value) VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`
	return tx.exec(ctx, statement, trainingScope(patientKey), model)
}

// ModelsTrainedOn returns the sorted names of the site's models that were trained on a patient's images.
func (q Queries) ModelsTrainedOn(ctx context.Context, patientKey string) ([]string, error) {
	const query = `SELECT DISTINCT value FROM notes WHERE scope = $1`
	models, err := queryValues[string](ctx, q, query, trainingScope(patientKey))
	if err != nil {
		return nil, err
	}
	slices.Sort(models)
	return models, nil
}

func (tx *Tx) deleteTrainingPatients(ctx context.Context, model string) error {
	return tx.exec(ctx, `DELETE FROM notes WHERE scope LIKE $1 AND name = $2`, trainingScopePrefix+"%", model)
}
