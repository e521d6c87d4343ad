package cli

import "testing"

func TestTheHeapGrowsByAFixedAmountOrAQuarter(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 32 << 20: 200, 128 << 20: 50, 8 << 30: 25} {
		if got := growthPercent(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
