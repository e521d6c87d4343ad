package api

import (
	"context"
	"errors"
	"io"
	"time"
)

// blockSize is how many bytes of a [memoryBudget] are reserved at a time.
const blockSize = 64 << 10

// maxMemoryWait is how long an upload waits for memory. It then fails, which frees the blocks that it has.
// Without this bound, it could wait for hours behind a slow sender that has leave to exceed the budget.
const maxMemoryWait = 30 * time.Second

var errNoMemory = errors.New("too many uploads are under way; send it again later")

// memoryBudget bounds the memory that the bodies of uploads take together.
// An upload reserves memory only for the bytes that have arrived, so a slow sender takes little.
//
// Both channels are semaphores: a send takes a place, and a receive gives it back.
type memoryBudget struct {
	// blocks has a place for each block of the budget.
	blocks chan struct{}
	// overBudget has one place, whose owner may exceed the budget. Otherwise uploads that have half arrived could
	// use it all up, and each would wait for the others.
	overBudget chan struct{}
}

func newMemoryBudget(size int64) memoryBudget {
	return memoryBudget{blocks: make(chan struct{}, size/blockSize), overBudget: make(chan struct{}, 1)}
}

// budgetedReader reads a body as far as a [memoryBudget] allows.
type budgetedReader struct {
	ctx    context.Context
	budget memoryBudget
	body   io.Reader

	bytesRead     int64
	bytesReserved int64
	// mayExceed tells that this reader has the place in the budget's overBudget.
	mayExceed bool
}

func (r *budgetedReader) Read(buffer []byte) (int, error) {
	for r.bytesRead > r.bytesReserved && !r.mayExceed {
		if err := r.reserve(); err != nil {
			return 0, err
		}
	}
	n, err := r.body.Read(buffer[:min(len(buffer), blockSize)])
	r.bytesRead += int64(n)
	return n, err
}

// reserve waits for one more block, or for leave to exceed the budget.
func (r *budgetedReader) reserve() error {
	// A select chooses at random, so a free block is tried first by itself.
	select {
	case r.budget.blocks <- struct{}{}:
		r.bytesReserved += blockSize
		return nil
	default:
	}

	select {
	case r.budget.blocks <- struct{}{}:
		r.bytesReserved += blockSize
		return nil
	case r.budget.overBudget <- struct{}{}:
		r.mayExceed = true
		return nil
	case <-time.After(maxMemoryWait):
		return errNoMemory
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
}

// release gives back all that was reserved. Call it once nothing refers to the bytes that were read.
func (r *budgetedReader) release() {
	for range r.bytesReserved / blockSize {
		<-r.budget.blocks
	}
	if r.mayExceed {
		<-r.budget.overBudget
	}
}
