package store

import (
	"context"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

func TestDrawingOutdatesItsImage(t *testing.T) {
	s := openSQLite(t)
	ctx := t.Context()
	photo := newInstance("1", record.Cervigram, "Ann")
	saveInstance(t, s, photo, nil)
	upToDate := &record.CervigramDetails{Instance: photo.ID, UpToDate: true, Version: cervigram.Version}
	outdated := record.Selection{OutdatedCervigrams: true}
	drawing := &record.Drawing{ImageUID: "1"}
	drawing.Object.SOPInstanceUID = "2"

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.SaveDrawing(ctx, "main", drawing))
		must(t, tx.SaveCervigramDetails(ctx, upToDate))
		expect(t, got(tx.Count(ctx, outdated)), 0)
		must(t, tx.SaveDrawing(ctx, "main", drawing))
	})
	expect(t, got(s.Count(ctx, outdated)), 1)
	expect(t, got(s.Drawings(ctx, record.DrawingSelection{Archive: "main"})), []*record.Drawing{drawing})

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.SaveCervigramDetails(ctx, upToDate))
		must(t, tx.DeleteDrawing(ctx, "main", "2", "1"))
	})
	expect(t, got(s.Count(ctx, outdated)), 1)
}
