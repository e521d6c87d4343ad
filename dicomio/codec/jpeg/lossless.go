package jpeg

import (
	"slices"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decodeLossless decodes process 14 (T.81 Annex H).
func decodeLossless(img *marker.Image) (*codec.Frame, error) {
	if img.Subsampled() {
		return nil, codec.Unsupported("lossless JPEG with subsampled components")
	}
	if err := img.CheckData(img.Width * img.Height * len(img.Components)); err != nil {
		return nil, err
	}
	d := &decoder{img: img}
	frame := img.NewFrame(img.Width, img.Height)
	decodeScan := func(scan *marker.Scan) error { return d.losslessScan(scan, frame) }
	if err := d.eachScan(decodeScan); err != nil {
		return nil, err
	}
	return frame, nil
}

func (d *decoder) losslessScan(scan *marker.Scan, frame *codec.Frame) error {
	predictor := scan.Ss
	shift := scan.Al
	width := frame.Width
	if predictor < 1 || predictor > 7 || shift >= frame.Precision {
		return codec.Malformed("a lossless JPEG scan has predictor %d and point transform %d", predictor, shift)
	}
	if scan.RestartInterval%width != 0 {
		return codec.Malformed(
			"the lossless JPEG restart interval, %d, is not whole rows of %d", scan.RestartInterval, width)
	}
	rowsPerInterval := frame.Height
	if scan.RestartInterval > 0 {
		rowsPerInterval = scan.RestartInterval / width
	}
	n := len(scan.Members)
	slack := entropy.Slack
	tables := make([]*huffmanTable, n)
	for i, m := range scan.Members {
		var err error
		tables[i], err = d.newHuffmanTable(classDC, m.Tables>>4)
		if err != nil {
			return err
		}
		// The Cornell encoder wrongly puts additional bits after category 16.
		// A few bytes left over may be the only sign of it.
		if slices.Contains(tables[i].symbols, 16) {
			slack = 0
		}
	}

	differences := newDifferenceReader(d, tables)
	row, above := make([]uint16, n*width), make([]uint16, n*width)
	for y := range frame.Height {
		first := y%rowsPerInterval == 0
		if first && y > 0 {
			if err := d.bits.Restart(); err != nil {
				return err
			}
		}
		if err := differences.read(row); err != nil {
			return err
		}
		if first {
			// The first row of an interval starts from the middle value, and predicts from the left (H.1.2.1).
			for i := range n {
				above[i] = 1 << (frame.Precision - shift - 1)
			}
			undoPrediction(row, above, n, 1)
		} else {
			undoPrediction(row, above, n, predictor)
		}
		storeRow(frame, y, row, scan)
		row, above = above, row
	}
	return d.bits.Finish(slack)
}

// predictorWeights gives each predictor of T.81 Table H.1 as (a·Ra + b·Rb + c·Rc) >> 1.
// Ra is the sample to the left, Rb the one above, and Rc the one above and to the left.
var predictorWeights = [8]struct{ a, b, c int }{
	1: {2, 0, 0},
	2: {0, 2, 0},
	3: {0, 0, 2},
	4: {2, 2, -2},
	5: {2, 1, -1},
	6: {1, 2, -1},
	7: {1, 1, 0},
}

// undoPrediction turns a row of differences of n interleaved components into samples, modulo 2¹⁶.
// Each sample has to wait for Ra, so there is a loop for each weight of Ra and none multiplies it.
func undoPrediction(row, above []uint16, n, predictor int) {
	above = above[:len(row)]
	weights := predictorWeights[predictor]
	step := uint(n)
	for start := range step {
		row[start] += above[start]
		ra := row[start]
		rc := int(above[start])
		switch {
		case predictor == 1: // nearly every file
			for x := start + step; x < uint(len(row)); x += step {
				ra += row[x]
				row[x] = ra
			}
		case weights.a == 1:
			for x := start + step; x < uint(len(row)); x += step {
				rb := int(above[x])
				ra = uint16((int(ra) + (weights.b*rb + weights.c*rc + 2*int(row[x]))) >> 1)
				row[x] = ra
				rc = rb
			}
		default:
			keepRa := -uint16(weights.a / 2) // all ones for a weight of 2, and zero for a weight of 0
			for x := start + step; x < uint(len(row)); x += step {
				rb := int(above[x])
				ra = ra&keepRa + (uint16((weights.b*rb+weights.c*rc)>>1) + row[x])
				row[x] = ra
				rc = rb
			}
		}
	}
}

// storeRow undoes the point transform and puts a scan's row in the frame. It drops
// the bits above the precision, which encoders of signed samples may leave set.
func storeRow(frame *codec.Frame, y int, row []uint16, scan *marker.Scan) {
	mask := uint16(1<<frame.Precision - 1)
	shift := scan.Al & 15
	out := frame.Samples[y*frame.Width*frame.Components:]
	if frame.Components == 1 && shift == 0 && (mask == 0xFFFF || union(row) <= mask) {
		copy(out, row)
		return
	}
	for i, m := range scan.Members {
		for x := range frame.Width {
			out[x*frame.Components+m.Component] = row[x*len(scan.Members)+i] << shift & mask
		}
	}
}

// union returns the bits that are set in any sample.
func union(row []uint16) (set uint16) {
	for ; len(row) >= 8; row = row[8:] {
		set |= row[0] | row[1] | row[2] | row[3] | row[4] | row[5] | row[6] | row[7]
	}
	for _, v := range row {
		set |= v
	}
	return set
}
