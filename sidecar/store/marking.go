package store

import (
	"context"
	"image"
	"time"

	"example.com/akin/features/cervigram"
)

// Landmark says where a marking's os is from.
type Landmark string

// A segmentation, for one, has no os of its own.
const (
	OwnLandmark      Landmark = "own"
	BorrowedLandmark Landmark = "borrowed" // from another marking of the image
	ProposedLandmark Landmark = "proposed"
)

// Marking is one author's marking of a cervigram. It is stored as JSON.
type Marking struct {
	ID       int64  `json:"-"`
	Instance int64  `json:"-"`
	Author   string `json:"author"`
	// ObjectUID names the archive's object that holds it, or is "" for one made in Akin.
	ObjectUID string `json:"object_uid,omitempty"`
	// Proposal tells that a program drew it, and no person has confirmed it.
	Proposal  bool              `json:"proposal,omitempty"`
	Landmark  Landmark          `json:"landmark"`
	Size      image.Point       `json:"size"`
	Marking   cervigram.Marking `json:"marking"`
	UpdatedAt time.Time         `json:"updated_at"`
	Signature []byte            `json:"-"`
}

// Markings returns the markings of a cervigram, oldest first.
func (q Queries) Markings(ctx context.Context, instance int64) ([]*Marking, error) {
	return list(ctx, q, func(m *Marking) []any { return []any{&m.ID, &m.Instance, asJSON{m}, &m.Signature} },
		`SELECT id, instance, record, signature FROM markings WHERE instance = $1 ORDER BY id`, instance)
}

// SaveMarking writes a marking, in place of any with its author and object, and sets its ID.
func (tx *Tx) SaveMarking(ctx context.Context, m *Marking) (err error) {
	m.ID, err = scalar[int64](ctx, tx.Queries, `INSERT INTO markings (instance, author, object_uid, proposal, record, signature)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (instance, author, object_uid) DO UPDATE SET proposal = $4, record = $5, signature = $6
		RETURNING id`, m.Instance, m.Author, m.ObjectUID, m.Proposal, asJSON{m}, m.Signature)
	return err
}

// DeleteMarking removes a marking.
func (tx *Tx) DeleteMarking(ctx context.Context, id int64) error {
	return tx.exec(ctx, `DELETE FROM markings WHERE id = $1`, id)
}
