package ingest

import (
	"context"

	"example.com/akin/sidecar/bus"
)

// HandleEvent does what the lane does with one delivery of an event.
func (l *Lane) HandleEvent(ctx context.Context, message bus.Message) {
	l.indexer.handleEvent(ctx, message)
}
