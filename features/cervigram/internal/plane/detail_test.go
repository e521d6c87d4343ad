package plane

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The reference blurs whole planes, and weights each pixel by its matte.
func TestBandsAreDifferencesOfBlursWithoutHighlights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		blank := New(1+random.IntN(40), 1+random.IntN(40))
		highlightShare := random.Float32()
		channel := blank.Map(func(int) float32 { return 100 * random.Float32() })
		matte := blank.Map(func(int) float32 { return Flag(random.Float32() >= highlightShare) })

		finer := channel
		for band, got := range (Photo{Matte: matte}).Detail(channel).Bands() {
			radius := 1 << band
			coarser := channel.Times(matte).Blur(radius).Over(matte.Blur(radius))
			for i, value := range got.Pix {
				want := finer.Pix[i] - coarser.Pix[i]
				if math.Abs(float64(value-want)) > 0.001 {
					t.Fatalf("band %d of a plane of %v has %v at %d, want %v", band, blank.Size(), value, i, want)
				}
			}
			finer = coarser
		}
	}
}
