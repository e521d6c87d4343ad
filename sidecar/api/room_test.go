package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
)

func TestUploadsBeyondTheRoomWaitAndAllGetThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const uploads, size, capacity = 8, 20 * share, 10 * share
		r, whole := newRoom(capacity), make(chan *tenant, uploads)
		var tenants []*tenant
		for range uploads {
			upload := &tenant{ctx: t.Context(), room: r, body: bytes.NewReader(make([]byte, size))}
			tenants = append(tenants, upload)
			go func() {
				if n, err := io.Copy(io.Discard, upload); n != size || err != nil {
					t.Errorf("read %d bytes: %v", n, err)
				}
				whole <- upload
			}()
		}
		for left := range int64(uploads) {
			synctest.Wait()
			inMemory := -left * size
			for _, upload := range tenants {
				inMemory += upload.read
			}
			if inMemory > capacity+size+uploads*share {
				t.Errorf("%d shares are in memory", inMemory/share)
			}
			(<-whole).leave()
		}
		if len(r.shares)+len(r.overdraft) != 0 {
			t.Error("some room was not given back")
		}
	})
}

func TestAnUploadThatWaitsForRoomEndsWithItsRequest(t *testing.T) {
	r := newRoom(0)
	r.overdraft <- struct{}{}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := io.ReadAll(&tenant{ctx: ctx, room: r, body: bytes.NewReader(make([]byte, 2*share))}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnUploadDoesNotWaitForeverBehindASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(0)
		r.overdraft <- struct{}{}
		if _, err := io.ReadAll(&tenant{ctx: t.Context(), room: r, body: bytes.NewReader(make([]byte, 2*share))}); !errors.Is(err, errNoRoom) {
			t.Errorf("got %v", err)
		}
	})
}
