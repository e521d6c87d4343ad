// Package cores lets the caller of a long computation say, through its context, how much of the processor it may take.
package cores

import (
	"context"
	"runtime"
)

// A Limit bounds the parallel work of a computation.
type Limit struct {
	// Workers is the most goroutines that may compute at once.
	Workers int
	// Acquire is called before each piece of work, and waits until a core is free for it.
	Acquire func() (release func())
}

type limitKey struct{}

// WithLimit returns a context whose computations keep to a limit.
func WithLimit(ctx context.Context, limit Limit) context.Context {
	return context.WithValue(ctx, limitKey{}, limit)
}

// WithinWorker returns the context for a piece of work that has its core already. Such work must not wait for another.
func WithinWorker(ctx context.Context) context.Context {
	return WithLimit(ctx, Limit{Workers: 1, Acquire: withoutWaiting})
}

// LimitOf returns the limit of a context. Without one, a computation may take every core.
func LimitOf(ctx context.Context) Limit {
	if limit, ok := ctx.Value(limitKey{}).(Limit); ok {
		return limit
	}
	return Limit{Workers: runtime.GOMAXPROCS(0), Acquire: withoutWaiting}
}

func withoutWaiting() (release func()) { return func() {} }
