package cervigram

import (
	"errors"
	"fmt"
	"image"

	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/internal/simd"
)

// ErrDocument is wrapped by every error of CheckNotDocument.
var ErrDocument = errors.New("no photograph")

// CheckNotDocument says why a working copy is plainly no photograph, but a screenshot, a form, a report or a blank.
// It does not ask what a photograph shows, and passes any colour, a black mask and a caption of some lines.
func CheckNotDocument(working *image.RGBA) error {
	if err := checkSize(working.Rect.Size()); err != nil {
		return fmt.Errorf("%w: %w", ErrDocument, err)
	}
	// These are amounts of text. A colposcope's caption of six lines comes to about 17.
	const (
		aFewWords       = 6
		moreThanCaption = 28
		aPage           = 56
	)
	p := measurePage(working)
	// Smooth, pale tissue can be as even as scanned paper, so there it takes more text to tell them apart.
	onScreen := p.uniform >= 0.25 && p.text >= aFewWords
	onPaper := p.even >= 0.25 && p.text >= moreThanCaption
	switch {
	case onScreen, onPaper, p.text >= aPage:
		return fmt.Errorf("%w: it has the text of a screenshot, a form or a report", ErrDocument)
	case p.shaded < 0.1, p.uniform >= 0.65:
		return fmt.Errorf("%w: it is mostly blank, like a page or a drawing", ErrDocument)
	}
	return nil
}

// pageCues tell a page or a screen from a photograph. None of them depends on hue.
// The shares are of the picture's area.
type pageCues struct {
	// even is the share whose level hardly varies from place to place, like scanned paper. It leaves out black, which may
	// be a colposcope's mask.
	even float32
	// uniform is the part of even whose level does not vary at all, like a window's panel.
	uniform float32
	// shaded is the share that is neither even nor black.
	shaded float32
	// text is the length of all lines of text, in widths of textStrip.
	text int
}

func measurePage(working *image.RGBA) pageCues {
	size := working.Rect.Size()
	light := plane.New(size.X, size.Y)
	turned := plane.New(size.Y, size.X)
	for y := range size.Y {
		for x := range size.X {
			rgb := working.Pix[y*working.Stride+4*x:][:3]
			v := (float32(rgb[0]) + float32(rgb[1]) + float32(rgb[2])) / 3
			light.Pix[y*size.X+x] = v
			turned.Pix[x*size.Y+y] = v
		}
	}
	levels := tileLevels(light)
	tiles := levels.In(levels.Bounds())
	spreads := leastSpreads(levels)
	const (
		// black is the highest level that counts as such, out of 255.
		black = 12
		// These are the greatest spreads of an even tile and of a uniform one.
		evenSpread    = 0.012
		uniformSpread = 0.002
	)
	isLit := func(i int) bool { return levels.Pix[i] > black }
	return pageCues{
		even:    shareOf(tiles, func(i int) bool { return isLit(i) && spreads.Pix[i] <= evenSpread }),
		uniform: shareOf(tiles, func(i int) bool { return isLit(i) && spreads.Pix[i] <= uniformSpread }),
		shaded:  shareOf(tiles, func(i int) bool { return isLit(i) && spreads.Pix[i] > evenSpread }),
		// A page may have been scanned on its side.
		text: max(measureText(light), measureText(turned)),
	}
}

// tileLevels cuts a picture into tiles, and returns the commonest level of each.
func tileLevels(light plane.Plane) plane.Plane {
	const tilesAlong = 40
	grid := plane.Fit(light.Size(), tilesAlong)
	return plane.New(grid.X, grid.Y).Map(func(i int) float32 {
		x, y := i%grid.X, i/grid.X
		tile := image.Rect(x*light.W/grid.X, y*light.H/grid.Y, (x+1)*light.W/grid.X, (y+1)*light.H/grid.Y)
		return commonestLevel(light, tile)
	})
}

// leastSpreads gives each tile the least spread of the squares of four tiles that it belongs to. A square's spread is
// the range of its levels, as a share of the highest.
func leastSpreads(levels plane.Plane) plane.Plane {
	spreads := levels.Map(func(int) float32 { return 1 })
	for _, i := range levels.In(image.Rect(0, 0, levels.W-1, levels.H-1)) {
		square := [...]int{i, i + 1, i + levels.W, i + levels.W + 1}
		lowest, highest := levels.Pix[i], levels.Pix[i]
		for _, tile := range square {
			lowest = min(lowest, levels.Pix[tile])
			highest = max(highest, levels.Pix[tile])
		}
		for _, tile := range square {
			spreads.Pix[tile] = min(spreads.Pix[tile], (highest-lowest)/max(highest, 1))
		}
	}
	return spreads
}

// commonestLevel returns the mean of the narrow band of levels that holds the most pixels of a tile.
// On a page that is the level of the paper, whatever is printed on it.
func commonestLevel(light plane.Plane, tile image.Rectangle) float32 {
	// A band is two neighbouring bins.
	const binWidth = 8
	var counts, sums [256/binWidth + 1]float32
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		for _, v := range light.Pix[y*light.W:][tile.Min.X:tile.Max.X] {
			counts[int(v)/binWidth]++
			sums[int(v)/binWidth] += v
		}
	}
	var most, level float32
	for bin := range len(counts) - 1 {
		count := counts[bin] + counts[bin+1]
		if count > most {
			most = count
			level = (sums[bin] + sums[bin+1]) / count
		}
	}
	return level
}

// textStrip is the width, in pixels, of the upright strips in which text is looked for. That is a word or two, and is
// narrow enough for a page that lies askew.
const textStrip = 48

// measureText counts the lines of text in each strip of a picture. A line is a few rows of pixels that cross many
// strokes, between rows that cross next to none. Glints and vessels have no such order.
func measureText(light plane.Plane) (lines int) {
	const (
		// A row of text crosses at least so many edges in a strip, and a row between lines at most so many.
		busyEdges  = 9
		quietEdges = 1
		// These limit the rows from one quiet row to the next.
		leastBusyRows = 3
		tallestLine   = 28
	)
	for left := 0; left+textStrip <= light.W; left += textStrip {
		var height, busyRows int
		for y := range light.H {
			edges := countEdges(light.Pix[y*light.W+left:][:textStrip])
			if edges > quietEdges {
				height++
				if edges >= busyEdges {
					busyRows++
				}
				continue
			}
			if busyRows >= leastBusyRows && height <= tallestLine && 3*busyRows >= height {
				lines++
			}
			height = 0
			busyRows = 0
		}
	}
	return lines
}

// countEdges counts the sharp rises and falls along a row. Several rises with no fall between them count as one.
func countEdges(row []float32) (edges int) {
	// leastStep is the change of level over two pixels that makes an edge, out of 255.
	const leastStep = 24
	var previous float32
	for x := 2; x < len(row); x++ {
		step := row[x] - row[x-2]
		if simd.Abs(step) >= leastStep && step*previous <= 0 {
			edges++
			previous = step
		}
	}
	return edges
}
