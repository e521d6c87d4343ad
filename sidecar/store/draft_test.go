package store

import (
	"context"
	"testing"

	"example.com/akin/sidecar/record"
)

func TestForgettingErasesThePatientsDraftsEvenOfAbsentPictures(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		anns := newInstance("1", record.Cervigram, "Ann")
		anns.Pixels = "Ann's"
		beths := newInstance("2", record.Cervigram, "Beth")
		beths.Pixels = "Beth's"
		update(t, s, func(ctx context.Context, tx *Tx) {
			for _, i := range []*record.Instance{anns, beths} {
				must(t, tx.ChangeDrafts(ctx, i, record.DraftChange{Owner: "author", Draft: &record.MarkingDraft{ID: "1"}}))
				must(t, tx.PictureLeft(ctx, i))
			}
		})
		recompressed := &record.Instance{Archive: anns.Archive, Pixels: "Ann's again"}
		must(t, s.CopyDrafts(t.Context(), anns, recompressed.Pixels, nil))
		expect(t, got(s.HasDrafts(t.Context(), recompressed)), true)
		expect(t, count(s.IssuersOf(t.Context(), "Ann")), 1)

		update(t, s, func(ctx context.Context, tx *Tx) {
			must(t, tx.EraseTraces(ctx, anns.Patient, anns.PatientKey(), []string{anns.Archive}, "forgotten"))
		})
		expect(t, got(s.HasDrafts(t.Context(), anns)), false)
		expect(t, got(s.HasDrafts(t.Context(), recompressed)), false)
		expect(t, count(s.Drafts(t.Context(), beths, "author")), 1)
	})
}
