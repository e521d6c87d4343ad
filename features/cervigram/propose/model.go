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

// ensembleSize is the number of networks whose scores are averaged, for the os and again for the outlines.
const ensembleSize = 3

// A Model holds the fitted parameters.
type Model struct {
	// os scores each cell for holding the os.
	os ensemble
	// outline scores each cell for being acetowhite, given the os.
	outline ensemble
	// patches adds to that score where there is an encoder. It is nil if the model was fitted without one.
	patches patchModel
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
	if m.patches == nil {
		return nil, errors.New("the model was fitted without the encoder")
	}
	networks := slices.Concat(m.os, m.outline)
	weights := append([]float32(slices.Concat(networks...)), m.patches...)
	return binary.Append(nil, binary.LittleEndian, weights)
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	osLength := networkLength(plainFeatures)
	outlineLength := networkLength(polarFeatures)
	networksEnd := ensembleSize * (osLength + outlineLength)
	weights := make([]float32, networksEnd+patchFeatures)
	if len(data) != 4*len(weights) {
		return fmt.Errorf("proposal parameters have %d bytes, not %d; fit them again", len(data), 4*len(weights))
	}
	if err := binary.Read(bytes.NewReader(data), binary.LittleEndian, weights); err != nil {
		return err
	}
	split := ensembleSize * osLength
	m.os = slices.Collect(slices.Chunk(network(weights[:split]), osLength))
	m.outline = slices.Collect(slices.Chunk(network(weights[split:networksEnd]), outlineLength))
	m.patches = weights[networksEnd:]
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
	var osSamples []sample
	for _, e := range examples {
		if e.OS != nil {
			osSamples = append(osSamples, sample{features: table(e.Scene.plain()), want: e.Scene.peakAt(*e.OS).Pix})
		}
	}
	if len(osSamples) == 0 {
		return nil, errors.New("no photograph to fit to has its os marked")
	}
	rng := rand.New(rand.NewPCG(1, 1))
	m := &Model{os: fitEnsemble(osSamples, peakLossGradient, rng)}

	var outlineSamples []sample
	for _, e := range examples {
		if len(e.Regions) > 0 {
			// The outline is learnt from the proposed os, since that is what it will be given.
			_, features := m.findOS(e.Scene)
			outlineSamples = append(outlineSamples, sample{features: features, want: e.Scene.cover(e.Regions).Pix})
		}
	}
	if len(outlineSamples) == 0 {
		return nil, errors.New("no photograph to fit to has a region outlined")
	}
	m.outline = fitEnsemble(outlineSamples, outlineLossGradient, rng)

	patches, err := fitPatches(examples)
	if err != nil {
		return nil, err
	}
	m.patches = patches
	return m, nil
}

func fitEnsemble(samples []sample, loss lossGradient, rng *rand.Rand) ensemble {
	networks := make(ensemble, ensembleSize)
	for i := range networks {
		networks[i] = fitNetwork(samples, loss, rng)
	}
	return networks
}

// peakAt returns a Gaussian bump on the grid, at a point given in pixels.
func (s Scene) peakAt(p cervigram.Point) plane.Plane {
	const (
		width = 1.2 // in cells
		// maxExponent keeps the far cells within the normal range of a float32.
		maxExponent = 40
	)
	inCells := cervigram.Marking{OS: &p}.Scaled(s.size, s.light.Size())
	peak := *inCells.OS
	return s.light.Map(func(i int) float32 {
		d := s.centre(i).Distance(peak) / width
		return float32(math.Exp(-min(d*d/2, maxExponent)))
	})
}

// cover returns the share of each cell that lies in the regions.
func (s Scene) cover(regions []cervigram.Region) plane.Plane {
	mask := cervigram.Mask(s.size, regions...)
	return plane.FromMask(mask).Resize(s.light.W, s.light.H)
}
