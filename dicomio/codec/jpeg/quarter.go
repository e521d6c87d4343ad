package jpeg

import (
	"golang.org/x/sys/cpu"

	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/internal/simd"
)

// Most radiographs are decoded at a quarter of their size, where a block becomes 2×2 samples. That has a kernel in
// assembly, which gives the same samples as the plain Go.

//go:generate go run ./gen -out quarter_amd64.s -stubs quarter_amd64.go -pkg jpeg quarter

// useAssembly is a variable only so that tests can try both paths.
var useAssembly = simd.HasAVX2() && cpu.X86.HasBMI2

// quarterWeights holds what each coefficient, in zigzag order, adds to the four sums of a block. It is long enough for
// any position that a token can step to.
type quarterWeights = [256][4]float32

// prepareQuarterBlocks makes the kernel's tables for a component, if the kernel can decode it.
func (d *sequentialDecoder) prepareQuarterBlocks(c *scanComponent) {
	if !useAssembly || d.side != 2 || d.frame.Components != 1 {
		return
	}
	c.acPairs = newPairTable(c.ac)
	c.quarterWeights = new(quarterWeights)
	for k, w := range &c.weights {
		row, column := w.place/8, w.place%8
		if row < 2 && column < 2 {
			c.quarterWeights[k][2*row+column] = w.factor
		}
	}
}

// quarterBlocks decodes at most count blocks of a row with the kernel, and returns their number. It stops before a
// block that is cut by the edge of the frame, has a long token or is damaged.
func (d *sequentialDecoder) quarterBlocks(c *scanComponent, column, row, count int) (int, error) {
	const blocksInReach = entropy.Reach / (64 * maxToken)
	count = min(count, blocksInReach, c.width/2-column)
	if count <= 0 || row >= c.height/2 {
		return 0, nil
	}
	if err := d.bits.Fill(); err != nil {
		return 0, err
	}
	upper := c.samples[2*row*c.stride+2*column:][:2*count]
	lower := c.samples[(2*row+1)*c.stride+2*column:][:2*count]
	highest, shift := d.sampleRange()
	var samples int
	samples, d.bits.Pos, c.prediction = quarterBlocksAVX2(
		upper, lower, &d.bits.Window()[0],
		&c.dc.short[0].length, &c.ac.short[0].length, &c.acPairs[0].values[0],
		c.quarterWeights, shift, float32(highest),
		d.bits.Pos, c.prediction,
	)
	return samples / 2, nil
}
