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

// A ramp keeps the bits of a cell that are in mask, inverts those in flip, and takes the steps that
// the result lies above first, up to span. The level is the whole part of slope·steps + offset.
type ramp struct {
	mask, flip, first, span uint16
	slope, offset           float32
}

// NewLevels takes over a table.
func NewLevels(table *[Cells]uint8) *Levels {
	if active >= avx2 {
		period := Cells
		for period > cellBlock && bytes.Equal(table[:period/2], table[period/2:period]) {
			period /= 2
		}
		for _, sign := range []int{0, period / 2} {
			l := (&Levels{table, fitRamp(table[:period], sign)})
			if l.ramp != nil && l.reproduces(table[:period]) {
				return l
			}
		}
	}
	return &Levels{table: table}
}

// fitRamp returns the line that passes the corners of a table's steps most widely, or nil if no line has such steps.
func fitRamp(table []uint8, flip int) *ramp {
	type corner struct{ cell, low, high float64 }
	const most = 2 * 255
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
			switch level { // the line may run on where the level cannot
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
	// room returns the offsets that suit a slope, and whether a greater slope would leave more.
	room := func(slope float64) (least, greatest float64, rise bool) {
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
	// Unless the ends are clipped, the line misses each by less than a level.
	height := float32(table[int(last)^flip]) - float32(table[int(first)^flip])
	run := float32(last - first)
	low := (height - 2) / run
	slope := height / run
	high := (height + 2) / run
	for range 24 {
		_, _, rise := room(float64(slope))
		if rise {
			low = slope
		} else {
			high = slope
		}
		slope = (low + high) / 2
		if slope == low || slope == high {
			break
		}
	}
	least, greatest, _ := room(float64(slope))
	return &ramp{mask: uint16(len(table) - 1), flip: uint16(flip), first: uint16(first), span: uint16(last - first), slope: slope, offset: float32((least + greatest) / 2)}
}

// reproduces tells whether l maps the first cells to the given levels.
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

// Add adds the levels of cells to as many sums.
func (l *Levels) Add(sums, cells []uint16) {
	checkLengths(len(sums), len(cells))
	r := l.ramp
	if r != nil {
		n := len(cells) &^ (cellBlock - 1)
		rampBlocks(sums[:n], cells[:n], r.mask, r.flip, r.first, r.span, r.slope, r.offset)
		sums, cells = sums[n:], cells[n:]
	}
	// The loop leaves a remainder, as a slice that cannot become empty is cheaper to advance.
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
