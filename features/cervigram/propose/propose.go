// Package propose suggests a marking of a cervigram: the os, the cervix and the
// acetowhite regions. A proposal saves a person some drawing. It is often wrong, is
// no finding, and must be shown as unconfirmed until a person confirms it.
//
// It says where a lesion would be if there were one: it outlines something on
// nearly every photograph, healthy or not.
//
// The built-in parameters come from close-ups after acetic acid, taken at one
// clinic (see PARAMETERS.md). Other stages and framings are untested.
// The pretrained encoder is optional, and makes the outlines better.
//
// Small networks score a grid of colour and roughness that is 64 cells wide, first for the os and then for acetowhite.
// With the encoder, a ridge regression on its patch tokens after blocks 4, 6 and 8 adds to the score for acetowhite.
// The cervix is found by a rule, as the lit, pink area round the os, so it takes in vaginal walls that are well lit.
//
// A proposal is weak if much of its score is in doubt, which tells nothing of whether the patient has a lesion. None is
// withheld, because these features hardly tell healthy photographs from the rest, and an empty proposal would read as
// reassurance.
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

	// maxRegions and leastShare keep specks out of a proposal. The share is of the largest region's area.
	maxRegions = 4
	leastShare = 0.1
	// upscale is how many times finer than the grid the outlines are traced.
	upscale = 4
	// leastArea is that of four cells, in pixels of the finer grid.
	leastArea = 4 * upscale * upscale
)

// A Proposal is a proposed marking. It is valid, and in the pixels of the image that it is for. Its axis is 0.
type Proposal struct {
	cervigram.Marking
	// Weak tells that the outlines are less likely than usual to match a clinician's.
	// It says nothing about whether there is a lesion.
	Weak bool
}

// Marking is [New] without an encoder, for a caller that wants only the marking.
func Marking(img image.Image) (cervigram.Marking, error) {
	proposal, err := New(img, nil)
	return proposal.Marking, err
}

// New suggests a marking for a photograph or its working copy, with the built-in model. The encoder may be nil.
func New(img image.Image, e Encoder) (Proposal, error) {
	size := img.Bounds().Size()
	short, long := min(size.X, size.Y), max(size.X, size.Y)
	if short < MinSide || long > maxAspect*short {
		const format = "no proposal for a %d×%d image: each side must be at least %d pixels and 1/%d of the other"
		return Proposal{}, fmt.Errorf(format, size.X, size.Y, MinSide, maxAspect)
	}
	scene := NewScene(img)
	if e != nil {
		scene = scene.WithEncoder(e, img)
	}
	return Default().Propose(scene), nil
}

// Propose suggests a marking for a scene whose size New would accept.
func (m *Model) Propose(s Scene) Proposal {
	os, features := m.findOS(s)
	acetowhite := s.onGrid(m.outline.score(features))
	weakBelow := weakWithoutEncoder
	if s.hasPatches() && m.patches != nil {
		for i, score := range m.patches.score(s).Pix {
			acetowhite.Pix[i] += score
		}
		weakBelow = weakWithEncoder
	}
	inCells := cervigram.Marking{OS: &os, Cervix: s.cervix(os), Regions: outlines(acetowhite)}
	return Proposal{
		Marking: inCells.Scaled(s.light.Size(), s.size),
		Weak:    len(inCells.Regions) == 0 || expectedDice(acetowhite) < weakBelow,
	}
}

// A proposal is weak if its expectedDice is in the lowest fifth of those of AnnoCerv's outlined photographs.
// The encoder's scores make the log odds larger, and so have a limit of their own.
const (
	weakWithoutEncoder float32 = 0.71
	weakWithEncoder    float32 = 0.89
)

// expectedDice returns the Dice coefficient that the outlines would have if each cell's log odds were true.
// It is low where much of the picture is in doubt.
func expectedDice(logOdds plane.Plane) float32 {
	var overlap, total float32
	for _, score := range logOdds.Blur(1).Pix {
		probability := logistic(score)
		outlined := plane.Flag(score > 0)
		overlap += probability * outlined
		total += probability + outlined
	}
	return 2 * overlap / max(total, 1)
}

// onGrid arranges a value for each cell as a plane.
func (s Scene) onGrid(values []float32) plane.Plane {
	return plane.Plane{W: s.light.W, H: s.light.H, Pix: values}
}

// findOS returns the os, in cells, and every cell's features given that os.
func (m *Model) findOS(s Scene) (cervigram.Point, simd.Matrix) {
	plain := s.plain()
	scores := m.os.score(table(plain))
	probability := s.onGrid(softmax(scores))
	blurred := probability.Blur(2).Pix
	peak := s.centre(slices.Index(blurred, slices.Max(blurred)))

	// The os is the mean of the cells this near to the peak, weighted by their probability.
	const reach = 3
	var os cervigram.Point
	var total float64
	for i, v := range probability.Pix {
		p := s.centre(i)
		if p.Distance(peak) <= reach {
			weight := float64(v)
			os.X += weight * p.X
			os.Y += weight * p.Y
			total += weight
		}
	}
	os.X /= total
	os.Y /= total
	return os, table(append(plain, s.polar(os)...))
}

// outlines traces where the smoothed score is positive, in cells. It fills the
// holes, as the clinicians did whose outlines the model learnt from.
func outlines(score plane.Plane) []cervigram.Region {
	fine := score.Blur(1).Resize(upscale*score.W, upscale*score.H).Blur(upscale / 2)
	mask := image.NewGray(fine.Bounds())
	for i, v := range fine.Pix {
		mask.Pix[i] = uint8(plane.Flag(v > 0))
	}
	// Trace fails only on thousands of patches. Those would be of no use, so the proposal then has no regions.
	patches, _ := cervigram.Trace(mask, cervigram.Acetowhite)
	var kept []cervigram.Region
	// The patches come largest first.
	for _, r := range patches {
		r.Holes = nil
		tooSmall := r.Area() < max(leastShare*patches[0].Polygon.Area(), leastArea)
		if len(kept) == maxRegions || tooSmall {
			break
		}
		// A patch that lay in the hole of a larger one is part of it, now that the hole is filled.
		encloses := func(larger cervigram.Region) bool { return larger.Polygon.Contains(r.Polygon[0]) }
		if !slices.ContainsFunc(kept, encloses) {
			kept = append(kept, r.Simplified(1, fine.Size()))
		}
	}
	return cervigram.Marking{Regions: kept}.Scaled(fine.Size(), score.Size()).Regions
}
