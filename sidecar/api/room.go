package api

import (
	"context"
	"errors"
	"io"
	"time"
)

// share is how many bytes of a [room] are taken at a time.
const share = 64 << 10

// longestWait ends an upload that gets no room, which frees its shares. A slow sender may hold the overdraft for hours.
const longestWait = 30 * time.Second

var errNoRoom = errors.New("too many uploads are under way; send it again later")

// room bounds the memory that the bodies of uploads take. Each pays for the bytes
// that have arrived, so a slow sender holds little.
type room struct {
	shares chan struct{}
	// overdraft lets one upload go on when the room is full, or those that are half in would wait for each other.
	overdraft chan struct{}
}

func newRoom(bytes int64) room {
	return room{shares: make(chan struct{}, bytes/share), overdraft: make(chan struct{}, 1)}
}

// tenant reads a body as far as there is room for it.
type tenant struct {
	ctx  context.Context
	room room
	body io.Reader

	read, held int64 // in bytes
	overdrawn  bool
}

func (t *tenant) Read(buffer []byte) (int, error) {
	for t.read > t.held && !t.overdrawn {
		select {
		case t.room.shares <- struct{}{}: // first, to keep the overdraft for when it is needed
			t.held += share
			continue
		default:
		}
		select {
		case t.room.shares <- struct{}{}:
			t.held += share
		case t.room.overdraft <- struct{}{}:
			t.overdrawn = true
		case <-time.After(longestWait):
			return 0, errNoRoom
		case <-t.ctx.Done():
			return 0, t.ctx.Err()
		}
	}
	n, err := t.body.Read(buffer[:min(len(buffer), share)])
	t.read += int64(n)
	return n, err
}

// leave gives the room back, once nothing refers to the bytes that were read.
func (t *tenant) leave() {
	for range t.held / share {
		<-t.room.shares
	}
	if t.overdrawn {
		<-t.room.overdraft
	}
}
