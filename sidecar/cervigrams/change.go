package cervigrams

import (
	"context"
	"image"
	"reflect"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// change is a case that is being derived anew. That takes a while, so it is done in memory, and is then written in one
// short transaction.
type change struct {
	*Case
	rules *Cervigrams
	work  record.History
	// workingCopy is nil until it is needed.
	workingCopy image.Image
	// signaturesOutdated tells that a marking needs a new signature even if its outlines are the same.
	signaturesOutdated bool

	writes  []func(context.Context, *store.Tx) error
	reports []outbox.Candidate
	// faults says of each drawing that was tried why it cannot be used, or has nil.
	faults map[*record.Drawing]error
}

// Describe implements [catalogue.Kind]. It gives a cervigram its signatures, its stage and findings, and its markings
// from people's work and from the archive's drawings.
func (c *Cervigrams) Describe(ctx context.Context, incoming catalogue.Incoming) (catalogue.Update, error) {
	known := &Case{Image: incoming.Record, CervigramDetails: new(record.CervigramDetails)}
	if incoming.Record.ID != 0 {
		var err error
		known, err = c.Case(ctx, incoming.Record)
		if err != nil {
			return catalogue.Update{}, err
		}
	}
	markingsBefore := slices.Clone(known.Markings)
	ch := &change{Case: known, rules: c, work: incoming.Work, workingCopy: incoming.WorkingCopy}
	ch.signaturesOutdated = incoming.WorkingCopy != nil || known.Version != cervigram.Version
	if incoming.OtherPicture {
		ch.dropAllMarkings()
	}
	if err := ch.derive(ctx); err != nil {
		return catalogue.Update{}, err
	}
	// This comes before the commit, since nothing looks at the drawings of a case again once it is up to date.
	if err := ch.recordFaults(ctx); err != nil {
		return catalogue.Update{}, err
	}

	update := catalogue.Update{Save: ch.save, Reports: ch.reports}
	update.Marked = !sameOutlines(markingsBefore, ch.Markings)
	return update, nil
}

// sameOutlines tells whether two lists have the same markings by the same authors, whatever their signatures.
func sameOutlines(before, after []*record.Marking) bool {
	isNew := func(m *record.Marking) bool {
		return !slices.ContainsFunc(before, func(old *record.Marking) bool {
			sameOrigin := old.Author == m.Author && old.ObjectUID == m.ObjectUID && old.Proposal == m.Proposal
			return sameOrigin && reflect.DeepEqual(old.Marking, m.Marking)
		})
	}
	return len(before) == len(after) && !slices.ContainsFunc(after, isNew)
}

func (ch *change) derive(ctx context.Context) error {
	if ch.signaturesOutdated {
		photograph, err := ch.photograph(ctx)
		if err != nil {
			return err
		}
		look := cervigram.Look(photograph)
		ch.Look = look[:]
		ch.Version = cervigram.Version
	}
	ch.UpToDate = true
	ch.ClinicalContext = clinicalContext(ch.Image, ch.work)

	if err := ch.followOwnMarkings(ctx); err != nil {
		return err
	}
	return ch.followDrawings(ctx)
}

func (ch *change) photograph(ctx context.Context) (_ image.Image, err error) {
	if ch.workingCopy == nil {
		ch.workingCopy, err = ch.rules.catalogue.WorkingCopy(ctx, ch.Image)
	}
	return ch.workingCopy, err
}

// write leaves something for the transaction. By then a new image has its ID.
func (ch *change) write(do func(context.Context, *store.Tx) error) { ch.writes = append(ch.writes, do) }

func (ch *change) save(ctx context.Context, tx *store.Tx) error {
	ch.Instance = ch.Image.ID
	// The markings refer to this row, so it is written first.
	if err := tx.SaveCervigramDetails(ctx, ch.CervigramDetails); err != nil {
		return err
	}
	for _, write := range ch.writes {
		if err := write(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}
