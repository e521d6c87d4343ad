package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Every stream that Akin makes has a limit in bytes, since an account may require one. NATS reserves the whole limit
// at once, for each replica. So the limits are modest, and that of a bucket follows what the bucket holds.

const (
	// defaultLimit is the limit of a stream, and the room that is kept free in a bucket.
	defaultLimit = 256 << 20
	// accountShares is the number of parts into which a small account's storage is divided. Each of the four streams
	// starts with one part, and the rest is left for the buckets to grow into.
	accountShares = 8
	// checksPerRoom is how often a process looks at a bucket while it writes as much as is kept free.
	checksPerRoom = 16
)

// allowance is what the account lets a stream have.
type allowance struct {
	// initial is [defaultLimit], or less in a small account.
	initial int64
	// largest is the greatest limit that one stream may have.
	largest int64
}

func (b *Bus) allowance(ctx context.Context) (allowance, error) {
	account, err := b.js.AccountInfo(ctx)
	if err != nil {
		return allowance{}, err
	}
	limits := account.Limits
	// An account has either one set of limits, in which every replica counts, or a set for each number of replicas.
	copies := int64(b.replicas())
	tier, tiered := account.Tiers[fmt.Sprint("R", b.replicas())]
	if tiered {
		limits = tier.Limits
		copies = 1
	}

	a := allowance{initial: defaultLimit, largest: math.MaxInt64}
	if limits.StoreMaxStreamBytes > 0 {
		a.largest = limits.StoreMaxStreamBytes
	}
	if limits.MaxStore > 0 {
		a.initial = min(a.initial, limits.MaxStore/copies/accountShares)
	}
	a.initial = min(a.initial, a.largest)
	return a, nil
}

// limitFor returns the limit for a stream whose key in the configuration has a value, which is 0 if it is not set.
func (b *Bus) limitFor(ctx context.Context, configuredMB int64) (int64, error) {
	if configuredMB > 0 {
		return configuredMB << 20, nil
	}
	a, err := b.allowance(ctx)
	return a.initial, err
}

// createStream creates a stream on disk, with the configured limit or else the default one.
func (b *Bus) createStream(
	ctx context.Context, settings jetstream.StreamConfig, configuredMB int64,
) (stream jetstream.Stream, err error) {
	settings.Storage = jetstream.FileStorage
	settings.Replicas = b.replicas()
	settings.MaxBytes, err = b.limitFor(ctx, configuredMB)
	if err != nil {
		return nil, err
	}
	stream, err = b.js.CreateStream(ctx, settings)
	if err != nil {
		return nil, fmt.Errorf("creating the stream %s with room for %d MB: %w", settings.Name, settings.MaxBytes>>20, err)
	}
	return stream, nil
}

// applyLimit gives a stream of Akin's own the configured limit, or the default one if it has none. It does so once
// in the life of a process. A stream works without that, so a failure only goes to the log.
func (b *Bus) applyLimit(ctx context.Context, info *jetstream.StreamInfo, configuredMB int64) {
	settings := info.Config
	_, applied := b.limitsApplied.LoadOrStore(settings.Name, true)
	isLimited := settings.MaxBytes > 0
	if applied || (isLimited && configuredMB == 0) {
		return
	}
	limit, err := b.limitFor(ctx, configuredMB)
	if err == nil {
		settings.MaxBytes = withoutLoss(limit, info)
		_, err = b.js.UpdateStream(ctx, settings)
	}
	if err != nil {
		b.log.Warn("the limit of a NATS stream stays as it was", "stream", settings.Name, "error", err)
	}
}

// withoutLoss returns a limit that is as near to the wanted one as is safe. A server may drop the oldest messages when
// the limit falls below what the stream holds, and more may arrive before it falls.
func withoutLoss(wanted int64, info *jetstream.StreamInfo) int64 {
	least := 2 * int64(info.State.Bytes)
	if info.Config.MaxBytes > 0 {
		least = min(least, info.Config.MaxBytes)
	}
	return max(wanted, least)
}

// isFull tells whether a stream has refused a message because of its limit. The error has no code of its own.
func isFull(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && strings.Contains(refusal.Description, "maximum bytes")
}

// bucketDescription marks a bucket whose limit Akin moves. An operator's bucket keeps the limit that it was given.
const bucketDescription = "Akin's objects; Akin moves the limit as they grow"

// keepRoom moves the limit of a bucket, so that there is room for what the nodes write next. If the account has no
// more to give, writes fail once the bucket is full.
func (o *Objects) keepRoom(ctx context.Context) {
	err := o.moveLimit(ctx)
	if err != nil && ctx.Err() == nil && !o.limitStuck.Load() {
		o.bus.log.Warn("a NATS bucket cannot get more room; give Akin's account more storage",
			"bucket", o.name, "error", err)
	}
	o.limitStuck.Store(err != nil)
}

func (o *Objects) moveLimit(ctx context.Context) error {
	stream, err := o.bus.js.Stream(ctx, o.streamName())
	if err != nil {
		return err
	}
	account, err := o.bus.allowance(ctx)
	if err != nil {
		return err
	}
	wantedRoom := account.initial
	o.untilCheck.Store(wantedRoom / checksPerRoom)

	settings := stream.CachedInfo().Config
	used := int64(stream.CachedInfo().State.Bytes)
	room := settings.MaxBytes - used
	isOperators := settings.MaxBytes > 0 && settings.Description != bucketDescription
	roomIsRight := room >= wantedRoom/2 && room <= 2*wantedRoom
	if isOperators || roomIsRight {
		return nil
	}
	limit := min(used+wantedRoom, account.largest)
	if limit < used || limit == settings.MaxBytes {
		return fmt.Errorf("the account allows a stream only %d MB", account.largest>>20)
	}
	settings.MaxBytes = limit
	settings.Description = bucketDescription
	_, err = o.bus.js.UpdateStream(ctx, settings)
	return err
}

// upload is the content of an object on its way to a bucket. It makes room as it is read, since its size is unknown.
type upload struct {
	ctx     context.Context
	content io.Reader
	to      *Objects
}

func (u upload) Read(p []byte) (int, error) {
	n, err := u.content.Read(p)
	if u.to.untilCheck.Add(-int64(n)) < 0 {
		u.to.keepRoom(u.ctx)
	}
	return n, err
}
