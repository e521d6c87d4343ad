package algebra

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/akin/internal/cores"
)

// maxWorkers bounds the memory that a computation takes on a large machine, since each worker has its own buffers.
const maxWorkers = 16

// Parallel calls do for 0 to n−1 on the cores that the context allows, until one call fails or the context ends.
func Parallel(ctx context.Context, n int, do func(i int) error) error {
	limit := cores.LimitOf(ctx)
	doOnCore := func(i int) error {
		defer limit.Acquire()()
		return do(i)
	}
	workers, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, limit.Workers, maxWorkers) {
		workers.Go(func() error {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := doOnCore(i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return workers.Wait()
}
