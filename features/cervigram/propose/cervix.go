package propose

import (
	"example.com/akin/features/cervigram"
)

const (
	// rays is the number of directions in which the edge of the cervix is looked for.
	rays = 36
	// rayStep is the distance between the samples along a ray, in cells.
	rayStep = 0.25
	// The cervix reaches at least this many cells from the os, whose darkness would otherwise end it.
	leastReach = gridSide / 8
	// Tissue counts as cervix down to these shares of the middle's lightness and redness.
	leastLight = 0.68
	leastRed   = 0.35
)

// cervix outlines the lit, pink dome round the os, in cells. It is a rule and not
// a fitted model, because the photographs at hand have no cervix outlines.
//
// Along each ray from the os, a sample of such tissue gains a point and any other
// loses two. The ray ends where its score is highest.
func (s Scene) cervix(os cervigram.Point) cervigram.Polygon {
	light := s.light.Blur(1)
	red := s.red.Blur(1)
	lightFloor := leastLight * s.level(light)
	redFloor := leastRed * s.level(red)
	frame := cervigram.Frame{OS: os, Radius: 1}

	// reach is where each ray ends, and toBorder is how far it could go within the photograph.
	var reach, toBorder [rays]float64
	for i := range rays {
		angle := float64(i) / rays
		var score, best float64
		for r := rayStep; s.contains(frame.At(angle, r)); r += rayStep {
			toBorder[i] = r
			cell := s.cell(frame.At(angle, r))
			isTissue := light.Pix[cell] > lightFloor && red.Pix[cell] > redFloor
			if r < leastReach || isTissue {
				score++
			} else {
				score -= 2
			}
			if score > best {
				best = score
				reach[i] = r
			}
		}
	}
	outline := make(cervigram.Polygon, rays)
	for i := range outline {
		// The median of three neighbouring rays drops one that ran down a fold, and the mean of three such medians
		// smooths the outline. k is a whole turn ahead, so that k−1 is never negative.
		var smooth float64
		for k := i + rays - 1; k <= i+rays+1; k++ {
			smooth += medianOfThree(reach[(k-1)%rays], reach[k%rays], reach[(k+1)%rays]) / 3
		}
		outline[i] = frame.At(float64(i)/rays, min(smooth, toBorder[i]))
	}
	return outline
}

func medianOfThree(a, b, c float64) float64 {
	return max(min(a, b), min(max(a, b), c))
}

// contains reports whether a point given in cells is in the photograph.
func (s Scene) contains(p cervigram.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(s.light.W) && p.Y <= float64(s.light.H)
}
