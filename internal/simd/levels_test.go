package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// window returns the table of a linear window on cells with the given number of bits.
func window(bits int, signed bool, centre, width float64) *[Cells]uint8 {
	var table [Cells]uint8
	for cell := range table {
		v := cell & (1<<bits - 1)
		if signed && v >= 1<<(bits-1) {
			v -= 1 << bits
		}
		level := 255 * ((float64(v)-centre)/width + 0.5)
		table[cell] = uint8(min(max(level, 0), 255) + 0.5)
	}
	return &table
}

// checkLevels checks the level of every cell, in a slice that is not aligned and does not fill whole vectors.
// It reports whether the table was replaced by a ramp.
func checkLevels(t *testing.T, table *[Cells]uint8) bool {
	t.Helper()
	cells, got := make([]uint16, Cells+21), make([]uint16, Cells+21)
	for i := range cells {
		cells[i] = uint16(i * 40503)
		got[i] = 1000
	}
	l := NewLevels(table)
	l.Add(got[1:], cells[1:])
	for i := 1; i < len(cells); i++ {
		if got[i] != 1000+uint16(table[cells[i]]) {
			t.Fatalf("cell %d is level %d, want %d (%+v)", cells[i], got[i]-1000, table[cells[i]], l.ramp)
		}
	}
	return l.ramp != nil
}

func TestLevelsAreThoseOfTheTableAndMostWindowsAreRamps(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const windows = 150
		r := rand.New(rand.NewPCG(7, 7))
		ramps := 0
		for range windows {
			bits := 8 + r.IntN(9)
			signed := r.IntN(4) == 0
			centre := float64(r.IntN(1<<bits)) - 0.5
			width := math.Ceil(math.Exp2(float64(bits) * (1.05 - r.Float64()*r.Float64())))
			if signed {
				centre -= float64(int(1) << (bits - 1))
			}
			if r.IntN(3) == 0 {
				width = -width
			}
			if checkLevels(t, window(bits, signed, centre, width)) {
				ramps++
			}
		}
		if active >= avx2 && ramps < windows*9/10 {
			t.Errorf("%d of %d windows are ramps", ramps, windows)
		}
	})
}

func TestMostWindowsOfTwelveBitsAreComputedInWholeNumbers(t *testing.T) {
	if !HasAVX2() {
		t.Skip("this processor looks every level up")
	}
	const windows = 100
	r := rand.New(rand.NewPCG(8, 8))
	fixed := 0
	for range windows {
		width := float64(500 + r.IntN(3500))
		centre := float64(1000+r.IntN(2000)) - 0.5
		ramp := NewLevels(window(12, false, centre, width)).ramp
		if ramp != nil && ramp.fixed != nil {
			fixed++
		}
	}
	if fixed < windows*8/10 {
		t.Errorf("%d of %d windows are computed in whole numbers", fixed, windows)
	}
}

func TestATableThatIsNoRampIsLookedUp(t *testing.T) {
	var flat, noise, curve [Cells]uint8
	randomBytes(3, noise[:])
	for cell := range curve {
		flat[cell] = 77
		curve[cell] = uint8(math.Sqrt(float64(cell)))
	}
	padded := window(12, false, 2047.5, 4095)
	padded[40000] = 0
	onEachPath(t, func(t *testing.T) {
		checkLevels(t, &flat)
		if checkLevels(t, &noise) || checkLevels(t, &curve) || checkLevels(t, padded) {
			t.Error("a ramp stands for a table that is none")
		}
	})
}

func TestWeaveCoversEveryTail(t *testing.T) {
	var high, low [100]byte
	randomBytes(1, high[:])
	randomBytes(2, low[:])
	onEachPath(t, func(t *testing.T) {
		for n := range len(high) {
			cells := make([]uint16, n+1)
			Weave(cells[:n], high[:], low[:])
			for i, cell := range cells[:n] {
				if cell != 256*uint16(high[i])+uint16(low[i]) || cells[n] != 0 {
					t.Fatalf("cell %d of %d is %#x", i, n, cell)
				}
			}
		}
	})
}
