package ingest

import (
	"context"
	"maps"
	"sync"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

const (
	// openingTimeout is the longest that a person who opens an image waits for its archive.
	openingTimeout = time.Second
	// heldMemory is how long an archive's word that it holds an image is believed without asking again.
	heldMemory = 3 * time.Second
	// outageMemory is how long an archive that failed to answer is not asked about any image that is opened.
	outageMemory = 30 * time.Second
)

// IsGone tells whether an image's archive says that it no longer holds it. It is for a person who opens one image,
// and so it waits only briefly, and returns false if the archive does not answer.
//
// It removes nothing, since one answer cannot tell a deletion from an archive that is empty or the wrong one.
func (in *Ingest) IsGone(ctx context.Context, i *record.Instance) bool {
	lane := in.Lane(i.Archive)
	// A folder knows only what its feed has seen, and the feed tells of deletions itself.
	if lane == nil || lane.Link.Config.Kind == config.Folder {
		return false
	}
	justFetched := time.Since(i.IndexedAt) < heldMemory
	if justFetched || !lane.openings.shouldAsk(i.SOPInstanceUID) {
		return false
	}

	// The request goes on if the caller leaves, so that a caller's impatience is never taken for an outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), openingTimeout)
	defer cancel()
	type answer struct {
		held bool
		err  error
	}
	// A request may outlast its context, as when it queues behind another for an access token.
	answered := make(chan answer, 1)
	go func() {
		held, err := lane.indexer.holdsNow(ctx, i.Instance)
		answered <- answer{held: held, err: err}
	}()
	var got answer
	select {
	case got = <-answered:
	case <-ctx.Done():
		got.err = ctx.Err()
	}

	if got.err != nil {
		lane.openings.noteOutage()
		return false
	}
	if got.held {
		lane.openings.noteHeld(i.SOPInstanceUID)
	}
	return !got.held
}

// openings remembers an archive's latest answers about the images that were opened.
// It never remembers that an image is gone, so that one which is stored again can be opened at once.
type openings struct {
	mu       sync.Mutex
	heldAt   map[string]time.Time // by SOP Instance UID
	failedAt time.Time
}

func (o *openings) shouldAsk(uid string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Since(o.failedAt) > outageMemory && time.Since(o.heldAt[uid]) > heldMemory
}

func (o *openings) noteOutage() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failedAt = time.Now()
}

func (o *openings) noteHeld(uid string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.heldAt == nil {
		o.heldAt = map[string]time.Time{}
	}
	maps.DeleteFunc(o.heldAt, func(_ string, at time.Time) bool { return time.Since(at) > heldMemory })
	o.heldAt[uid] = time.Now()
}
