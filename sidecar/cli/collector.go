package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets a heap double between collections. That suits neither a small heap, which every large
// image would have collected and mapped anew, nor a large one, which is mostly keys or cues that
// cost nothing to trace. The heap grows instead by the greater of these.
const (
	leastGrowthBytes   = 64 << 20
	leastGrowthPercent = 25
)

// paceCollector sets the garbage collector's target now and after each collection, unless GOGC does.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func growthPercent(live uint64) int {
	const smallestHeap = 8 << 20 // the runtime scales its own minimum by the percentage too
	return max(leastGrowthPercent, int(100*leastGrowthBytes/max(live, smallestHeap)))
}
