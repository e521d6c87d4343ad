package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default, Go lets the heap double between garbage collections. That suits neither a small heap nor a large one.
// With a small heap, every large image would cause a collection, and its memory would be mapped anew. A large heap is
// mostly search indexes, which hold no pointers and so are cheap to collect often. Akin's heap grows instead by the
// greater of these two amounts.
const (
	leastGrowthBytes   = 64 << 20
	leastGrowthPercent = 25
)

// tuneGC sets the garbage collector's target now, and again after each collection. It does nothing if GOGC is set.
func tuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	liveHeap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(liveHeap)
	debug.SetGCPercent(growthPercent(liveHeap[0].Value.Uint64()))

	// Nothing refers to this object, so the next collection frees it and runs its cleanup.
	// It is a pointer because the runtime may pack tiny objects without pointers together, and free them late.
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(struct{}) { tuneGC() }, struct{}{})
}

// growthPercent returns by how much a heap with so many live bytes may grow before the next collection.
func growthPercent(liveBytes uint64) int {
	// The runtime scales its own minimum heap by the percentage too, so the percentage must have a ceiling.
	const smallestHeap = 8 << 20
	percentForLeastBytes := int(100 * leastGrowthBytes / max(liveBytes, smallestHeap))
	return max(leastGrowthPercent, percentForLeastBytes)
}
