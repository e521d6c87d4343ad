package jpeg2000_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
)

// The available encoders never write some markers, so these tests rewrite their streams.

// These are the second bytes of the markers.
const (
	siz = 0x51
	cod = 0x52
	coc = 0x53
	qcd = 0x5C
	qcc = 0x5D
	rgn = 0x5E
	poc = 0x5F
	ppm = 0x60
	ppt = 0x61
	sot = 0x90
	sop = 0x91
	eph = 0x92
	sod = 0x93
	eoc = 0xD9
)

// tilePartHeader is the number of bytes in SOT and SOD.
const tilePartHeader = 14

func segment(marker byte, parameters ...byte) []byte {
	header := binary.BigEndian.AppendUint16([]byte{0xFF, marker}, uint16(len(parameters)+2))
	return append(header, parameters...)
}

// find returns the offset of a marker in a header, and its parameters in place.
func find(header []byte, marker byte) (at int, parameters []byte) {
	at = 2
	for {
		end := at + 2 + int(binary.BigEndian.Uint16(header[at+2:]))
		if header[at+1] == marker {
			return at, header[at+4 : end : end]
		}
		at = end
	}
}

func parameters(header []byte, marker byte) []byte {
	_, p := find(header, marker)
	return p
}

// split returns copies of the main header and the packets of a stream with one tile-part.
func split(stream []byte) (main, packets []byte) {
	at, _ := find(stream, sot)
	return slices.Clone(stream[:at]), slices.Clone(stream[at+tilePartHeader : len(stream)-2])
}

// join makes a stream with one tile-part.
func join(main, tileHeader, packets []byte) []byte {
	fields := []byte{0, 0} // tile 0
	fields = binary.BigEndian.AppendUint32(fields, uint32(tilePartHeader+len(tileHeader)+len(packets)))
	fields = append(fields, 0, 1) // part 0 of 1
	return slices.Concat(main, segment(sot, fields...), tileHeader, []byte{0xFF, sod}, packets, []byte{0xFF, eoc})
}

// withoutPartLength returns a copy whose first tile-part has the length 0, which means that it runs to EOC.
func withoutPartLength(stream []byte) []byte {
	stream = slices.Clone(stream)
	clear(parameters(stream, sot)[2:6])
	return stream
}

func TestPacketHeadersKeptApart(t *testing.T) {
	source := phantom(70, 50, 3, 8)
	main, packets := split(compress(t, openJPEG, source, "-SOP -EPH -r 20,1 -c [32,32] -n 3"))
	var headers, bodies []byte
	for _, packet := range bytes.Split(packets, []byte{0xFF, sop})[1:] {
		end := bytes.Index(packet, []byte{0xFF, eph}) + 2
		headers = append(headers, packet[4:end]...)
		bodies = slices.Concat(bodies, []byte{0xFF, sop}, packet[:4], packet[end:])
	}
	// inTwo splits data between two numbered segments, and puts them out of order.
	inTwo := func(marker byte, data []byte) []byte {
		first := segment(marker, append([]byte{0}, data[:31]...)...)
		second := segment(marker, append([]byte{1}, data[31:]...)...)
		return slices.Concat(second, first)
	}
	counted := append(binary.BigEndian.AppendUint32(nil, uint32(len(headers))), headers...)
	expectFrame(t, join(main, inTwo(ppt, headers), bodies), source, 0)
	expectFrame(t, join(slices.Concat(main, inTwo(ppm, counted)), nil, bodies), source, 0)
}

func TestNarrowerMarkersOverrideWiderOnes(t *testing.T) {
	source := phantom(70, 50, 1, 8)
	right, packets := split(compress(t, openJPEG, source, "-n 3 -b 16,16"))
	wrong, _ := split(compress(t, openJPEG, source, "-n 2 -I"))
	defaults := func(h []byte) []byte {
		return slices.Concat(segment(cod, parameters(h, cod)...), segment(qcd, parameters(h, qcd)...))
	}
	component := func(h []byte) []byte {
		return slices.Concat(segment(coc, append([]byte{0, 0}, parameters(h, cod)[5:]...)...),
			segment(qcc, append([]byte{0}, parameters(h, qcd)...)...))
	}
	for name, stream := range map[string][]byte{
		"main COC over main COD": join(slices.Concat(wrong, component(right)), nil, packets),
		"tile COD over main COC": join(slices.Concat(wrong, component(wrong)), defaults(right), packets),
		"tile COC over tile COD": join(wrong, slices.Concat(component(right), defaults(wrong)), packets),
	} {
		t.Run(name, func(t *testing.T) {
			expectFrame(t, stream, source, 0)
			width := decode(t, stream, codec.Options{MinSide: 1}).Width
			if width != 18 {
				t.Errorf("the smallest width is %d, want 18", width)
			}
		})
	}
}

func TestProgressionChangeResumesAtTheNextLayer(t *testing.T) {
	source := phantom(70, 50, 3, 8)
	main, packets := split(compress(t, openJPEG, source, "-n 3 -r 20,5,1"))
	parameters(main, cod)[1] = 4 // CPRL, which the change must override
	// RLCP over one layer, or LRCP over several, is the order that the packets have.
	change := segment(poc, 0, 0, 0, 1, 3, 3, 1, 0, 0, 0, 2, 1, 3, 1, 0, 0, 0, 9, 33, 0, 0)
	expectFrame(t, join(main, change, packets), source, 0)
	expectFrame(t, join(slices.Concat(main, change), nil, packets), source, 0)
}

func TestDerivedQuantisation(t *testing.T) {
	main, packets := split(compress(t, openJPEG, phantom(70, 50, 1, 8), "-I -n 4 -r 5"))
	at, steps := find(main, qcd)
	derived := segment(qcd, steps[0]&^31|1, steps[1]+8, steps[2])
	stream := join(slices.Replace(main, at, at+4+len(steps), derived...), nil, packets)
	expectFrame(t, stream, reference(t, "opj_decompress", stream, 1, ""), 1)
}

func TestRegionOfInterestIsShiftedDown(t *testing.T) {
	const shift = 4
	want := phantom(70, 50, 1, 8)
	main, packets := split(compress(t, openJPEG, want, "-n 1"))
	// With fewer planes declared, the large coefficients are the region and the small ones the background.
	parameters(main, qcd)[1] -= shift << 3
	for i, v := range want.Samples {
		region := (int(v) - 128) / (1 << shift)
		if region != 0 {
			want.Samples[i] = uint16(128 + region)
		}
	}
	stream := join(slices.Concat(main, segment(rgn, 0, 0, shift)), nil, packets)
	expectFrame(t, stream, want, 0)
}

func TestWhatFollowsTheLastPacketDoesNotMatter(t *testing.T) {
	source := phantom(70, 50, 1, 8)
	stream := compress(t, openJPEG, source, "")
	for _, s := range [][]byte{stream, withoutPartLength(stream)} {
		for _, end := range []string{"", "\x00", "\xFF\xD9", "\xFF\xD9\x00", "\xFF\xD9\xFF", "\xFF\xD9 junk"} {
			expectFrame(t, slices.Concat(s[:len(s)-2], []byte(end)), source, 0)
		}
	}
}

func box(kind, body string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(8+len(body)))) + kind + body
}

func TestBoxesAroundTheCodestream(t *testing.T) {
	source := phantom(40, 40, 3, 8)
	stream := compress(t, openJPEG, source, "-mct 0")
	written := convert(t, openJPEG, writeTemp(t, "in.pgm", []byte("P5\n2 1\n255\nab")), "out.jp2", "-n 1")
	if got := decode(t, written, codec.Options{}).Samples; !slices.Equal(got, []uint16{'a', 'b'}) {
		t.Errorf("a JP2 file gave %v", got)
	}

	reversed := box("cdef", "\x00\x03"+"\x00\x00\x00\x00\x00\x03"+"\x00\x01\x00\x00\x00\x02"+"\x00\x02\x00\x00\x00\x01")
	longBox := "\x00\x00\x00\x01free\x00\x00\x00\x00\x00\x00\x00\x11!" // its length is in 8 bytes
	sYCC := box("colr", "\x01\x00\x00\x00\x00\x00\x12")
	lastBox := "\x00\x00\x00\x00jp2c" + string(stream) // it runs to the end of the file
	file := box("jP  ", "\r\n\x87\n") + box("ftyp", "jph \x00\x00\x00\x00jph ") +
		longBox + box("jp2h", sYCC+reversed) + lastBox
	for pixel := range slices.Chunk(source.Samples, 3) {
		slices.Reverse(pixel)
	}
	got := decode(t, []byte(file), codec.Options{})
	jpegtest.Compare(t, got, source, 0)
	if got.Colour != codec.ColourYCbCr {
		t.Errorf("sYCC gave colour %d", got.Colour)
	}
}
