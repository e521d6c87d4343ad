package simd

import (
	"bytes"
	"math"
)

//go:generate go run ./gen -out levels_amd64.s -stubs levels_amd64.go -pkg simd levels

// Cells is the number of different 16-bit pixel cells.
const Cells = 1 << 16

// cellBlock divides the length of every slice that a kernel for cells is given.
const cellBlock = 32

// Levels maps pixel cells to grey levels by a table. Most tables are a straight line between two
// plateaus, which vectors compute several times faster than a table can be read.
type Levels struct {
	table *[Cells]uint8
	// ramp is nil unless it gives the table's level for every cell.
	ramp *ramp
}

// A ramp computes the level of a cell in three steps. It keeps the bits that are in mask and inverts those
// in flip. It counts the steps that the result lies above first, from 0 up to span. The level is then
// the whole part of slope·steps + offset.
type ramp struct {
	mask, flip, first, span uint16
	slope, offset           float32
	// fixed is nil unless it gives the same levels as slope and offset do.
	fixed *fixedLine
}

// A fixedLine is a ramp's line in whole numbers, which AVX2 computes in two thirds of the time. It is exact for most
// windows that are up to a few thousand cells wide. Modulo 2³², a level is the top byte of
// slope·(steps + lead) + base·2¹⁶.
type fixedLine struct {
	slope      uint32
	lead, base uint16
}

// fixedLine returns the nearest line in whole numbers.
func (r *ramp) fixedLine() *fixedLine {
	const (
		oneLevel = 1 << 24
		// mostLeads is enough leads for one of them to be within about 2⁻¹⁷ levels.
		mostLeads = 512
	)
	slope := uint32(int64(math.Round(float64(r.slope) * oneLevel)))
	// The line is right in the middle of the span, so that the rounding of the slope counts least.
	middle := r.span / 2
	height := float64(r.slope)*float64(middle) + float64(r.offset)
	offset := uint32(int64(height*oneLevel)) - slope*uint32(middle)
	// Base holds only the top half of the offset. So look for a lead that leaves next to nothing in the bottom half.
	best := &fixedLine{slope: slope}
	leastError := math.MaxInt
	for lead := range min(mostLeads, Cells-int(r.span)) {
		wanted := offset - slope*uint32(lead)
		lost := int(int16(wanted))
		size := max(lost, -lost)
		if size < leastError {
			leastError = size
			best.lead = uint16(lead)
			best.base = uint16((wanted - uint32(lost)) >> 16)
		}
	}
	return best
}

// NewLevels returns the mapping for a table, which must not change afterwards.
func NewLevels(table *[Cells]uint8) *Levels {
	if active < avx2 {
		return &Levels{table: table}
	}
	// The table repeats where the high bits of a cell are ignored. Find its shortest period.
	period := Cells
	for period > cellBlock && bytes.Equal(table[:period/2], table[period/2:period]) {
		period /= 2
	}
	// Try the cells as unsigned, and then as signed: flipping the sign bit puts signed values in order.
	for _, flip := range []int{0, period / 2} {
		l := &Levels{table: table, ramp: fitRamp(table[:period], flip)}
		if l.ramp == nil {
			continue
		}
		for _, fixed := range []*fixedLine{l.ramp.fixedLine(), nil} {
			l.ramp.fixed = fixed
			if l.reproduces(table[:period]) {
				return l
			}
		}
	}
	return &Levels{table: table}
}

// fitRamp returns the line that passes through the steps of a table with the widest margin, or nil if the
// table has too many steps for a line. The line may still miss some levels, so the caller checks it.
func fitRamp(table []uint8, flip int) *ramp {
	// A corner is a cell on either side of a step. There, the line must lie from low up to high.
	type corner struct{ cell, low, high float64 }
	const most = 2 * 255 // a line has at most 255 steps
	corners := make([]corner, 0, most)
	for i := 1; i < len(table); i++ {
		if table[i^flip] == table[(i-1)^flip] {
			continue
		}
		if len(corners) == most {
			return nil
		}
		for cell := i - 1; cell <= i; cell++ {
			level := float64(table[cell^flip])
			c := corner{cell: float64(cell), low: level, high: level + 1}
			switch level { // levels are clipped, so the line may lie far below 0 or far above 255
			case 0:
				c.low = -256
			case 255:
				c.high = 512
			}
			corners = append(corners, c)
		}
	}
	if len(corners) == 0 {
		return &ramp{offset: float32(table[0])}
	}
	first := corners[0].cell
	last := corners[len(corners)-1].cell
	// offsets returns the range of offsets that suit a slope, and whether a steeper slope would widen that range.
	offsets := func(slope float64) (least, greatest float64, steeper bool) {
		least = math.Inf(-1)
		greatest = math.Inf(1)
		var floorAt, ceilingAt float64
		for _, c := range corners {
			height := slope * (c.cell - first)
			if c.low-height > least {
				least = c.low - height
				floorAt = c.cell
			}
			if c.high-height < greatest {
				greatest = c.high - height
				ceilingAt = c.cell
			}
		}
		return least, greatest, floorAt > ceilingAt
	}
	// Find the slope by bisection. Unless the ends are clipped, the line misses each by less than a level.
	height := float32(table[int(last)^flip]) - float32(table[int(first)^flip])
	run := float32(last - first)
	low := (height - 2) / run
	slope := height / run
	high := (height + 2) / run
	for range 24 {
		_, _, steeper := offsets(float64(slope))
		if steeper {
			low = slope
		} else {
			high = slope
		}
		slope = (low + high) / 2
		if slope == low || slope == high {
			break
		}
	}
	least, greatest, _ := offsets(float64(slope))
	return &ramp{
		mask:   uint16(len(table) - 1),
		flip:   uint16(flip),
		first:  uint16(first),
		span:   uint16(last - first),
		slope:  slope,
		offset: float32((least + greatest) / 2),
	}
}

// reproduces reports whether l maps each cell i to want[i].
func (l *Levels) reproduces(want []uint8) bool {
	var cells [8 * cellBlock]uint16
	for first := 0; first < len(want); first += len(cells) {
		var sums [len(cells)]uint16
		var got [len(cells)]uint8
		n := min(len(cells), len(want))
		for i := range n {
			cells[i] = uint16(first + i)
		}
		l.Add(sums[:n], cells[:n])
		drainBytes(got[:n], sums[:n])
		if !bytes.Equal(got[:n], want[first:first+n]) {
			return false
		}
	}
	return true
}

// Add adds the level of each cell to the sum with the same index.
func (l *Levels) Add(sums, cells []uint16) {
	checkLengths(len(sums), len(cells))
	r := l.ramp
	if r != nil {
		n := len(cells) &^ (cellBlock - 1)
		rampBlocks(sums[:n], cells[:n], r)
		sums, cells = sums[n:], cells[n:]
	}
	// The loop stops with up to four cells left, because the compiler advances a slice more cheaply
	// when it knows that the slice cannot become empty.
	table := l.table
	for ; len(cells) > 4 && len(sums) > 4; sums, cells = sums[4:], cells[4:] {
		sums[0] += uint16(table[cells[0]])
		sums[1] += uint16(table[cells[1]])
		sums[2] += uint16(table[cells[2]])
		sums[3] += uint16(table[cells[3]])
	}
	for i, cell := range cells {
		sums[i] += uint16(table[cell])
	}
}

// Weave joins high and low bytes into cells.
func Weave(cells []uint16, high, low []byte) {
	high, low = high[:len(cells)], low[:len(cells)]
	done := 0
	if active >= avx2 {
		done = len(cells) &^ (cellBlock - 1)
		weaveAVX2(cells[:done], high, low)
	}
	for i := done; i < len(cells); i++ {
		cells[i] = uint16(high[i])<<8 | uint16(low[i])
	}
}
