package kernel

import "testing"

// What the kernel decodes is tested in package jpegls, against its plain Go and against encoders.

var eightBits = Parameters{MaxVal: 255, Range: 256, Qbpp: 8, Limit: 32, Reset: 64, Thresholds: [3]int{3, 7, 21}}

func TestJPEGLSIsOfferedOnlyWhereItIsExact(t *testing.T) {
	otherReset := eightBits
	otherReset.Reset = 63
	if New(otherReset) != nil {
		t.Error("a kernel was returned for another RESET")
	}

	farThreshold := eightBits
	farThreshold.Thresholds[2] = 1 << 15
	if New(farThreshold) != nil {
		t.Error("a kernel was returned for a threshold beyond 16 bits")
	}

	defer func(was bool) { useAssembly = was }(useAssembly)
	useAssembly = false
	if New(eightBits) != nil {
		t.Error("a kernel was returned for a processor without AVX2")
	}
}

func TestShortLinesNeverReachTheJPEGLSAssembly(t *testing.T) {
	roomy := make([]uint16, 10, 10+Padding)
	tight := make([]uint16, 10, 9+Padding)
	for name, c := range map[string]struct {
		line, above []uint16
		x           int
	}{
		"left edge":     {roomy, roomy, 0},
		"right edge":    {roomy, roomy, 9},
		"lengths":       {roomy, roomy[:9], 1},
		"padding":       {tight, roomy, 1},
		"padding above": {roomy, tight, 1},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("the operands were not refused")
				}
			}()
			new(Decoder).Decode(c.line, c.above, c.x, new(int), new([1<<16 + 8]byte), new(uint))
		})
	}
}
