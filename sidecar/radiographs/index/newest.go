package index

import (
	"slices"

	"example.com/akin/sidecar/record"
)

// Newest returns the n greatest IDs below before whose entries pass the filter, greatest first.
func (x *Index) Newest(filter record.Filter, before int64, n int) []int64 {
	x.mu.RLock()
	blocks := slices.Clone(x.blocks)
	classes := x.numbering.classTable
	x.mu.RUnlock()
	compiled := x.compile(&filter, classes)

	var everySlot, slots [blockSize]uint16
	for slot := range everySlot {
		everySlot[slot] = uint16(slot)
	}
	var ids []int64
	for _, b := range slices.Backward(blocks) {
		if b == nil || b.firstID >= before {
			continue
		}
		if compiled.testsFound && !filter.Found.MayHaveBetween(b.firstID, b.firstID+blockSize-1) {
			continue
		}
		slots = everySlot
		x.mu.RLock()
		passing := compiled.keepPassing(b, slots[:min(blockSize, before-b.firstID)])
		x.mu.RUnlock()

		for _, slot := range slices.Backward(passing) {
			if len(ids) == n {
				return ids
			}
			ids = append(ids, b.firstID+int64(slot))
		}
	}
	return ids
}
