package bus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// chunkSize holds most working copies whole, and is half of what a server takes by default.
const chunkSize = 512 << 10

// Objects is a bucket of the NATS object store (NATS ADR-20), made when it is first used.
// It serves a cluster both for its blobs and as the shelf of its spool.
type Objects struct {
	bus  *Bus
	name string
	open atomic.Pointer[bucket]
}

// bucket is the object store, with the stream beneath it.
type bucket struct {
	jetstream.ObjectStore
	stream jetstream.Stream
}

func (o *Objects) chunks(id string) string  { return "$O." + o.name + ".C." + id }
func (o *Objects) entry(name string) string { return "$O." + o.name + ".M." + name }

func (o *Objects) bucket(ctx context.Context) (*bucket, error) {
	if err := o.bus.connected(); err != nil {
		return nil, err
	}
	if b := o.open.Load(); b != nil {
		return b, nil
	}
	o.bus.setup.Lock()
	defer o.bus.setup.Unlock()
	stream, err := o.bus.js.Stream(ctx, "OBJ_"+o.name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// The library's own bucket would allow direct reads, which a replica that lags may answer with "no such object".
		stream, err = o.bus.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: "OBJ_" + o.name, Subjects: []string{o.chunks(">"), o.entry(">")},
			Storage: jetstream.FileStorage, Replicas: o.bus.replicas(), Discard: jetstream.DiscardNew, AllowRollup: true,
		})
	}
	b := &bucket{stream: stream}
	if err == nil {
		b.ObjectStore, err = o.bus.js.ObjectStore(ctx, o.name)
	}
	if err != nil {
		return nil, fmt.Errorf("NATS bucket %s: %w", o.name, err)
	}
	o.open.Store(b)
	return b, nil
}

// Check returns nil if the bucket exists or could be made.
func (o *Objects) Check(ctx context.Context) error {
	_, err := o.bucket(ctx)
	return err
}

// Write returns once most of the replicas have the whole content.
func (o *Objects) Write(ctx context.Context, name string, content io.Reader) error {
	b, err := o.bucket(ctx)
	if err == nil {
		_, err = b.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkSize}}, content)
	}
	return o.explain(name, err)
}

// Put is [Objects.Write] for what is in memory.
func (o *Objects) Put(ctx context.Context, name string, data []byte) error {
	return o.Write(ctx, name, bytes.NewReader(data))
}

// Get returns an error that matches [fs.ErrNotExist] if there is no such object. It asks the
// stream's leader for each chunk; the library would have the cluster agree on a consumer for every read.
func (o *Objects) Get(ctx context.Context, name string) ([]byte, error) {
	b, err := o.bucket(ctx)
	if err != nil {
		return nil, err
	}
	info, err := b.GetInfo(ctx, name)
	if err != nil {
		return nil, o.explain(name, err)
	}
	data, next := make([]byte, 0, info.Size), uint64(1)
	for range info.Chunks {
		chunk, err := b.stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(o.chunks(info.NUID)))
		if err != nil {
			return nil, o.explain(name, err)
		}
		data, next = append(data, chunk.Data...), chunk.Sequence+1
	}
	digest := sha256.New()
	if digest.Write(data); jetstream.GetObjectDigestValue(digest) != info.Digest {
		return nil, o.explain(name, jetstream.ErrDigestMismatch)
	}
	return data, nil
}

// View lends an object to look.
func (o *Objects) View(ctx context.Context, name string, look func([]byte) error) error {
	data, err := o.Get(ctx, name)
	if err != nil {
		return err
	}
	return look(data)
}

// Delete removes an object, if it exists, and the marker that the library leaves in its place.
func (o *Objects) Delete(ctx context.Context, name string) error {
	b, err := o.bucket(ctx)
	if err == nil {
		err = b.Delete(ctx, name)
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	}
	if err == nil {
		err = b.stream.Purge(ctx, jetstream.WithPurgeSubject(o.entry(base64.URLEncoding.EncodeToString([]byte(name)))))
	}
	return o.explain(name, err)
}

// Names lists the objects.
func (o *Objects) Names(ctx context.Context) (names []string, err error) {
	encoded, err := o.lastTokens(ctx, o.entry(">"))
	for _, token := range encoded {
		if name, err := base64.URLEncoding.DecodeString(token); err == nil {
			names = append(names, string(name))
		}
	}
	return names, err
}

// lastTokens returns the ends of the subjects that match a filter and have messages.
func (o *Objects) lastTokens(ctx context.Context, filter string) (tokens []string, err error) {
	stream, err := o.bus.js.Stream(ctx, "OBJ_"+o.name) // a handle of its own, since Info changes it
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		tokens = append(tokens, subject[strings.LastIndex(subject, ".")+1:])
	}
	return tokens, nil
}

// abandoned is how long a write must have made no progress to be taken for that of a lost node.
const abandoned = time.Hour

// Survey lists the objects, and clears away the chunks of abandoned writes.
func (o *Objects) Survey(ctx context.Context) ([]string, error) {
	b, err := o.bucket(ctx)
	if err != nil {
		return nil, err
	}
	ids, err1 := o.lastTokens(ctx, o.chunks(">"))
	names, err2 := o.Names(ctx)
	if err := errors.Join(err1, err2); err != nil || len(ids) <= len(names) {
		return names, err
	}
	whole := map[string]bool{}
	for _, name := range names {
		if info, err := b.GetInfo(ctx, name); err == nil {
			whole[info.NUID] = true
		} else if !errors.Is(err, jetstream.ErrObjectNotFound) {
			return nil, err
		}
	}
	for _, id := range ids {
		if whole[id] {
			continue
		}
		if last, err := b.stream.GetLastMsgForSubject(ctx, o.chunks(id)); err == nil && time.Since(last.Time) > abandoned {
			if err := b.stream.Purge(ctx, jetstream.WithPurgeSubject(o.chunks(id))); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

// Room is unknown. A server that is full refuses the write.
func (*Objects) Room() (free, total int64) { return 0, 0 }

func (o *Objects) explain(name string, err error) error {
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("%s in the NATS bucket %s: %w", name, o.name, err)
	}
	return nil
}
