package radiograph

import "testing"

func BenchmarkDescribe(b *testing.B) {
	img := shadowgram(1, WorkingSide)
	for b.Loop() {
		Describe(img)
	}
}

func BenchmarkObserve(b *testing.B) {
	img := shadowgram(1, WorkingSide)
	for b.Loop() {
		Observe(img)
	}
}
