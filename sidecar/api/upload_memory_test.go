package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
)

func newUpload(ctx context.Context, budget memoryBudget, size int) *budgetedReader {
	return &budgetedReader{ctx: ctx, budget: budget, body: bytes.NewReader(make([]byte, size))}
}

// exhaustedBudget returns a budget that has no block, and that another upload already exceeds.
func exhaustedBudget() memoryBudget {
	budget := newMemoryBudget(0)
	budget.overBudget <- struct{}{}
	return budget
}

func TestUploadsBeyondTheMemoryBudgetWaitAndAllGetThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const (
			count    = 8
			size     = 20 * blockSize
			capacity = 10 * blockSize
		)
		budget := newMemoryBudget(capacity)
		finished := make(chan *budgetedReader, count)
		var uploads []*budgetedReader
		for range count {
			upload := newUpload(t.Context(), budget, size)
			uploads = append(uploads, upload)
			go func() {
				n, err := io.Copy(io.Discard, upload)
				if n != size || err != nil {
					t.Errorf("read %d bytes: %v", n, err)
				}
				finished <- upload
			}()
		}

		for released := range int64(count) {
			synctest.Wait()
			inMemory := -released * size
			for _, upload := range uploads {
				inMemory += upload.bytesRead
			}
			// One upload may exceed the budget, and each reads a block before it reserves that.
			if inMemory > capacity+size+count*blockSize {
				t.Errorf("%d blocks are in memory", inMemory/blockSize)
			}
			upload := <-finished
			upload.release()
		}
		if len(budget.blocks)+len(budget.overBudget) != 0 {
			t.Error("some of the budget was not given back")
		}
	})
}

func TestAnUploadThatWaitsForMemoryEndsWithItsRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := io.ReadAll(newUpload(ctx, exhaustedBudget(), 2*blockSize))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnUploadDoesNotWaitForeverBehindASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := io.ReadAll(newUpload(t.Context(), exhaustedBudget(), 2*blockSize))
		if !errors.Is(err, errNoMemory) {
			t.Errorf("got %v", err)
		}
	})
}
