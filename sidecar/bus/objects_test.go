package bus

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/sidecar/config"
)

func TestAnObjectOfAnySizeComesBackWholeAndReplacesTheOldOne(t *testing.T) {
	blobs := open(t, config.NATS{}).Blobs
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, chunkSize, 2*chunkSize + 1, 100} {
		want := make([]byte, size)
		_, _ = random.Read(want)
		check(t, blobs.Put(t.Context(), "images/a.png", want))
		got, err := blobs.Get(t.Context(), "images/a.png")
		if !bytes.Equal(got, want) || err != nil {
			t.Errorf("put %d bytes, got %d, %v", size, len(got), err)
		}
	}
}

func TestADeletedObjectDoesNotExistAndIsNotListed(t *testing.T) {
	blobs := open(t, config.NATS{}).Blobs
	check(t, blobs.Put(t.Context(), "kept/1.2.3", []byte("a")))
	check(t, blobs.Put(t.Context(), "deleted", []byte("b")))
	check(t, blobs.Delete(t.Context(), "deleted"))
	check(t, blobs.Delete(t.Context(), "never stored"))

	if _, err := blobs.Get(t.Context(), "deleted"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Get: %v", err)
	}
	names, err := blobs.Names(t.Context())
	if !slices.Equal(names, []string{"kept/1.2.3"}) || err != nil {
		t.Errorf("listed %q, %v", names, err)
	}
}

func TestBlobsAndSpoolAreKeptApart(t *testing.T) {
	b := open(t, config.NATS{})
	check(t, b.Blobs.Put(t.Context(), "a", []byte("blob")))
	names, err := b.Spool.Names(t.Context())
	if len(names) > 0 || err != nil {
		t.Errorf("the spool lists %q, %v", names, err)
	}
	if _, err := b.Spool.Get(t.Context(), "a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the spool's Get: %v", err)
	}
}

func TestAnObjectWithAWrongChunkIsRefused(t *testing.T) {
	b := open(t, config.NATS{})
	check(t, b.Blobs.Put(t.Context(), "a", []byte("original")))
	bucket, err := b.Blobs.bucket(t.Context())
	check(t, err)
	info, err := bucket.GetInfo(t.Context(), "a")
	check(t, err)
	subject := b.Blobs.chunkSubject(info.NUID)
	check(t, bucket.stream.Purge(t.Context(), jetstream.WithPurgeSubject(subject)))
	_, err = b.js.Publish(t.Context(), subject, []byte("replaced"))
	check(t, err)

	if _, err := b.Blobs.Get(t.Context(), "a"); !errors.Is(err, jetstream.ErrDigestMismatch) {
		t.Errorf("got %v", err)
	}
}

func TestSurveyNeitherListsNorDeletesAnUploadInProgress(t *testing.T) {
	b := open(t, config.NATS{})
	check(t, b.Spool.Put(t.Context(), "finished", []byte("a")))
	_, err := b.js.Publish(t.Context(), b.Spool.chunkSubject("unfinished"), []byte("first chunk"))
	check(t, err)

	names, err := b.Spool.Survey(t.Context())
	if !slices.Equal(names, []string{"finished"}) || err != nil {
		t.Errorf("listed %q, %v", names, err)
	}
	uploads, err := b.Spool.lastTokens(t.Context(), b.Spool.chunkSubject(">"))
	if !slices.Contains(uploads, "unfinished") || err != nil {
		t.Errorf("the uploads are %q, %v", uploads, err)
	}
}
