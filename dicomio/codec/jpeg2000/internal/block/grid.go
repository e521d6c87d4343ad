package block

// A patch is the coding state of 8 columns of a stripe, one bit a sample.
//
// Each word covers 10 columns of 6 rows: the patch's own samples and a border
// that mirrors its neighbours. Column x and row y, both counted from -1, are bit
// 6(x+1) + y+1. So ascending bits are the scan order of T.800 D.1, a pass finds
// all its samples with a few word operations, and one shift brings a sample's
// 3×3 neighbourhood to the bottom of the word.
type patch struct {
	significant uint64
	negative    uint64
	visited     uint64 // the samples that this plane's significance propagation pass has coded
	refined     uint64 // the samples that have been refined at least once
	inside      uint64 // the patch's own samples that lie within the block
	origin      uint64 // the index of the first sample
}

const (
	patchWidth   = 8
	stripeHeight = 4
	columnBits   = 6
	centre       = columnBits + 1 // a sample's bit within its neighbourhood

	everyColumn = (1<<(10*columnBits) - 1) / (1<<columnBits - 1) // the lowest bit of each of the 10 columns
	topRow      = everyColumn << 1
	bottomRow   = everyColumn << stripeHeight
	leftBorder  = 1<<columnBits - 1
	rightBorder = leftBorder << (9 * columnBits)

	// Octal shows each column as two digits.
	laterInScan   = 0o07_04_00 // the neighbours that the scan reaches after a sample
	columnWindows = 0o77_77_77 // a whole column and all its neighbours
	wholePatch    = 0o17171717_17171717 << centre
	wholeColumn   = 0o17 << centre

	// The narrowest, tallest block needs the most patches, with a frame of unused ones.
	maxPatches = 3 * (MaxSide/stripeHeight + 2)
)

// grid holds the patches of a block.
type grid struct {
	patches [maxPatches]patch
	// Patches from first up to end cover the block. Those of the frame among them have nothing inside.
	first, end int
	pitch      int  // from a patch to the one below it
	causal     bool // a stripe must not see the one below it
	// offsets leads from the position of a neighbourhood to its centre's index, less the patch's origin.
	offsets [64]uint16
}

// reset lays out the patches for a block, with nothing significant.
func (g *grid) reset(b *Block, stride int) {
	across := (b.Width + patchWidth - 1) / patchWidth
	down := (b.Height + stripeHeight - 1) / stripeHeight
	g.pitch = across + 1
	g.first = g.pitch + 1
	g.end = (down + 1) * g.pitch
	g.causal = b.Style&VerticallyCausal != 0
	clear(g.patches[:g.end+g.pitch+1])
	for j := range down {
		rows := uint64(1)<<min(stripeHeight, b.Height-j*stripeHeight) - 1
		for i := range across {
			columns := uint64(1)<<(columnBits*min(patchWidth, b.Width-i*patchWidth)) - 1
			p := &g.patches[g.first+j*g.pitch+i]
			p.inside = (rows * everyColumn & columns) << centre
			p.origin = uint64(j*stripeHeight*stride + i*patchWidth)
		}
	}
	for x := range patchWidth {
		for y := range stripeHeight {
			g.offsets[x*columnBits+y] = uint16(y*stride + x)
		}
	}
}

// publish copies the edges of patch i to the borders of those around it.
func (g *grid) publish(i int) {
	p := &g.patches[i]
	sig, neg := p.significant&p.inside, p.negative&p.inside
	g.mirror(i, sig, neg)
	g.mirror(i+g.pitch, (sig&bottomRow)>>stripeHeight, (neg&bottomRow)>>stripeHeight)
	if !g.causal { // D.7
		g.mirror(i-g.pitch, (sig&topRow)<<stripeHeight, (neg&topRow)<<stripeHeight)
	}
}

// mirror sets bits in the own columns of patch i, and in the borders to its left and right.
func (g *grid) mirror(i int, sig, neg uint64) {
	const shift = patchWidth * columnBits
	p := (*[3]patch)(g.patches[i-1:])
	p[0].significant |= sig << shift & rightBorder
	p[0].negative |= neg << shift & rightBorder
	p[1].significant |= sig
	p[1].negative |= neg
	p[2].significant |= sig >> shift & leftBorder
	p[2].negative |= neg >> shift & leftBorder
}

// neighbours returns the samples that touch one of those given.
func neighbours(set uint64) uint64 {
	vertical := set<<1 | set>>1
	column := set | vertical
	return vertical | column<<columnBits | column>>columnBits
}

// propagating returns the samples that a significance propagation pass starts with.
func (p *patch) propagating() uint64 {
	return neighbours(p.significant) &^ p.significant & p.inside
}
