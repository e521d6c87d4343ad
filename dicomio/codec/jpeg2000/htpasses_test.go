package jpeg2000_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/akin/dicomio/codec"
)

// ojph_compress writes only cleanup passes. These tests take one from an image
// that is a single code-block, and write packets of their own around it.

// loneBlock returns the main header, the cleanup segment and the number of planes skipped before it.
func loneBlock(t testing.TB, width, height int) (main, cleanup []byte, skipped int) {
	rng := rand.New(rand.NewPCG(4, 4))
	sparse := paint(width, height, 1, 8, func(int, int, int) float64 {
		noise := 0.4 * rng.NormFloat64()
		spike := 9 * float64(rng.IntN(30)/29)
		return 128.5 + noise + spike
	})
	main, packet := split(compress(t, openJPH, sparse, "-reversible true -num_decomps 0"))
	// The packet's header is read as a string of binary digits. After two ones, it has a zero for each
	// skipped plane, a one, a zero for a single pass, a one for each extra bit of the length, a zero, and the length.
	var header string
	for _, b := range packet[:6] {
		header += fmt.Sprintf("%08b", b)
	}
	skipped = strings.Index(header[2:], "1")
	header = header[2+skipped+2:]
	more := strings.Index(header, "0")
	length := must(strconv.ParseInt(header[more+1:][:3+more], 2, 32))
	return main, packet[len(packet)-int(length):], skipped
}

// passes is a code-block's contribution to a codeword segment.
type passes struct {
	count int
	data  []byte
}

// writePacket codes a packet of the lone block. Skipped is the number of skipped planes
// in the block's first packet, and −1 in any later one.
func writePacket(skipped int, segments ...passes) []byte {
	const lengthBits = 12
	var header, lengths string
	var body, packet []byte
	total := 0
	for _, s := range segments {
		total += s.count
		lengths += fmt.Sprintf("%0*b", lengthBits+bits.Len(uint(s.count))-1, len(s.data))
		body = append(body, s.data...)
	}
	count := []string{"0", "10", "1100", "1101", "1110", "111100000"}[total-1] // T.800 Table B.4
	header = "11" + count + "0"
	if skipped >= 0 {
		header = "11" + strings.Repeat("0", skipped) + "1" + count + strings.Repeat("1", lengthBits-3) + "0"
	}
	header += lengths
	for header != "" {
		n := 8
		if len(packet) > 0 && packet[len(packet)-1] == 0xFF {
			n = 7
		}
		padded := header + "0000000"
		packet = append(packet, byte(must(strconv.ParseUint(padded[:n], 2, 8))))
		header = header[min(n, len(header)):]
	}
	return append(packet, body...)
}

// refinementBytes are random, with many of the bytes that call for stuffing in either direction.
func refinementBytes(n int) []byte {
	rng := rand.New(rand.NewPCG(5, uint64(n)))
	var data []byte
	for len(data) < n {
		data = append(data, byte(rng.IntN(255)))
		if rng.IntN(9) == 0 {
			data = append(data, 0xFF, 0x7F, 0x9A)
		}
	}
	return data
}

func TestHTRefinementPasses(t *testing.T) {
	for _, size := range [][2]int{{64, 64}, {37, 22}, {10, 61}} {
		main, cleanup, skipped := loneBlock(t, size[0], size[1])
		for _, causal := range []byte{0, 8} {
			parameters(main, cod)[8] = 0x40 | causal
			for _, more := range []passes{{1, refinementBytes(600)}, {2, refinementBytes(900)}, {2, refinementBytes(9)}} {
				stream := join(main, nil, writePacket(skipped-1, passes{1, cleanup}, more))
				expectFrame(t, stream, reference(t, "opj_decompress", stream, 1, ""), 0)
			}
		}
	}
}

func TestHTPlaceholdersAndLayersChangeNothing(t *testing.T) {
	main, cleanup, skipped := loneBlock(t, 37, 22)
	more := refinementBytes(200)
	want := decode(t, join(main, nil, writePacket(skipped-1, passes{1, cleanup}, passes{2, more})), codec.Options{})
	for name, packets := range map[string][][]byte{
		"placeholders in the same packet": {writePacket(skipped-2, passes{4, cleanup}, passes{2, more})},
		"placeholders in earlier packets": {
			writePacket(skipped-2, passes{2, nil}), writePacket(-1, passes{2, cleanup}, passes{2, more}),
		},
		"a pass in each layer": {
			writePacket(skipped-1, passes{1, cleanup}),
			writePacket(-1, passes{1, more[:90]}),
			writePacket(-1, passes{1, more[90:]}),
		},
		"a coarser set before": {
			writePacket(skipped-2, passes{1, cleanup}, passes{2, more[:9]}), writePacket(-1, passes{1, cleanup}, passes{2, more}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			parameters(main, cod)[3] = byte(len(packets))
			expectFrame(t, join(main, nil, slices.Concat(packets...)), want, 0)
		})
	}
}
