// Package propose drafts a marking of a cervigram: the os, the cervix and the
// acetowhite regions. A draft saves a person some drawing. It is often wrong, is
// no finding, and must be shown as a proposal until a person confirms it.
//
// It says where a lesion would be if there were one: it outlines something on
// nearly every photograph, healthy or not.
//
// The built-in parameters come from close-ups after acetic acid, taken at one
// clinic (see PARAMETERS.md). Other stages and framings are untested.
package propose

import (
	"fmt"
	"image"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/internal/simd"
)

const (
	// MinSide is the shortest side of a photograph that can be given a proposal.
	MinSide = 32
	// maxAspect is how many times longer than wide it may be.
	maxAspect = 4

	// maxRegions and leastShare keep specks out of a draft. The share is of the largest region's area.
	maxRegions = 4
	leastShare = 0.1
	// fineness is how many times finer than the grid the outlines are traced.
	fineness = 4
)

// Marking drafts a marking for a photograph or its working copy, with the built-in
// model. The draft is valid, and in the pixels of the image given. Its axis is 0.
func Marking(img image.Image) (cervigram.Marking, error) {
	size := img.Bounds().Size()
	if short := min(size.X, size.Y); short < MinSide || max(size.X, size.Y) > maxAspect*short {
		return cervigram.Marking{}, fmt.Errorf("no proposal for a %d×%d image: each side must be at least %d pixels and 1/%d of the other",
			size.X, size.Y, MinSide, maxAspect)
	}
	return Default().Marking(NewScene(img)), nil
}

// Marking drafts a marking for a scene whose size the function Marking would accept.
func (m *Model) Marking(s Scene) cervigram.Marking {
	os, x := m.survey(s)
	draft := cervigram.Marking{OS: &os, Cervix: s.cervix(os), Regions: outlines(s.onGrid(m.outline.score(x)))}
	return draft.Scaled(s.light.Size(), s.size)
}

func (s Scene) onGrid(values []float32) plane.Plane {
	return plane.Plane{W: s.light.W, H: s.light.H, Pix: values}
}

// survey finds the os, in cells, and returns every cell's features given that os.
func (m *Model) survey(s Scene) (cervigram.Point, simd.Matrix) {
	const reach = 3 // cells round the peak that are averaged
	plain := s.plain()
	chance := s.onGrid(softmax(m.os.score(table(plain))))
	pooled := chance.Blur(2).Pix
	peak := s.centre(slices.Index(pooled, slices.Max(pooled)))
	var os cervigram.Point
	var total float64
	for i, v := range chance.Pix {
		if p, w := s.centre(i), float64(v); p.Distance(peak) <= reach {
			os.X, os.Y, total = os.X+w*p.X, os.Y+w*p.Y, total+w
		}
	}
	os.X, os.Y = os.X/total, os.Y/total
	return os, table(append(plain, s.polar(os)...))
}

// outlines traces where the smoothed score is positive, in cells. It fills the
// holes, as the clinicians did whose outlines the model learnt from.
func outlines(score plane.Plane) []cervigram.Region {
	fine := score.Blur(1).Resize(fineness*score.W, fineness*score.H).Blur(fineness / 2)
	mask := image.NewGray(fine.Bounds())
	for i, v := range fine.Pix {
		mask.Pix[i] = uint8(plane.Flag(v > 0))
	}
	// Trace fails only on thousands of patches, which is no draft either.
	patches, _ := cervigram.Trace(mask, cervigram.Acetowhite)
	var kept []cervigram.Region
	for _, r := range patches {
		r.Holes = nil
		if len(kept) == maxRegions || r.Area() < max(leastShare*patches[0].Polygon.Area(), 4*fineness*fineness) {
			break
		}
		if !slices.ContainsFunc(kept, func(k cervigram.Region) bool { return k.Polygon.Contains(r.Polygon[0]) }) {
			kept = append(kept, r.Simplified(1, fine.Size()))
		}
	}
	return cervigram.Marking{Regions: kept}.Scaled(fine.Size(), score.Size()).Regions
}
