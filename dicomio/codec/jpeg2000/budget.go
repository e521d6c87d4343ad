package jpeg2000

import "example.com/akin/dicomio/codec"

// budget limits the time and memory spent on reading packets. One bit of a packet header can concern millions of
// code-blocks, in each of 65,535 layers, and one byte can call for hundreds of bytes of bookkeeping.
// No encoder comes near these limits unless it is asked for code-blocks or precincts of a few samples.
type budget struct {
	visits   int // the visits to code-blocks and precincts that are left for the whole stream
	maxBytes int // the bytes of bookkeeping that a tile may have
	used     int // the bytes that the current tile has
}

// These are the approximate bytes of bookkeeping for each thing, with all that it points to.
const (
	precinctBytes = 512
	blockBytes    = 32
	chunkBytes    = 64
)

func newBudget(samples, streamLength int) budget {
	return budget{
		visits:   1<<18 + samples + 64*streamLength,
		maxBytes: 64<<20 + 2*samples,
	}
}

// spend accounts for visits and bytes before they are used.
func (b *budget) spend(visits, bytes int) error {
	b.visits -= visits
	b.used += bytes
	if b.visits < 0 || b.used > b.maxBytes {
		return codec.LimitError(
			"JPEG 2000: too many layers, progressions, precincts or code-blocks for an image and stream of this size")
	}
	return nil
}
