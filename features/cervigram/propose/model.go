package propose

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/internal/plane"
)

// committeeSize is the number of networks that vote on each question.
const committeeSize = 3

// A Model holds the fitted parameters.
type Model struct {
	os, outline committee
}

// parameters were fitted to AnnoCerv (https://github.com/iclx/AnnoCerv, CC BY 4.0); see PARAMETERS.md.
//
//go:embed parameters.bin
var parameters []byte

// Default returns the built-in model.
var Default = sync.OnceValue(func() *Model {
	var m Model
	if err := m.UnmarshalBinary(parameters); err != nil {
		panic(err)
	}
	return &m
})

// MarshalBinary returns every weight as a little-endian float32.
func (m *Model) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []float32(slices.Concat(slices.Concat(m.os, m.outline)...)))
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	plain, polar := networkLength(plainFeatures), networkLength(polarFeatures)
	weights := make([]float32, committeeSize*(plain+polar))
	if len(data) != 4*len(weights) {
		return fmt.Errorf("proposal parameters have %d bytes, not %d; fit them again", len(data), 4*len(weights))
	}
	if err := binary.Read(bytes.NewReader(data), binary.LittleEndian, weights); err != nil {
		return err
	}
	os, outline := network(weights[:committeeSize*plain]), network(weights[committeeSize*plain:])
	*m = Model{slices.Collect(slices.Chunk(os, plain)), slices.Collect(slices.Chunk(outline, polar))}
	return nil
}

// A Labelled is a photograph with what is known of it, in its own pixels.
type Labelled struct {
	Scene Scene
	// OS is nil if not known.
	OS *cervigram.Point
	// Regions outline all that is acetowhite, or are nil if that is not known.
	Regions []cervigram.Region
}

// Fit fits a model. The same examples give the same model on one kind of processor.
func Fit(examples []Labelled) (*Model, error) {
	var os, outline []lesson
	for _, e := range examples {
		if e.OS != nil {
			os = append(os, lesson{table(e.Scene.plain()), e.Scene.peakAt(*e.OS).Pix})
		}
	}
	if len(os) == 0 {
		return nil, errors.New("no photograph to fit to has its os marked")
	}
	rng := rand.New(rand.NewPCG(1, 1))
	m := &Model{os: fitCommittee(os, peakLoss, rng)}
	for _, e := range examples {
		if len(e.Regions) > 0 {
			// The outline is learnt from the proposed os, since that is what it will be given.
			_, x := m.survey(e.Scene)
			outline = append(outline, lesson{x, e.Scene.cover(e.Regions).Pix})
		}
	}
	if len(outline) == 0 {
		return nil, errors.New("no photograph to fit to has a region outlined")
	}
	m.outline = fitCommittee(outline, outlineLoss, rng)
	return m, nil
}

func fitCommittee(lessons []lesson, slope loss, rng *rand.Rand) committee {
	c := make(committee, committeeSize)
	for i := range c {
		c[i] = fitNetwork(lessons, slope, rng)
	}
	return c
}

// peakAt returns a bump on the grid, at a point given in pixels.
func (s Scene) peakAt(p cervigram.Point) plane.Plane {
	const width = 1.2 // cells
	p = *cervigram.Marking{OS: &p}.Scaled(s.size, s.light.Size()).OS
	return s.light.Map(func(i int) float32 {
		d := s.centre(i).Distance(p) / width
		return float32(math.Exp(-min(d*d/2, 40)))
	})
}

// cover returns the share of each cell that lies in the regions.
func (s Scene) cover(regions []cervigram.Region) plane.Plane {
	mask := cervigram.Mask(s.size, regions...)
	return plane.New(s.size.X, s.size.Y).Map(func(i int) float32 { return float32(mask.Pix[i]) / 255 }).Resize(s.light.W, s.light.H)
}
