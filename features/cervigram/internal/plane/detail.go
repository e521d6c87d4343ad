package plane

// BandCount is the number of bands into which a channel's detail is split.
const BandCount = 4

// A Detail splits a channel into bands of rising coarseness: each band is the difference of two blurs, of radius 0, 1,
// 2, 4 and 8. Highlights enter no blur. It works out a pixel's bands only when it is asked for them, because a
// signature reads few pixels.
type Detail struct {
	channel Plane
	// sums is a summed-area table, which is one wider and one higher than the channel. Each of its cells covers the
	// pixels above and to the left of it.
	sums []matteSum
}

// A matteSum is the number of some pixels that are free of highlights, and the sum of their values.
type matteSum struct{ count, total float64 }

// Detail prepares one of the photograph's channels for splitting.
func (p Photo) Detail(channel Plane) Detail {
	stride := channel.W + 1
	sums := make([]matteSum, stride*(channel.H+1))
	for y := range channel.H {
		above := sums[y*stride+1:][:channel.W]
		here := sums[(y+1)*stride+1:][:channel.W]
		matte := p.Matte.row(y)
		var inRow matteSum
		for x, v := range channel.row(y) {
			inRow.count += float64(matte[x])
			inRow.total += float64(matte[x] * v)
			here[x] = matteSum{count: above[x].count + inRow.count, total: above[x].total + inRow.total}
		}
	}
	return Detail{channel: channel, sums: sums}
}

// blurAt returns the mean of the square that reaches radius pixels from a pixel, or 0 if highlights cover it.
func (d *Detail) blurAt(x, y, radius int) float32 {
	stride := d.channel.W + 1
	left, right := max(x-radius, 0), min(x+radius+1, d.channel.W)
	top, bottom := stride*max(y-radius, 0), stride*min(y+radius+1, d.channel.H)
	topLeft, topRight := d.sums[top+left], d.sums[top+right]
	bottomLeft, bottomRight := d.sums[bottom+left], d.sums[bottom+right]

	count := bottomRight.count - bottomLeft.count - topRight.count + topLeft.count
	if count == 0 {
		return 0
	}
	total := bottomRight.total - bottomLeft.total - topRight.total + topLeft.total
	return float32(total / count)
}

// At returns each band's values at the listed pixels.
func (d Detail) At(pixels []int) (bands [BandCount][]float32) {
	for band := range bands {
		bands[band] = make([]float32, len(pixels))
	}
	for n, pixel := range pixels {
		x, y := pixel%d.channel.W, pixel/d.channel.W
		finer := d.channel.Pix[pixel]
		for band := range bands {
			coarser := d.blurAt(x, y, 1<<band)
			bands[band][n] = finer - coarser
			finer = coarser
		}
	}
	return bands
}

// Bands returns the whole of each band.
func (d Detail) Bands() (bands [BandCount]Plane) {
	for band, values := range d.At(d.channel.In(d.channel.Bounds())) {
		bands[band] = Plane{W: d.channel.W, H: d.channel.H, Pix: values}
	}
	return bands
}
