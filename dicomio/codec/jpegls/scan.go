package jpegls

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
	"example.com/akin/dicomio/codec/jpegls/internal/kernel"
)

// A lineDecoder holds the statistics of one scan.
type lineDecoder interface {
	// start returns the reader that the decoder will take a scan's data from.
	start(data []byte) *entropy.Reader
	// restart sets the state in which a scan and each restart interval begin (T.87 A.2.1).
	restart()
	// decodeLine decodes a line of one component, or of several that are interleaved by sample.
	decodeLine(components []line) error
}

// A chooser returns the decoder for a scan. Together is the number of components that are interleaved by sample.
type chooser func(p parameters, together int) lineDecoder

// reader is embedded in each decoder, so that the inner loops reach the bits without following a pointer.
type reader struct{ bits entropy.Reader }

func (r *reader) start(data []byte) *entropy.Reader {
	r.bits.Start(data, entropy.ZeroBit)
	return &r.bits
}

// line holds one component's samples, counted from 1: the current line before
// the position being decoded, and the line above from there on. One more sample
// at either end stands for the neighbours beyond the edges.
type line struct {
	samples  []uint16
	rc       uint16 // the sample above and to the left, which has just been overwritten
	runIndex int
}

// advance starts the next line (T.87 A.2.1). After a restart, the line above it is all zeros.
func (l *line) advance(restart bool) {
	if restart {
		clear(l.samples)
		l.runIndex = 0
	}
	last := len(l.samples) - 2
	l.rc = l.samples[0]
	l.samples[0] = l.samples[1]
	l.samples[last+1] = l.samples[last]
}

// set stores a decoded sample. The one that it overwrites is the next sample's Rc.
func (l *line) set(x, sample int) {
	place := &l.samples[x]
	l.rc = *place
	*place = uint16(sample)
}

func decodeScan(scan *marker.Scan, p parameters, frame *codec.Frame, choose chooser) error {
	components := make([]line, len(scan.Members))
	for i := range components {
		components[i].samples = make([]uint16, frame.Width+2, frame.Width+2+kernel.Padding)
	}
	together := 1
	if scan.Se == interleaveSample {
		together = len(components)
	}
	d := choose(p, together)
	bits := d.start(scan.Data)
	d.restart()
	for y := range frame.Height {
		restart := y > 0 && scan.RestartInterval > 0 && y%scan.RestartInterval == 0
		if restart {
			if err := bits.Restart(); err != nil {
				return err
			}
			d.restart()
		}
		for i := range components {
			components[i].advance(restart)
		}
		for i := 0; i < len(components); i += together {
			if err := d.decodeLine(components[i : i+together]); err != nil {
				return err
			}
		}
		for i, m := range scan.Members {
			storeLine(frame, y, m.Component, components[i].samples[1:frame.Width+1])
		}
	}
	return bits.Finish(entropy.Slack)
}

func storeLine(frame *codec.Frame, y, component int, line []uint16) {
	n := frame.Components
	out := frame.Samples[y*frame.Width*n+component:]
	if n == 1 {
		copy(out, line)
		return
	}
	for x, v := range line {
		out[x*n] = v
	}
}
