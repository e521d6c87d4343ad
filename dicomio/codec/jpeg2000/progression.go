package jpeg2000

import (
	"cmp"
	"slices"
)

// order is a progression order (Table A.16). Its letters name the loops from
// the outermost in: layer, resolution, component, position.
type order uint8

const (
	lrcp order = iota
	rlcp
	rpcl
	pcrl
	cprl
)

// progression is a range of packets in one order (B.12.2).
type progression struct {
	firstResolution, endResolution int
	firstComponent, endComponent   int
	endLayer                       int
	order                          order
}

// compare orders precincts by all the loops of B.12.1 except that of the layers.
func (o order) compare(a, b *precinct) int {
	byResolution := a.resolution.index - b.resolution.index
	byComponent := a.resolution.component - b.resolution.component
	byPosition := cmp.Or(a.position.Y-b.position.Y, a.position.X-b.position.X)
	switch o {
	case rpcl:
		return cmp.Or(byResolution, byPosition, byComponent)
	case pcrl:
		return cmp.Or(byPosition, byComponent, byResolution)
	case cprl:
		return cmp.Or(byComponent, byPosition, byResolution)
	}
	return cmp.Or(byResolution, byComponent, byPosition)
}

// run returns how many of the sorted precincts lie within one loop over the layers.
func (o order) run(sorted []*precinct) int {
	switch o {
	case lrcp: // the layers are the outermost loop
		return len(sorted)
	case rlcp: // each resolution has its own loop
		n := 1
		for n < len(sorted) && sorted[n].resolution.index == sorted[0].resolution.index {
			n++
		}
		return n
	}
	return 1 // the layers are the innermost loop
}

// follow reads the packets of a progression that no earlier one has read.
func (r *packetReader) follow(p progression, t *tile) error {
	if err := r.spend(1+len(t.precincts), 0); err != nil {
		return err
	}
	endLayer := min(p.endLayer, t.layers)
	sorted := make([]*precinct, 0, len(t.precincts))
	for i := range t.precincts {
		pr := &t.precincts[i]
		res := pr.resolution
		inResolutions := res.index >= p.firstResolution && res.index < p.endResolution
		inComponents := res.component >= p.firstComponent && res.component < p.endComponent
		if pr.layers < endLayer && inResolutions && inComponents {
			sorted = append(sorted, pr)
		}
	}
	slices.SortFunc(sorted, p.order.compare)
	for len(sorted) > 0 {
		run := sorted[:p.order.run(sorted)]
		sorted = sorted[len(run):]
		if err := r.spend(len(run)*endLayer, 0); err != nil {
			return err
		}
		for layer := range endLayer {
			for _, pr := range run {
				if pr.layers != layer {
					continue
				}
				if err := r.readPacket(pr); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
