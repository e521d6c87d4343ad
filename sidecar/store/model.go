package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"example.com/akin/features/irma"
)

// Model is the record of a model that Akin trained on the site's images. It is stored as JSON.
type Model struct {
	Version   int       `json:"version"`
	TrainedAt time.Time `json:"trained_at"`
	Encoder   string    `json:"encoder,omitempty"`
	Images    int       `json:"images"`
	Classes   int       `json:"classes"`
	Check     Check     `json:"check"`
	// Active marks the one that tags, unless the configuration pins a file.
	Active bool `json:"active"`
	// Approved tells that its answers may enter patients' records.
	Approved bool `json:"approved"`
	// Tainted tells that it learnt from a patient who has since been forgotten, and Removed that its file is gone.
	Tainted bool `json:"tainted"`
	Removed bool `json:"removed"`
}

// ModelFolder starts the name of every model among the blobs.
const ModelFolder = "models"

// SitePrefix starts the name of every model that the site trained.
const SitePrefix = "site-"

// Name is how tags and reports name the model.
func (m *Model) Name() string { return SitePrefix + strconv.Itoa(m.Version) }

const examplePrefix = "instance:"

// ExampleID is how a model that the site trained names a stored image.
func ExampleID(instance int64) string { return examplePrefix + strconv.FormatInt(instance, 10) }

// InstanceOf returns the row of the stored image behind a model's example, if the site trained the model.
func InstanceOf(model, example string) (int64, bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(example, examplePrefix), 10, 64)
	return id, err == nil && strings.HasPrefix(model, SitePrefix)
}

// Check is how a model fared on patients that it was not trained on, against their labels.
type Check struct {
	// Error is the IRMA error per 1,000 images, and Baseline that of the best answer that ignores the pixels.
	Error    float64 `json:"error"`
	Baseline float64 `json:"baseline"`
	// Coverage is the share of the answers that state something, and Agreement the share of those that fit the label.
	Agreement float64 `json:"agreement"`
	Coverage  float64 `json:"coverage"`
	Passed    bool    `json:"passed"`
	Verdict   string  `json:"verdict"`
}

// Judgement is a model's answer for an image whose patient it was not trained on.
type Judgement struct {
	Code       irma.Code  `json:"code"`
	Confidence float64    `json:"confidence"`
	Axes       [4]float64 `json:"axes"`
	// Evident is what the pixels show clearly enough to hold against a header.
	Evident irma.Code `json:"evident"`
	// Corrected tells that the model learnt the picture from a person, not from a header.
	Corrected bool `json:"corrected,omitempty"`
}

// Models returns all the models, oldest first.
func (q Queries) Models(ctx context.Context) ([]*Model, error) {
	return list(ctx, q, func(m *Model) []any { return []any{asJSON{m}} }, `SELECT record FROM models ORDER BY version`)
}

// SaveModel writes a model's record.
func (tx *Tx) SaveModel(ctx context.Context, m *Model) error {
	return tx.exec(ctx, `INSERT INTO models VALUES ($1, $2) ON CONFLICT (version) DO UPDATE SET record = $2`, m.Version, asJSON{m})
}

// SaveJudgement records that a model trained on an instance's picture. It outlives the instance.
func (tx *Tx) SaveJudgement(ctx context.Context, model string, i *Instance, j Judgement) error {
	return tx.exec(ctx, `INSERT INTO judgements VALUES ($1, $2, $3, $4)`, model, i.ID, asJSON{j}, i.Pixels)
}

// DeleteJudgements forgets a model's training set.
func (tx *Tx) DeleteJudgements(ctx context.Context, model string) error {
	return errors.Join(tx.exec(ctx, `DELETE FROM judgements WHERE model = $1`, model),
		tx.exec(ctx, `DELETE FROM notes WHERE scope LIKE $1 AND name = $2`, taught+"%", model))
}

// Judgement returns a model's judgement of a record's picture, whichever record it learnt that from, or [ErrNotFound].
// It is not exact if it was stored without its picture's digest, and is only known to be of this record.
func (q Queries) Judgement(ctx context.Context, model string, i *Instance) (j Judgement, exact bool, err error) {
	_, err = first(list(ctx, q, func(*struct{}) []any { return []any{asJSON{&j}, &exact} },
		`SELECT answer, TRUE FROM judgements WHERE pixels = $1 AND model = $2
		UNION ALL SELECT answer, FALSE FROM judgements WHERE instance = $3 AND model = $2 AND pixels || '' = ''`, i.Pixels, model, i.ID))
	return j, exact, err
}

// Judgements returns a model's judgements, by instance.
func (q Queries) Judgements(ctx context.Context, model string) (map[int64]Judgement, error) {
	found := map[int64]Judgement{}
	err := q.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var j Judgement
		err := rows.Scan(&id, asJSON{&j})
		found[id] = j
		return err
	}, `SELECT instance, answer FROM judgements WHERE model = $1`, model)
	return found, err
}
