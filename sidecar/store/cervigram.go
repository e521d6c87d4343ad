package store

import (
	"cmp"
	"context"
	"database/sql"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/search"
)

// Context is what is known of a cervigram besides its pixels and markings. It is stored as JSON.
type Context struct {
	Stage cervigram.Stage `json:"stage"`
	// StageBy is who gave the stage, or "" for the header.
	StageBy  string            `json:"stage_by,omitempty"`
	Findings findings.Findings `json:"findings,omitzero"`
}

// Cervigram is what the catalogue adds to the [Instance] of one.
type Cervigram struct {
	Instance int64
	// Settled is false from a change of the image or its drawings until the signatures have followed.
	Settled bool
	// Version is that of Look and of the markings' signatures, or 0 before there are any.
	Version int
	Look    []byte
	// Source is the name of an imported file, without its folders.
	Source string
	Context
}

// Cervigram returns the cervigram of an instance.
func (q Queries) Cervigram(ctx context.Context, instance int64) (*Cervigram, error) {
	return first(list(ctx, q, func(c *Cervigram) []any {
		return []any{&c.Instance, &c.Settled, &c.Version, &c.Look, &c.Source, asJSON{&c.Context}}
	}, `SELECT instance, settled, version, look, source, context FROM cervigrams WHERE instance = $1`, instance))
}

// SaveCervigram writes a cervigram. It must go with every change of its markings.
func (tx *Tx) SaveCervigram(ctx context.Context, c *Cervigram) error {
	return cmp.Or(
		tx.exec(ctx, `UPDATE cervigrams SET settled = $2, version = $3, look = $4, source = $5, context = $6 WHERE instance = $1`,
			c.Instance, c.Settled, c.Version, c.Look, c.Source, asJSON{c.Context}),
		tx.revise(ctx, c.Instance))
}

func (tx *Tx) unsettle(ctx context.Context, instance int64) error {
	return tx.exec(ctx, `INSERT INTO cervigrams VALUES ($1, FALSE, 0, NULL, '', '{}') ON CONFLICT (instance) DO UPDATE SET settled = FALSE`, instance)
}

// revise records that an instance has changed, if it is a cervigram.
func (tx *Tx) revise(ctx context.Context, instance int64) error {
	revisions, err := list(ctx, tx.Queries, func(n *int64) []any { return []any{n} }, `UPDATE cervigram_clock SET revision = revision + 1
		WHERE EXISTS (SELECT 1 FROM cervigrams WHERE instance = $1) RETURNING revision`, instance)
	if len(revisions) == 0 {
		return err
	}
	return tx.exec(ctx, `INSERT INTO cervigram_revisions VALUES ($1, $2) ON CONFLICT (instance) DO UPDATE SET revision = $2`, instance, *revisions[0])
}

// CervigramRevision returns a number that grows with every change of a cervigram.
func (q Queries) CervigramRevision(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT revision FROM cervigram_clock`)
}

// Revised is the present state of a cervigram that has changed.
type Revised struct {
	Instance int64
	// Look is nil if the cervigram is gone, or has no signatures of this version.
	Look []byte
	search.Class
	Date, Patient string
	Context
	// Markings have their ID, Proposal and Signature, and the rest only on request.
	Markings []*Marking
}

// RevisedCervigrams calls visit for each cervigram that has changed after a revision, in one consistent reading.
func (q Queries) RevisedCervigrams(ctx context.Context, after int64, outlines bool, visit func(*Revised) error) error {
	var last *Revised
	flush := func() error {
		if last == nil {
			return nil
		}
		return visit(last)
	}
	record := `'{}'`
	if outlines {
		record = `COALESCE(m.record, '{}')`
	}
	err := q.each(ctx, func(rows *sql.Rows) error {
		r, m := new(Revised), new(Marking)
		err := rows.Scan(&r.Instance, &r.Look, &r.Kind, &r.Archive, &r.Modality, &r.Date, &r.Patient, asJSON{&r.Context},
			asJSON{m}, &m.ID, &m.Proposal, &m.Signature)
		if err == nil && (last == nil || last.Instance != r.Instance) {
			err, last = flush(), r
		}
		if err == nil && m.ID != 0 {
			last.Markings = append(last.Markings, m)
		}
		return err
	}, `SELECT r.instance, c.look, COALESCE(kind, ''), COALESCE(archive, ''), COALESCE(modality, ''), COALESCE(study_date, ''),
			COALESCE(patient, ''), COALESCE(context, '{}'), `+record+`, COALESCE(m.id, 0), COALESCE(proposal, FALSE), signature
		FROM cervigram_revisions r
		LEFT JOIN cervigrams c ON c.instance = r.instance AND version = $2
		LEFT JOIN instances i ON i.id = c.instance
		LEFT JOIN markings m ON m.instance = c.instance
		WHERE revision > $1 ORDER BY revision`, after, cervigram.Version)
	if err != nil {
		return err
	}
	return flush()
}
