package cervigrams

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// followOwnMarkings makes the markings that were drawn in Akin agree with people's work, and offers their reports.
func (ch *change) followOwnMarkings(ctx context.Context) error {
	inForce := map[string]bool{}
	for _, topic := range ch.work.Topics() {
		author, isMarking := record.AuthorOf(topic)
		if !isMarking {
			continue
		}
		content, err := ch.markFromWork(ctx, author, ch.work.InForce(topic))
		if err != nil {
			return err
		}
		inForce[author] = content != nil
		ch.reports = append(ch.reports, outbox.Candidate{Topic: topic, Content: content})
	}
	for _, m := range slices.Clone(ch.Markings) {
		if m.MadeInAkin() && !inForce[m.Author] {
			ch.drop(m)
		}
	}
	return nil
}

// markFromWork gives the case an author's marking, and returns what its report would say.
// It returns nil if there is no such work, or if the outlines do not fit this image.
func (ch *change) markFromWork(ctx context.Context, author string, work *record.Work) (report.Content, error) {
	if work == nil || work.Size != ch.Image.Size() {
		return nil, nil
	}
	m := &record.Marking{Author: author, Landmark: record.OwnLandmark, Marking: *work.Marking, UpdatedAt: work.At}
	err := ch.put(ctx, m)
	if errors.Is(err, cervigram.ErrMarking) {
		// Only work that was read back from a damaged report can be faulty.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	reportedFrame := report.OnlyFrame
	if ch.Image.Frames > 1 {
		reportedFrame = ch.Image.FrameChoice.Frame()
	}
	return report.NewMarking(author, m.Marking, m.Size, reportedFrame)
}

// put lets a marking take the place of any with the same author and object, and gives it its signature.
func (ch *change) put(ctx context.Context, m *record.Marking) error {
	m.Size = ch.Image.Size()
	if m.UpdatedAt.IsZero() {
		m.UpdatedAt = time.Now().UTC()
	}
	place := slices.IndexFunc(ch.Markings, func(old *record.Marking) bool {
		return old.Author == m.Author && old.ObjectUID == m.ObjectUID
	})
	if place >= 0 && !ch.signaturesOutdated && sameMarking(ch.Markings[place], m) {
		return nil
	}

	photograph, err := ch.photograph(ctx)
	if err != nil {
		return err
	}
	if err := computeSignature(m, photograph); err != nil {
		return err
	}
	if place >= 0 {
		ch.Markings[place] = m
	} else {
		ch.Markings = append(ch.Markings, m)
	}
	ch.write(func(ctx context.Context, tx *store.Tx) error {
		m.Instance = ch.Image.ID
		return tx.SaveMarking(ctx, m)
	})
	return nil
}

func sameMarking(a, b *record.Marking) bool {
	return a.UpdatedAt.Equal(b.UpdatedAt) && a.Landmark == b.Landmark && a.Proposal == b.Proposal &&
		reflect.DeepEqual(a.Marking, b.Marking)
}

// drop takes a marking off the case. The work or the drawing that it came from stays.
func (ch *change) drop(m *record.Marking) {
	ch.Markings = slices.DeleteFunc(ch.Markings, func(other *record.Marking) bool { return other == m })
	ch.write(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteMarking(ctx, m.ID) })
}

func (ch *change) dropAllMarkings() {
	for _, m := range slices.Clone(ch.Markings) {
		ch.drop(m)
	}
}
