package jpeg2000_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
)

// The encoders at hand never write some markers, so these tests rewrite their streams.

const (
	siz, cod, coc, qcd, qcc, rgn, poc = 0x51, 0x52, 0x53, 0x5C, 0x5D, 0x5E, 0x5F
	ppm, ppt, sot, sop, eph, sod, eoc = 0x60, 0x61, 0x90, 0x91, 0x92, 0x93, 0xD9
)

func segment(marker byte, parameters ...byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xFF, marker}, uint16(len(parameters)+2)), parameters...)
}

// find returns the offset of a marker in a header, and its parameters in place.
func find(header []byte, marker byte) (at int, parameters []byte) {
	for at = 2; ; {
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
	return slices.Clone(stream[:at]), slices.Clone(stream[at+14 : len(stream)-2])
}

func join(main, tileHeader, packets []byte) []byte {
	start := binary.BigEndian.AppendUint32([]byte{0, 0}, uint32(14+len(tileHeader)+len(packets)))
	return slices.Concat(main, segment(sot, append(start, 0, 1)...), tileHeader, []byte{0xFF, sod}, packets, []byte{0xFF, eoc})
}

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
	inTwo := func(marker byte, data []byte) []byte { // and out of order
		return slices.Concat(segment(marker, append([]byte{1}, data[31:]...)...), segment(marker, append([]byte{0}, data[:31]...)...))
	}
	counted := append(binary.BigEndian.AppendUint32(nil, uint32(len(headers))), headers...)
	jpegtest.Compare(t, decode(t, join(main, inTwo(ppt, headers), bodies), codec.Options{}), source, 0)
	jpegtest.Compare(t, decode(t, join(slices.Concat(main, inTwo(ppm, counted)), nil, bodies), codec.Options{}), source, 0)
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
			jpegtest.Compare(t, decode(t, stream, codec.Options{}), source, 0)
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
	jpegtest.Compare(t, decode(t, join(main, change, packets), codec.Options{}), source, 0)
	jpegtest.Compare(t, decode(t, join(slices.Concat(main, change), nil, packets), codec.Options{}), source, 0)
}

func TestDerivedQuantisation(t *testing.T) {
	main, packets := split(compress(t, openJPEG, phantom(70, 50, 1, 8), "-I -n 4 -r 5"))
	at, steps := find(main, qcd)
	derived := segment(qcd, steps[0]&^31|1, steps[1]+8, steps[2])
	stream := join(slices.Replace(main, at, at+4+len(steps), derived...), nil, packets)
	jpegtest.Compare(t, decode(t, stream, codec.Options{}), reference(t, "opj_decompress", stream, 1, ""), 1)
}

func TestRegionOfInterestIsShiftedDown(t *testing.T) {
	const shift = 4
	want := phantom(70, 50, 1, 8)
	main, packets := split(compress(t, openJPEG, want, "-n 1"))
	// With fewer planes declared, the large coefficients are the region and the small ones the background.
	parameters(main, qcd)[1] -= shift << 3
	for i, v := range want.Samples {
		if region := (int(v) - 128) / (1 << shift); region != 0 {
			want.Samples[i] = uint16(128 + region)
		}
	}
	stream := join(slices.Concat(main, segment(rgn, 0, 0, shift)), nil, packets)
	jpegtest.Compare(t, decode(t, stream, codec.Options{}), want, 0)
}

func TestWhatFollowsTheLastPacketDoesNotMatter(t *testing.T) {
	source := phantom(70, 50, 1, 8)
	stream := compress(t, openJPEG, source, "")
	for _, s := range [][]byte{stream, withoutPartLength(stream)} {
		for _, end := range []string{"", "\x00", "\xFF\xD9", "\xFF\xD9\x00", "\xFF\xD9\xFF", "\xFF\xD9 junk"} {
			jpegtest.Compare(t, decode(t, slices.Concat(s[:len(s)-2], []byte(end)), codec.Options{}), source, 0)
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
	file := box("jP  ", "\r\n\x87\n") + box("ftyp", "jph \x00\x00\x00\x00jph ") +
		"\x00\x00\x00\x01free\x00\x00\x00\x00\x00\x00\x00\x11!" +
		box("jp2h", box("colr", "\x01\x00\x00\x00\x00\x00\x12")+reversed) + "\x00\x00\x00\x00jp2c" + string(stream)
	for pixel := range slices.Chunk(source.Samples, 3) {
		slices.Reverse(pixel)
	}
	got := decode(t, []byte(file), codec.Options{})
	jpegtest.Compare(t, got, source, 0)
	if got.Colour != codec.ColourYCbCr {
		t.Errorf("sYCC gave colour %d", got.Colour)
	}
}
