package index

import (
	"hash/maphash"
	"math"
	"slices"

	"example.com/akin/sidecar/record"
)

// compiledFilter is a [record.Filter] in the numbers that a block holds.
type compiledFilter struct {
	source      *record.Filter
	testsFound  bool
	testsTraits bool
	// classPasses is from [classTable.passing].
	classPasses         []uint8
	firstDate, lastDate int32
	notPatients         []uint64
}

// compile prepares a filter for the classes that the index had when the search began.
func (x *Index) compile(filter *record.Filter, classes classTable) *compiledFilter {
	compiled := &compiledFilter{
		source:      filter,
		testsFound:  filter.NeedsDatabase(),
		testsTraits: filter.TestsTraits(),
		classPasses: classes.passing(filter),
		lastDate:    math.MaxInt32,
	}
	first, last, bounded := filter.Dates()
	if bounded {
		compiled.firstDate = record.DateNumber(first)
		compiled.lastDate = record.DateNumber(last)
	}
	for _, patient := range filter.NotPatients {
		compiled.notPatients = append(compiled.notPatients, maphash.String(x.seed, patient))
	}
	return compiled
}

// keepPassing returns those of some slots of a block whose entries pass. It overwrites slots.
//
// No branch depends on the class or the date, since the processor could not predict it. Instead every slot is
// written to the output, and the count of kept slots grows by 0 or 1.
func (f *compiledFilter) keepPassing(b *block, slots []uint16) []uint16 {
	classPasses := f.classPasses
	first, last := f.firstDate, f.lastDate
	kept := 0
	for _, slot := range slots {
		slots[kept] = slot
		// The remainder changes nothing, but spares the bounds checks.
		class := min(int(b.classes[slot%blockSize]), len(classPasses)-1)
		date := b.dates[slot%blockSize]
		// Outside the range one of the differences is negative, which sets the sign bit.
		outsideDates := uint8(uint32((date-first)|(last-date)) >> 31)
		kept += int(classPasses[class] &^ outsideDates)
	}
	slots = slots[:kept]

	if f.testsFound {
		slots = slices.DeleteFunc(slots, func(slot uint16) bool { return !f.source.Found.Has(b.firstID + int64(slot)) })
	}
	if f.testsTraits {
		slots = slices.DeleteFunc(slots, func(slot uint16) bool { return !f.source.AdmitsTraits(b.traits[slot]) })
	}
	isLeftOut := func(slot uint16) bool { return slices.Contains(f.notPatients, b.patients[slot]) }
	return slices.DeleteFunc(slots, isLeftOut)
}
