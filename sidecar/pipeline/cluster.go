package pipeline

import (
	"context"
	"time"

	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
)

// Join makes the pipeline one of a cluster's: its bells ring on every node.
func (p *Pipeline) Join(b *bus.Bus) error {
	p.Bus = b
	bells := map[string]*catalogue.Bell{"reports": &p.catalogue.ReportsDue, "arrivals": &p.Spool.Arrived}
	for name, l := range p.lanes {
		bells["backfill."+name], bells["originals."+name] = &l.backfillAsked, &l.originalsDue
	}
	for name, bell := range bells {
		send, err := b.Signal(name, bell.RingHere)
		if err != nil {
			return err
		}
		bell.Relay = send
	}
	return nil
}

// sweepEvery is also the age below which an object without a record is left to the node that is taking it.
const sweepEvery = 10 * time.Minute

func (p *Pipeline) keepSwept(ctx context.Context) {
	for {
		if err := p.Spool.Sweep(ctx, time.Now().Add(-sweepEvery)); err != nil && ctx.Err() == nil {
			p.log.Warn("sweeping the spool", "error", err)
		}
		if !sleep(ctx, sweepEvery, nil) {
			return
		}
	}
}
