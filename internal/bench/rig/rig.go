// Package rig holds what the benchmarks share: tables, clocks, Python peers, and Akin as a process.
// It reads /proc, so the benchmarks run on Linux.
package rig

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// Main parses the flags and runs a benchmark. The benchmark gets a testing.TB, so that it can use the rigs of the
// tests. Fatal ends it with a message, and its cleanups run however it ends, even by an interrupt.
func Main(benchmark func(testing.TB)) {
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatalf("%q is neither a flag nor a benchmark", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	// The benchmark has a goroutine of its own, because Fatal ends the goroutine that calls it.
	r := &run{ctx: ctx}
	go func() {
		defer stop()
		defer func() {
			if fault := recover(); fault != nil {
				r.Errorf("panic: %v", fault)
			}
		}()
		benchmark(r)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.finished = true
	}()
	<-ctx.Done()
	r.mu.Lock()
	cleanups := r.cleanups
	r.failed = r.failed || !r.finished
	r.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	if r.Failed() {
		os.Exit(1)
	}
}

// run is one run of a benchmark. It implements only the methods of testing.TB that the rigs call.
type run struct {
	testing.TB
	ctx context.Context

	mu               sync.Mutex
	cleanups         []func()
	failed, finished bool
}

func (r *run) Helper()                          {}
func (r *run) Context() context.Context         { return r.ctx }
func (r *run) Logf(format string, args ...any)  { log.Printf(format, args...) }
func (r *run) Fatal(args ...any)                { r.Fatalf("%s", fmt.Sprint(args...)) }
func (r *run) Skipf(format string, args ...any) { r.Fatalf(format, args...) }

func (r *run) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *run) Errorf(format string, args ...any) {
	log.Printf(format, args...)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = true
}

func (r *run) Failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *run) Cleanup(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cleanups = append(r.cleanups, f)
}

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "akin-bench-")
	Check(r, err)
	r.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// Check ends the benchmark if there is an error.
func Check(t testing.TB, err error) {
	if err != nil {
		t.Fatal(err)
	}
}
