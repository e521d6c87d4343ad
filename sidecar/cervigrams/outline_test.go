package cervigrams_test

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
)

var drawingSize = image.Pt(768, 512)

func markingOf(outline cervigram.Polygon) cervigram.Marking {
	region := cervigram.Region{Type: cervigram.Acetowhite, Polygon: outline}
	return cervigram.Marking{OS: &cervigram.Point{X: 384, Y: 256}, Regions: []cervigram.Region{region}}
}

// handDrawnLoop returns a wavy loop that goes up to a third of a turn past its start, drifting inwards or outwards, and
// the same loop up to one whole turn. Its points are whole pixels, as a mouse gives them, so lines may meet at a point.
func handDrawnLoop(seed uint64) (overshooting, once cervigram.Polygon) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	radius := between(30, 130)
	flatness := between(0.5, 1)
	drift := between(-0.15, 0.15)
	start := between(0, 2*math.Pi)
	direction := math.Copysign(1, between(-1, 1))
	waves := float64(2 + random.IntN(4))
	tremor := between(0, 1.5)
	end := 1 + between(0.01, 1.0/3)
	step := between(3, 12) / (2 * math.Pi * radius)

	for turn := 0.0; turn < end; turn += step {
		angle := start + direction*2*math.Pi*turn
		distance := radius * (1 + drift*turn + 0.12*math.Sin(waves*angle))
		x := 384 + distance*math.Cos(angle) + between(-tremor, tremor)
		y := 256 + flatness*distance*math.Sin(angle) + between(-tremor, tremor)
		overshooting = append(overshooting, cervigram.Point{X: math.Round(x), Y: math.Round(y)})
		if turn < 1 {
			once = overshooting
		}
	}
	return overshooting, once
}

func TestALoopThatOvershootsItsStartIsClosed(t *testing.T) {
	const loops = 1000
	crossing := 0
	for seed := range uint64(loops) {
		overshooting, once := handDrawnLoop(seed)
		drawn := markingOf(overshooting)
		if drawn.Validate(drawingSize) != nil {
			crossing++
		}
		closed := cervigrams.Normalise(drawn)
		if err := closed.Validate(drawingSize); err != nil {
			t.Errorf("seed %d: %v", seed, err)
			continue
		}
		if share := closed.Regions[0].Area() / once.Area(); math.Abs(share-1) > 0.15 {
			t.Errorf("seed %d: the closed loop has %.2f of the area that was meant", seed, share)
		}
		if again := cervigrams.Normalise(closed); !reflect.DeepEqual(again, closed) {
			t.Errorf("seed %d: the closed loop is changed again", seed)
		}
	}
	t.Logf("%d of %d loops crossed themselves", crossing, loops)
	if crossing < loops/2 {
		t.Error("too few loops crossed themselves to tell")
	}
}

func TestAFigureOfEightIsNotTakenForALoop(t *testing.T) {
	for name, outline := range map[string]cervigram.Polygon{
		"even":   {{X: 100, Y: 100}, {X: 300, Y: 200}, {X: 300, Y: 100}, {X: 100, Y: 200}},
		"uneven": {{X: 100, Y: 100}, {X: 400, Y: 250}, {X: 400, Y: 150}, {X: 100, Y: 300}},
	} {
		if cervigrams.Normalise(markingOf(outline)).Validate(drawingSize) == nil {
			t.Errorf("the %s figure of eight has lost a lobe", name)
		}
	}
}
