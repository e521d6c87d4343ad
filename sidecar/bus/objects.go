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

// chunkSize is large enough for most working copies, and half of a server's default limit on a message.
const chunkSize = 512 << 10

// Objects is a bucket of the NATS object store (NATS ADR-20), made when it is first used.
// A cluster keeps its blobs in one such bucket, and its spool in another.
type Objects struct {
	bus    *Bus
	name   string
	opened atomic.Pointer[bucket]
	// untilCheck is how many bytes this process may still write before it looks at the bucket's limit again.
	untilCheck atomic.Int64
	// limitStuck tells that the last attempt to move the limit has failed.
	limitStuck atomic.Bool
}

// bucket is the object store, with the stream beneath it.
type bucket struct {
	jetstream.ObjectStore
	stream jetstream.Stream
}

// streamName returns the name of the bucket's stream.
func (o *Objects) streamName() string { return "OBJ_" + o.name }

// chunkSubject returns the subject of the content of the upload with an ID.
func (o *Objects) chunkSubject(id string) string { return "$O." + o.name + ".C." + id }

// metaSubject returns the subject of the metadata of an object, given its name in base64.
func (o *Objects) metaSubject(encodedName string) string { return "$O." + o.name + ".M." + encodedName }

// bucket opens the bucket, and creates it if it does not exist.
func (o *Objects) bucket(ctx context.Context) (*bucket, error) {
	if err := o.bus.checkConnected(); err != nil {
		return nil, err
	}
	b := o.opened.Load()
	if b != nil {
		return b, nil
	}
	o.bus.creatingStream.Lock()
	defer o.bus.creatingStream.Unlock()
	stream, err := o.bus.js.Stream(ctx, o.streamName())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// Akin creates the stream itself, because the library's would allow direct reads.
		// A replica that lags may answer those with "no such object".
		settings := jetstream.StreamConfig{
			Name:        o.streamName(),
			Subjects:    []string{o.chunkSubject(">"), o.metaSubject(">")},
			Description: bucketDescription,
			Discard:     jetstream.DiscardNew,
			AllowRollup: true,
		}
		const notConfigured = 0
		stream, err = o.bus.createStream(ctx, settings, notConfigured)
	}
	b = &bucket{stream: stream}
	if err == nil {
		b.ObjectStore, err = o.bus.js.ObjectStore(ctx, o.name)
	}
	if err != nil {
		return nil, fmt.Errorf("NATS bucket %s: %w", o.name, err)
	}
	o.keepRoom(ctx)
	o.opened.Store(b)
	return b, nil
}

// Check returns nil if the bucket exists or could be made.
func (o *Objects) Check(ctx context.Context) error {
	_, err := o.bucket(ctx)
	return err
}

// Write stores an object. It returns once a majority of the replicas have the whole content.
func (o *Objects) Write(ctx context.Context, name string, content io.Reader) error {
	b, err := o.bucket(ctx)
	if err != nil {
		return o.wrapError(name, err)
	}
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkSize}}
	_, err = b.Put(ctx, meta, upload{ctx: ctx, content: content, to: o})
	if isFull(err) {
		err = fmt.Errorf("the bucket is full; give Akin's NATS account more storage: %w", err)
	}
	return o.wrapError(name, err)
}

// Put is [Objects.Write] for what is in memory.
func (o *Objects) Put(ctx context.Context, name string, data []byte) error {
	return o.Write(ctx, name, bytes.NewReader(data))
}

// Get returns an object, or an error that matches [fs.ErrNotExist] if there is none. It asks the stream's leader
// for each chunk, because the library's own Get makes the cluster agree on a new consumer for every read.
func (o *Objects) Get(ctx context.Context, name string) ([]byte, error) {
	b, err := o.bucket(ctx)
	if err != nil {
		return nil, err
	}
	info, err := b.GetInfo(ctx, name)
	if err != nil {
		return nil, o.wrapError(name, err)
	}
	data := make([]byte, 0, info.Size)
	next := uint64(1)
	for range info.Chunks {
		chunk, err := b.stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(o.chunkSubject(info.NUID)))
		if err != nil {
			return nil, o.wrapError(name, err)
		}
		data = append(data, chunk.Data...)
		next = chunk.Sequence + 1
	}
	digest := sha256.New()
	digest.Write(data)
	if jetstream.GetObjectDigestValue(digest) != info.Digest {
		return nil, o.wrapError(name, fmt.Errorf("%w (%w)", jetstream.ErrDigestMismatch, fs.ErrInvalid))
	}
	return data, nil
}

// Has tells whether there is such an object, without reading it.
func (o *Objects) Has(ctx context.Context, name string) (bool, error) {
	b, err := o.bucket(ctx)
	if err != nil {
		return false, err
	}
	_, err = b.GetInfo(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, nil
	}
	return err == nil, o.wrapError(name, err)
}

// View calls look with the content of an object.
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
	if err != nil {
		return o.wrapError(name, err)
	}
	err = b.Delete(ctx, name)
	if isFull(err) {
		// There is no room for the marker, which the library writes before it removes the content.
		err = o.purgeContent(ctx, b, name)
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	}
	if err != nil {
		return o.wrapError(name, err)
	}
	marker := o.metaSubject(base64.URLEncoding.EncodeToString([]byte(name)))
	err = b.stream.Purge(ctx, jetstream.WithPurgeSubject(marker))
	return o.wrapError(name, err)
}

func (o *Objects) purgeContent(ctx context.Context, b *bucket, name string) error {
	info, err := b.GetInfo(ctx, name, jetstream.GetObjectInfoShowDeleted())
	if err != nil {
		return err
	}
	return b.stream.Purge(ctx, jetstream.WithPurgeSubject(o.chunkSubject(info.NUID)))
}

// Names lists the objects.
func (o *Objects) Names(ctx context.Context) (names []string, err error) {
	encoded, err := o.lastTokens(ctx, o.metaSubject(">"))
	for _, token := range encoded {
		name, decodeErr := base64.URLEncoding.DecodeString(token)
		if decodeErr == nil {
			names = append(names, string(name))
		}
	}
	return names, err
}

// lastTokens returns the part after the last dot of each subject that matches a filter and has messages.
func (o *Objects) lastTokens(ctx context.Context, filter string) (tokens []string, err error) {
	// Info changes the handle that it is called on, so the bucket's shared handle cannot be used.
	stream, err := o.bus.js.Stream(ctx, o.streamName())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	if err != nil {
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

// abandonedAfter is how long an upload must have made no progress before its node is assumed to be lost.
const abandonedAfter = time.Hour

// Survey lists the objects, and deletes the chunks of abandoned uploads.
func (o *Objects) Survey(ctx context.Context) ([]string, error) {
	b, err := o.bucket(ctx)
	if err != nil {
		return nil, err
	}
	uploadIDs, uploadsErr := o.lastTokens(ctx, o.chunkSubject(">"))
	names, namesErr := o.Names(ctx)
	if err := errors.Join(uploadsErr, namesErr); err != nil {
		return names, err
	}
	// An upload gets its name only when it finishes, so a surplus of uploads means that some are unfinished.
	if len(uploadIDs) > len(names) {
		if err := o.purgeAbandoned(ctx, b, uploadIDs, names); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// purgeAbandoned deletes the chunks of the uploads that belong to none of the named objects and have stalled.
func (o *Objects) purgeAbandoned(ctx context.Context, b *bucket, uploadIDs, names []string) error {
	finished := map[string]bool{}
	for _, name := range names {
		info, err := b.GetInfo(ctx, name)
		if errors.Is(err, jetstream.ErrObjectNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		finished[info.NUID] = true
	}
	for _, id := range uploadIDs {
		if finished[id] {
			continue
		}
		lastChunk, err := b.stream.GetLastMsgForSubject(ctx, o.chunkSubject(id))
		if err != nil || time.Since(lastChunk.Time) <= abandonedAfter {
			continue
		}
		if err := b.stream.Purge(ctx, jetstream.WithPurgeSubject(o.chunkSubject(id))); err != nil {
			return err
		}
	}
	return nil
}

// Room returns zeros, since the free space of the servers is unknown. A server that is full refuses the write.
func (*Objects) Room() (free, total int64) { return 0, 0 }

// wrapError names the object and the bucket in an error, and turns "not found" into [fs.ErrNotExist]. It keeps nil.
func (o *Objects) wrapError(name string, err error) error {
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("%s in the NATS bucket %s: %w", name, o.name, err)
	}
	return nil
}
