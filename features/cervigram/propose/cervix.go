package propose

import (
	"example.com/akin/features/cervigram"
)

const (
	rays = 36
	// The cervix reaches at least this many cells from the os, whose darkness would otherwise end it.
	leastReach = gridSide / 8
	// Tissue counts as cervix down to these shares of the middle's lightness and redness.
	leastLight, leastRed = 0.68, 0.35
)

// cervix outlines the lit, pink dome round the os, in cells. It is a rule and not
// a fitted model, because the photographs at hand have no cervix outlines: each
// ray from the os ends where it has gained the most such tissue.
func (s Scene) cervix(os cervigram.Point) cervigram.Polygon {
	light, red := s.light.Blur(1), s.red.Blur(1)
	lightFloor, redFloor := leastLight*s.level(light), leastRed*s.level(red)
	frame := cervigram.Frame{OS: os, Radius: 1}
	var reach, room [rays]float64
	for i := range rays {
		var gain, best float64
		for r := 0.25; s.holds(frame.At(float64(i)/rays, r)); r += 0.25 {
			cell := s.cell(frame.At(float64(i)/rays, r))
			if r < leastReach || light.Pix[cell] > lightFloor && red.Pix[cell] > redFloor {
				gain++
			} else {
				gain -= 2
			}
			if room[i] = r; gain > best {
				best, reach[i] = gain, r
			}
		}
	}
	outline := make(cervigram.Polygon, rays)
	for i := range outline {
		// The median of three drops a ray that ran down a fold, and the mean rounds the rest.
		var smooth float64
		for k := i + rays - 1; k <= i+rays+1; k++ {
			a, b, c := reach[(k-1)%rays], reach[k%rays], reach[(k+1)%rays]
			smooth += max(min(a, b), min(max(a, b), c)) / 3
		}
		outline[i] = frame.At(float64(i)/rays, min(smooth, room[i]))
	}
	return outline
}

// holds reports whether a point given in cells is in the photograph.
func (s Scene) holds(p cervigram.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(s.light.W) && p.Y <= float64(s.light.H)
}
