package jpeg

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// sequentialDecoder decodes the sequential DCT processes (T.81 Annex F).
type sequentialDecoder struct {
	decoder
	side   int // of a decoded block: 8, or 4, 2 or 1 in a reduced frame
	frame  *codec.Frame
	planes []plane[uint16]
}

// decodeSequential halves the size up to three times, for as long as the longer side keeps minSide pixels.
func decodeSequential(img *marker.Image, minSide int) (*codec.Frame, error) {
	const maxReduction = 3 // a block is then one sample
	longerSide := max(img.Width, img.Height)
	reduction := 0
	for minSide > 0 && reduction < maxReduction && longerSide>>(reduction+1) >= minSide {
		reduction++
	}
	side := 8 >> reduction
	frame := img.NewFrame(ceilDiv(img.Width*side, 8), ceilDiv(img.Height*side, 8))
	frame.Reduction = reduction
	d := &sequentialDecoder{decoder: decoder{img: img}, side: side, frame: frame}
	for c := range img.Components {
		// A component of full size is decoded in place.
		p := plane[uint16]{
			samples:  frame.Samples[c:],
			step:     frame.Components,
			stride:   frame.Width * frame.Components,
			sampling: samplingOf(img, c),
		}
		if !p.full() {
			width, height := p.size(frame.Width, frame.Height)
			p.samples = make([]uint16, width*height)
			p.step = 1
			p.stride = width
		}
		d.planes = append(d.planes, p)
	}
	if err := d.eachScan(d.scan); err != nil {
		return nil, err
	}
	for c, p := range d.planes {
		if !p.full() {
			p.expand(frame, c)
		}
	}
	return frame, nil
}

// scanComponent is the state of one component during a scan.
type scanComponent struct {
	plane[uint16]
	width, height int // of the plane
	across, down  int // blocks in a minimum coded unit
	dc, ac        *huffmanTable
	weights       [64]weight
	prediction    int32 // the DC coefficient of the previous block
	block         block
	// These serve the kernel in quarter.go, and are nil where that is not used.
	quarterWeights *quarterWeights
	acPairs        *pairTable
}

func (d *sequentialDecoder) newScanComponent(m marker.Member) (*scanComponent, error) {
	c := &scanComponent{plane: d.planes[m.Component]}
	c.width, c.height = c.size(d.frame.Width, d.frame.Height)
	c.across, c.down = c.h, c.v
	id := d.img.Components[m.Component].QuantTable
	if id > 3 || d.quant[id] == nil {
		return nil, codec.Malformed("a JPEG scan uses quantisation table %d, which is not defined", id)
	}
	c.weights = newWeights(d.quant[id], d.side)
	var err error
	c.dc, err = d.newHuffmanTable(classDC, m.Tables>>4)
	if err != nil {
		return nil, err
	}
	c.ac, err = d.newHuffmanTable(classAC, m.Tables&15)
	if err != nil {
		return nil, err
	}
	d.prepareQuarterBlocks(c)
	return c, nil
}

// scan decodes one scan. It ignores the header's spectral selection, which some encoders leave at zero.
func (d *sequentialDecoder) scan(scan *marker.Scan) error {
	components := make([]*scanComponent, len(scan.Members))
	for i, m := range scan.Members {
		var err error
		components[i], err = d.newScanComponent(m)
		if err != nil {
			return err
		}
	}
	first := components[0]
	if len(components) == 1 { // a scan that is not interleaved has one block in each unit (A.2.2)
		first.across = 1
		first.down = 1
	}
	width, height := first.size(d.img.Width, d.img.Height)
	columns := ceilDiv(width, 8*first.across)
	rows := ceilDiv(height, 8*first.down)

	sinceRestart := 0
	for row := range rows {
		for column := 0; column < columns; {
			if sinceRestart == scan.RestartInterval && sinceRestart > 0 {
				if err := d.bits.Restart(); err != nil {
					return err
				}
				sinceRestart = 0
				for _, c := range components {
					c.prediction = 0
				}
			}
			count := columns - column
			if scan.RestartInterval > 0 {
				count = min(count, scan.RestartInterval-sinceRestart)
			}
			done, err := d.units(components, column, row, count)
			if err != nil {
				return err
			}
			column += done
			sinceRestart += done
		}
	}
	return d.bits.Finish(entropy.Slack)
}

// units decodes from one up to count minimum coded units of a row, and returns their number.
func (d *sequentialDecoder) units(components []*scanComponent, column, row, count int) (int, error) {
	if components[0].quarterWeights != nil {
		done, err := d.quarterBlocks(components[0], column, row, count)
		if done > 0 || err != nil {
			return done, err
		}
	}
	for _, c := range components {
		if err := d.unit(c, column, row); err != nil {
			return 0, err
		}
	}
	return 1, nil
}

// unit decodes a component's blocks of one minimum coded unit.
func (d *sequentialDecoder) unit(c *scanComponent, column, row int) error {
	for y := range c.down {
		for x := range c.across {
			if err := d.readBlock(c); err != nil {
				return err
			}
			c.block.inverse(d.side)
			d.storeBlock(c, (column*c.across+x)*d.side, (row*c.down+y)*d.side)
		}
	}
	return nil
}

// readBlock reads and dequantises the coefficients of a block (T.81 F.2.2).
func (d *sequentialDecoder) readBlock(c *scanComponent) error {
	if err := d.bits.Fill(); err != nil {
		return err
	}
	difference, _, err := d.readToken(c.dc)
	if err != nil {
		return err
	}
	c.prediction += difference
	c.block = block{}
	c.add(0, c.prediction)
	k := c.readShortTokens(&d.bits, 0)
	for k < 63 {
		value, step, err := d.readToken(c.ac)
		if err != nil {
			return err
		}
		k += step
		if k < 64 {
			c.add(k, value)
			k = c.readShortTokens(&d.bits, k)
		}
	}
	// A run of zeros must not lead past the last coefficient. Only the end of the block does that.
	if k > 63 && k < endOfBlock {
		return d.bits.BadCode()
	}
	return nil
}

// add adds coefficient k of the zigzag order to the block. The remainders only spare the bounds checks.
func (c *scanComponent) add(k uint, value int32) {
	w := &c.weights[k%64]
	c.block[w.place%64] += float32(value) * w.factor
}

// readShortTokens reads the AC coefficients after k until the block ends or a
// long token comes, and returns the position reached. It makes no call, so that
// its variables stay in registers.
func (c *scanComponent) readShortTokens(r *entropy.Reader, k uint) uint {
	ac := c.ac
	pos := r.Pos
	w := r.Peek(pos)
	for k < 63 {
		t := ac.lookup(w)
		if t.length == 0 {
			break
		}
		// Peeking again from before the token does not have to wait for the lookup.
		var value int32
		value, w = t.take(r.Peek(pos))
		pos += uint(t.length)
		k += uint(t.step)
		if k > 63 {
			break
		}
		c.add(k, value)
	}
	r.Pos = pos
	return k
}

// storeBlock shifts the level of a block's samples (T.81 A.3.1), rounds them, and
// writes those that fall inside the plane.
func (d *sequentialDecoder) storeBlock(c *scanComponent, left, top int) {
	width, height := min(d.side, c.width-left), min(d.side, c.height-top)
	if width <= 0 {
		return
	}
	highest, shift := d.sampleRange()
	step := c.step
	for y := range height {
		out := c.samples[(top+y)*c.stride+left*step:]
		for x, v := range c.block[8*y:][:width] {
			out[x*step] = uint16(min(max(int64(v+shift), 0), highest))
		}
	}
}

// sampleRange returns the highest sample, and what is added to a result of the inverse DCT: half of the range, and 0.5
// more so that truncating rounds.
func (d *sequentialDecoder) sampleRange() (highest int64, shift float32) {
	highest = 1<<d.frame.Precision - 1
	return highest, float32(highest/2) + 1.5
}
