package block

// propagateRaw is a significance propagation pass of plain bits (T.800 D.6). With
// lateSigns, the signs of four columns follow all their significance bits (T.814 7.4).
func (d *Decoder) propagateRaw(lateSigns bool) {
	const fourColumns = 1<<(4*columnBits) - 1
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		todo := p.propagating() >> centre
		if todo == 0 {
			continue
		}
		for _, half := range [2]uint64{fourColumns, ^uint64(fourColumns)} {
			var awaitingSign uint64
			for todo&half != 0 {
				at := first(todo)
				todo &= todo - 1
				p.visited |= 1 << centre << at
				if d.raw.bit() == 0 {
					continue
				}
				todo |= ((laterInScan << at) &^ p.significant & p.inside) >> centre
				if lateSigns {
					awaitingSign |= 1 << at
				} else {
					d.mark(p, at, d.raw.bit())
				}
			}
			for ; awaitingSign != 0; awaitingSign &= awaitingSign - 1 {
				d.mark(p, first(awaitingSign), d.raw.bit())
			}
		}
		d.publish(i)
	}
}

// refineRaw is a magnitude refinement pass of plain bits (T.800 D.6, T.814 7.5).
func (d *Decoder) refineRaw() {
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		todo := p.significant &^ p.visited & p.inside
		p.refined |= todo
		for todo >>= centre; todo != 0; todo &= todo - 1 {
			*d.sample(p, first(todo)) ^= d.refinements[d.raw.bit()]
		}
	}
}
