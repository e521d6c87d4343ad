package jpeg2000_test

import (
	"fmt"
	"testing"

	"example.com/akin/dicomio/codec"
)

func BenchmarkDecode(b *testing.B) {
	for _, size := range [][2]int{{512, 512}, {3000, 2500}} {
		for _, kind := range []struct{ name, tool, options string }{
			{"lossless", openJPEG, ""},
			{"irreversible", openJPEG, "-I -r 10"},
			{"ht-lossless", openJPH, "-reversible true"},
			{"ht-irreversible", openJPH, "-qstep 0.004"},
		} {
			b.Run(fmt.Sprintf("%dx%d/%s", size[0], size[1], kind.name), func(b *testing.B) {
				stream := compress(b, kind.tool, radiograph(size[0], size[1]), kind.options)
				for _, minSide := range []int{0, 512} {
					b.Run(fmt.Sprint("MinSide=", minSide), func(b *testing.B) {
						b.ReportAllocs()
						for b.Loop() {
							decode(b, stream, codec.Options{MinSide: minSide})
						}
					})
				}
			})
		}
	}
}
