package block

import (
	"math/bits"

	"example.com/akin/dicomio/codec"
)

// decodeArithmetic runs the coding passes of T.800 D.3.
func (d *Decoder) decodeArithmetic(b *Block) error {
	d.reset(b, d.stride)
	d.mq.resetContexts()
	contexts := &significanceContexts[b.Orientation]
	for _, s := range b.Segments {
		if b.plane(s.End-1) < 0 {
			return tooManyPasses(b, s.End)
		}
		if b.plane(s.First) < b.LowestPlane {
			continue
		}
		raw := b.Style&Bypass != 0 && s.First >= firstRawPass && s.First%3 != cleanupPass
		if raw {
			d.raw.unstuffBypass(s.Data)
		} else {
			d.mq.start(s.Data)
		}
		for pass := s.First; pass < s.End && b.plane(pass) >= b.LowestPlane; pass++ {
			d.enterPlane(b.plane(pass))
			kind := pass % 3
			switch {
			case kind == significancePass && raw:
				d.propagateRaw(false)
			case kind == significancePass:
				d.propagate(contexts)
			case kind == refinementPass && raw:
				d.refineRaw()
			case kind == refinementPass:
				d.refine()
			default:
				d.cleanUp(contexts)
				const segmentationSymbol = 0b1010 // D.5
				if b.Style&SegmentationSymbols != 0 && d.mq.uniform(4) != segmentationSymbol {
					return codec.Malformed("a JPEG 2000 code-block has a wrong segmentation symbol")
				}
			}
			if b.Style&ResetContexts != 0 {
				d.mq.resetContexts()
			}
		}
	}
	return nil
}

// In the passes, a set of samples to do is shifted down by centre, so that the
// position of each one's bit is the shift that yields its neighbourhood.

// first returns the position of the lowest bit of a set that is not empty.
func first(set uint64) uint { return uint(bits.TrailingZeros64(set)) & 63 }

// sample returns the coefficient at the centre of the neighbourhood that starts at bit at.
func (d *Decoder) sample(p *patch, at uint) *Coefficient {
	return &d.samples[(p.origin+uint64(d.offsets[at&63]))%MaxArea]
}

// mark makes a sample significant.
func (d *Decoder) mark(p *patch, at uint, sign uint64) {
	p.significant |= 1 << centre << at
	p.negative |= sign << centre << at
	*d.sample(p, at) = d.newlySignificant[sign&1]
}

// propagate is the significance propagation pass (D.3.1).
func (d *Decoder) propagate(contexts *contextTable) {
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		todo := p.propagating()
		if todo != 0 {
			before := p.significant
			d.propagatePatch(p, todo>>centre, contexts)
			if p.significant != before {
				d.publish(i)
			}
		}
	}
}

// propagatePatch decodes whether each sample in todo becomes significant, and if so its sign.
func (d *Decoder) propagatePatch(p *patch, todo uint64, contexts *contextTable) {
	a, c := d.mq.a, d.mq.c
	p.visited = todo << centre
	for todo != 0 {
		at := first(todo)
		todo &= todo - 1
		around := p.significant >> at
		var bit uint64
		a, c, bit = decide(a, c, &d.mq.contexts[contexts[around&window]])
		a, c = renormalise(a, c)
		c = d.mq.fill(c)
		if bit == 0 {
			continue
		}
		context := signContexts[signIndex(around, p.negative>>at)]
		a, c, bit = decide(a, c, &d.mq.contexts[context&31])
		a, c = renormalise(a, c)
		d.mark(p, at, bit^uint64(context>>7))
		// The new sample's later neighbours join this pass, unless they are significant already.
		todo |= ((laterInScan << at) &^ p.significant & p.inside) >> centre
		p.visited |= todo << centre
		c = d.mq.fill(c)
	}
	d.mq.a = a
	d.mq.c = c
}

// refine is the magnitude refinement pass (D.3.3).
func (d *Decoder) refine() {
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		todo := p.significant &^ p.visited & p.inside
		if todo != 0 {
			d.refinePatch(p, todo>>centre)
			p.refined |= todo
		}
	}
}

// refinePatch decodes one more bit of each sample in todo.
func (d *Decoder) refinePatch(p *patch, todo uint64) {
	a, c := d.mq.a, d.mq.c
	// Table D.4 as a sum: 2 if refined before, else 1 if beside a significant sample.
	again := p.refined >> centre
	either := again | neighbours(p.significant)>>centre
	for ; todo != 0; todo &= todo - 1 {
		at := first(todo)
		var bit uint64
		a, c, bit = decide(a, c, &d.mq.contexts[refineContext+(again>>at&1)+(either>>at&1)])
		a, c = renormalise(a, c)
		*d.sample(p, at) ^= d.refinements[bit&1]
		c = d.mq.fill(c)
	}
	d.mq.a = a
	d.mq.c = c
}

// cleanUp is the cleanup pass (D.3.4).
func (d *Decoder) cleanUp(contexts *contextTable) {
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		todo := p.inside &^ (p.significant | p.visited)
		p.visited = 0
		// In an empty patch, all columns can often be passed over at once.
		if todo == wholePatch && p.significant == 0 && d.mq.skipRuns(patchWidth) {
			continue
		}
		if todo != 0 {
			before := p.significant
			d.cleanUpPatch(p, todo>>centre, contexts)
			if p.significant != before {
				d.publish(i)
			}
		}
	}
}

// cleanUpPatch decodes the samples that the other two passes of the plane have left.
func (d *Decoder) cleanUpPatch(p *patch, todo uint64, contexts *contextTable) {
	const column = wholeColumn >> centre
	a, c := d.mq.a, d.mq.c
	for todo != 0 {
		at := first(todo)
		around := p.significant >> at
		var bit uint64
		// Run-length mode applies where a whole column is still to do, and nothing in or beside it is significant.
		if (around&columnWindows)|(^todo>>at&column) == 0 {
			a, c, bit = decide(a, c, &d.mq.contexts[runContext])
			a, c = renormalise(a, c)
			c = d.mq.fill(c)
			if bit == 0 {
				todo &^= column << at
				continue
			}
			// The run is interrupted. Two bits give the row of the first significant sample.
			d.mq.a = a
			d.mq.c = c
			at = (at + uint(d.mq.uniform(2))) & 63
			a, c = d.mq.a, d.mq.c
			todo &^= 2<<at - 1
		} else {
			todo &= todo - 1
			a, c, bit = decide(a, c, &d.mq.contexts[contexts[around&window]])
			a, c = renormalise(a, c)
			c = d.mq.fill(c)
			if bit == 0 {
				continue
			}
		}
		context := signContexts[signIndex(p.significant>>at, p.negative>>at)]
		a, c, bit = decide(a, c, &d.mq.contexts[context&31])
		a, c = renormalise(a, c)
		d.mark(p, at, bit^uint64(context>>7))
		c = d.mq.fill(c)
	}
	d.mq.a = a
	d.mq.c = c
}
