package config

import (
	"os"
	"runtime"
)

// Cores is how many processors Akin may keep busy. Work that computes is bounded by it.
var Cores = runtime.GOMAXPROCS(0)

// AddSpareThreads lets Go run two more threads than [Cores], unless GOMAXPROCS says how many. Go makes a request
// wait up to 10 ms for a busy thread, after each read from the database too; the system lets it in at once.
func AddSpareThreads() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(Cores + 2)
	}
}
