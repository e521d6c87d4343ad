package store

import (
	"context"
	"testing"
)

// addMiniatures gives the instance 1 a miniature twice, and then offers it and an absent instance a missing one.
func addMiniatures(t *testing.T, s *Store) {
	expect(t, got(s.RadiographsWithoutMiniature(t.Context(), 2, 5)), []int64{1})
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.AddMissingMiniature(ctx, 1, []byte{1}))
		must(t, tx.SaveMiniature(ctx, 1, []byte{2}))
		must(t, tx.AddMissingMiniature(ctx, 1, []byte{3}))
		must(t, tx.AddMissingMiniature(ctx, 99, []byte{4}))
	})
}

// checkMiniatures reads what [addMiniatures] has written.
func checkMiniatures(t *testing.T, s *Store) {
	expect(t, got(s.Miniatures(t.Context(), []int64{1, 2, 99})), map[int64][]byte{1: {2}})
	expect(t, count(s.RadiographsWithoutMiniature(t.Context(), 2, 5)), 0)
}
