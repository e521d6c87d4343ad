package simd

import "testing"

// What the kernel decodes is tested in package jpegls, against its plain Go and against encoders.

var eightBits = JPEGLSParameters{MaxVal: 255, Range: 256, Qbpp: 8, Limit: 32, Reset: 64, Thresholds: [3]int{3, 7, 21}}

func TestJPEGLSIsOfferedOnlyWhereItIsExact(t *testing.T) {
	otherReset := eightBits
	farThreshold := eightBits
	otherReset.Reset = 63
	farThreshold.Thresholds[2] = 1 << 15
	onEachPath(t, func(t *testing.T) {
		if NewJPEGLS(otherReset) != nil || NewJPEGLS(farThreshold) != nil || active == plainGo && NewJPEGLS(eightBits) != nil {
			t.Error("a kernel was returned")
		}
	})
}

func TestShortLinesNeverReachTheJPEGLSAssembly(t *testing.T) {
	roomy := make([]uint16, 10, 10+JPEGLSPadding)
	tight := make([]uint16, 10, 9+JPEGLSPadding)
	for name, c := range map[string]struct {
		line, above []uint16
		x           int
	}{
		"left edge": {roomy, roomy, 0}, "right edge": {roomy, roomy, 9}, "lengths": {roomy, roomy[:9], 1},
		"padding": {tight, roomy, 1}, "padding above": {roomy, tight, 1},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("the operands were not refused")
				}
			}()
			new(JPEGLS).Decode(c.line, c.above, c.x, new(int), new([1<<16 + 8]byte), new(uint))
		})
	}
}
