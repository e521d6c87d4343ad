package config

import (
	"os"
	"runtime"
)

// Cores is how many processors Akin may keep busy. Work that computes is bounded by it.
var Cores = runtime.GOMAXPROCS(0)

// AddSpareThreads lets Go run two more threads than [Cores], unless GOMAXPROCS says how many.
// When all of Go's threads are computing, a request waits up to 10 ms for one, and again after each read from the
// database. With a spare thread, the operating system schedules the request at once.
func AddSpareThreads() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(Cores + 2)
	}
}
