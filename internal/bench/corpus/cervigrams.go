package corpus

import (
	"math"
	"math/rand/v2"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

// Cervigram is a generated case, without its photograph.
type Cervigram struct {
	Marking   cervigram.Marking
	Signature cervigram.Signature
	Look      cervigram.Key
}

// Cervigrams makes any number of different cases quickly. Drawing a photograph for each would take hours, so a case has
// one of some generated markings, turned by an angle of its own, and the colour and texture of one of a few drawn
// photographs, shifted at random.
type Cervigrams struct {
	markings    []cervigram.Marking
	frames      []cervigram.Frame
	appearances []cervigram.Appearance
	looks       []cervigram.Key
}

// NewCervigrams draws the photographs and markings that the cases are made from.
func NewCervigrams() (*Cervigrams, error) {
	const (
		photographs = 30
		markings    = 5000
	)
	var c Cervigrams
	for seed := range uint64(photographs) {
		photograph, marking := phantom.New(seed)
		signature, err := cervigram.Describe(photograph, phantom.Size, marking)
		if err != nil {
			return nil, err
		}
		c.appearances = append(c.appearances, signature.Regions[0].Appearance)
		c.looks = append(c.looks, cervigram.Look(photograph))
	}
	for seed := range uint64(markings) {
		marking := phantom.Marking(seed)
		frame, err := marking.Frame(phantom.Size)
		if err != nil {
			return nil, err
		}
		c.markings = append(c.markings, marking.Mapped(toTenthsOfAPixel))
		c.frames = append(c.frames, frame)
	}
	return &c, nil
}

func toTenthsOfAPixel(p cervigram.Point) cervigram.Point {
	return cervigram.Point{X: math.Round(10*p.X) / 10, Y: math.Round(10*p.Y) / 10}
}

// At returns the case with a number. The same number gives the same case.
func (c *Cervigrams) At(number int) Cervigram {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	shift := func(values []byte) {
		const most = 4
		for i, v := range values {
			values[i] = byte(min(max(int(v)+random.IntN(2*most+1)-most, 0), math.MaxUint8))
		}
	}

	generated := Cervigram{Marking: c.markings[number%len(c.markings)], Look: c.looks[random.IntN(len(c.looks))]}
	shift(generated.Look[:])
	frame := c.frames[number%len(c.frames)]
	frame.AxisDegrees = 360*random.Float64() - 180
	generated.Marking.AxisDegrees = frame.AxisDegrees
	for _, region := range generated.Marking.Regions {
		described := cervigram.RegionSignature{
			Type:       region.Type,
			Place:      frame.Place(region),
			Appearance: c.appearances[random.IntN(len(c.appearances))],
		}
		shift(described.Appearance.Colour[:])
		shift(described.Appearance.Texture[:])
		generated.Signature.Regions = append(generated.Signature.Regions, described)
	}
	return generated
}
