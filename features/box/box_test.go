package box_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"example.com/akin/features/box"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/phantom"
)

func drawPhantom(name string, seed uint64) *image.Gray {
	kind := slices.IndexFunc(phantom.Kinds, func(k phantom.Kind) bool { return k.Name == name })
	return phantom.Draw(phantom.Kinds[kind], seed)
}

func candidatesOf(images ...*image.Gray) box.Candidates {
	return box.Candidates{
		Count:       len(images),
		Miniature:   func(n int) (*image.Gray, error) { return box.Miniature(images[n]), nil },
		WorkingCopy: func(n int) (*image.Gray, error) { return images[n], nil },
	}
}

func compare(t *testing.T, query *image.Gray, r box.Rect, candidates box.Candidates, finalists int) []box.Match {
	t.Helper()
	matches, err := box.NewQuery(query, r).Compare(t.Context(), candidates, finalists)
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

// reframing scales an image about its centre, and shifts it by shares of its sides.
type reframing struct {
	scale, right, down float64
	mirrored           bool
}

func (f reframing) scaleAcross() float64 {
	if f.mirrored {
		return -f.scale
	}
	return f.scale
}

func (f reframing) image(img *image.Gray) *image.Gray {
	width, height := float64(img.Rect.Dx()), float64(img.Rect.Dy())
	transform := f64.Aff3{
		f.scaleAcross(), 0, width * (0.5 + f.right - f.scaleAcross()/2),
		0, f.scale, height * (0.5 + f.down - f.scale/2),
	}
	out := image.NewGray(img.Rect)
	draw.ApproxBiLinear.Transform(out, transform, img, img.Rect, draw.Src, nil)
	return out
}

func (f reframing) rect(r box.Rect) box.Rect {
	x := func(x float64) float64 { return 0.5 + f.right + f.scaleAcross()*(x-0.5) }
	y := func(y float64) float64 { return 0.5 + f.down + f.scale*(y-0.5) }
	return box.Rect{
		Left:   min(x(r.Left), x(r.Right)),
		Top:    y(r.Top),
		Right:  max(x(r.Left), x(r.Right)),
		Bottom: y(r.Bottom),
	}
}

var (
	wrist = box.Rect{Left: 0.3, Top: 0.6, Right: 0.7, Bottom: 0.85}
	// knuckle is a hundredth of the image.
	knuckle = box.Rect{Left: 0.35, Top: 0.4, Right: 0.45, Bottom: 0.5}
)

func TestThePlaceFollowsShiftScaleAndMirroring(t *testing.T) {
	hand := drawPhantom("hand", 1)
	for _, r := range []box.Rect{wrist, knuckle} {
		for _, f := range []reframing{
			{scale: 1},
			{scale: 1, mirrored: true},
			{scale: 0.8, right: 0.12, down: -0.1},
			{scale: 1.2, right: -0.1, down: -0.12, mirrored: true},
		} {
			match := compare(t, hand, r, candidatesOf(f.image(hand)), 1)[0]
			if match.Place.Overlap(f.rect(r)) < 0.8 || match.Mirrored != f.mirrored {
				t.Errorf("%+v: found %+v, want %+v", f, match, f.rect(r))
			}
		}
	}
}

// withStripes returns a copy of an image that has stripes 4 pixels wide in one part, which a miniature does not show.
func withStripes(img *image.Gray, r box.Rect, upright bool) *image.Gray {
	out := &image.Gray{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	part := r.Pixels(img.Rect.Size())
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			across := y
			if upright {
				across = x
			}
			out.Pix[out.PixOffset(x, y)] = uint8(100 + 40*(across/4%2))
		}
	}
	return out
}

func TestDetailWithinASmallBoxDecidesTheOrder(t *testing.T) {
	hand := drawPhantom("hand", 1)
	query := withStripes(hand, knuckle, true)
	otherDetail := withStripes(hand, knuckle, false)
	// This one is less like the query everywhere else.
	sameDetail := reframing{scale: 0.9, right: 0.05, mirrored: true}.image(query)
	candidates := candidatesOf(otherDetail, drawPhantom("hand", 2), sameDetail, drawPhantom("hand", 3), query)

	matches := compare(t, query, knuckle, candidates, candidates.Count)
	if matches[0].Candidate != 4 || matches[0].Distance > 0.02 || matches[1].Candidate != 2 {
		t.Errorf("got %+v, want the query itself near 0, and then the copy with its detail", matches)
	}
}

func TestTheWholeImageKeepsAnotherBodyPartBehind(t *testing.T) {
	hand := drawPhantom("hand", 1)
	candidates := candidatesOf(hand, drawPhantom("hand", 2))
	candidates.Whole = []float64{1, 0.1}
	if matches := compare(t, hand, wrist, candidates, 2); matches[0].Candidate != 1 {
		t.Errorf("got %+v", matches)
	}
}

func TestOnlyFinalistsAreReadAndTheyComeFirst(t *testing.T) {
	var hands []*image.Gray
	for seed := range uint64(6) {
		hands = append(hands, drawPhantom("hand", seed))
	}
	candidates := candidatesOf(hands...)
	read := make([]bool, len(hands))
	candidates.WorkingCopy = func(n int) (*image.Gray, error) {
		read[n] = true
		// A close-up that is nothing like the box must not drop a finalist behind the others.
		return withStripes(hands[n], box.Rect{Right: 1, Bottom: 1}, true), nil
	}
	matches := compare(t, hands[0], wrist, candidates, 3)
	for rank, match := range matches {
		inOrder := rank == 0 || match.Distance >= matches[rank-1].Distance
		if read[match.Candidate] != (rank < 3) || !inOrder {
			t.Fatalf("read %v, and got %+v", read, matches)
		}
	}
}

func TestCandidatesThatCannotBeRead(t *testing.T) {
	hand := drawPhantom("hand", 1)
	candidates := box.Candidates{
		Count: 2,
		Miniature: func(n int) (*image.Gray, error) {
			return []*image.Gray{nil, box.Miniature(hand)}[n], nil
		},
		WorkingCopy: func(int) (*image.Gray, error) { return nil, nil },
	}
	matches := compare(t, hand, wrist, candidates, 2)
	if len(matches) != 1 || matches[0].Candidate != 1 || matches[0].Place.Overlap(wrist) < 0.9 {
		t.Errorf("got %+v, want the one that has a miniature", matches)
	}

	outage := errors.New("outage")
	candidates.WorkingCopy = func(int) (*image.Gray, error) { return nil, outage }
	query := box.NewQuery(hand, wrist)
	if _, err := query.Compare(t.Context(), candidates, 2); !errors.Is(err, outage) {
		t.Errorf("in an outage the error is %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := query.Compare(ended, candidates, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation the error is %v", err)
	}
}

func TestOddImagesAndBoxesGiveFiniteDistances(t *testing.T) {
	images := []*image.Gray{drawPhantom("knee", 1)}
	for _, size := range []image.Point{{1, 1}, {2, 2}, {512, 1}, {1, 512}, {512, 20}, {300, 300}} {
		blank := image.NewGray(image.Rectangle{Max: size})
		images = append(images, blank, withStripes(blank, box.Rect{Right: 1, Bottom: 1}, true))
	}
	boxes := []box.Rect{
		{Right: 1, Bottom: 1},
		{Right: 0.0002, Bottom: 0.0002},
		{Left: 0.9998, Right: 1, Bottom: 1},
		{Top: 0.9998, Right: 1, Bottom: 1},
	}
	for _, query := range images {
		for _, r := range boxes {
			for _, match := range compare(t, query, r, candidatesOf(images...), len(images)) {
				bounds := images[match.Candidate].Rect
				place := match.Place.Pixels(bounds.Size())
				isFinite := match.Distance >= 0 && !math.IsInf(match.Distance, 0)
				if !isFinite || place.Empty() || !place.In(bounds) {
					t.Fatalf("%+v of %v gave %+v in %v", r, query.Rect, match, bounds)
				}
			}
		}
	}
}

func TestARectTurnsWithItsImage(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 7, 5))
	img.Pix[img.PixOffset(1, 3)] = 255
	r := box.RectOf(image.Rect(1, 3, 2, 4), img.Rect.Size())
	for turn := radiograph.Upright; turn <= radiograph.QuarterLeft; turn += radiograph.QuarterRight {
		applied, undone := turn.Apply(img), turn.Undo(img)
		inApplied := r.Turned(turn).Pixels(applied.Rect.Size()).Min
		inUndone := r.TurnedBack(turn).Pixels(undone.Rect.Size()).Min
		if applied.GrayAt(inApplied.X, inApplied.Y).Y != 255 || undone.GrayAt(inUndone.X, inUndone.Y).Y != 255 {
			t.Errorf("%d°: the pixel is not at %v and %v", turn, inApplied, inUndone)
		}
	}
}

func TestAStoredMiniatureIsSmallAndReadsBack(t *testing.T) {
	for _, kind := range phantom.Kinds {
		miniature := box.Miniature(phantom.Draw(kind, 1))
		encoded := box.EncodeMiniature(miniature)
		decoded := box.DecodeMiniature(encoded)
		if len(encoded) > 6100 || decoded.Rect != miniature.Rect || !bytes.Equal(decoded.Pix, miniature.Pix) {
			t.Errorf("%s: %d bytes of %v read back as %v", kind.Name, len(encoded), miniature.Rect, decoded.Rect)
		}
	}
	for _, damaged := range [][]byte{nil, {0, 2}, {0, 0, 1}, {0, 2, 1, 2, 3}, append([]byte{0, 1}, make([]byte, 5000)...)} {
		if box.DecodeMiniature(damaged) != nil {
			t.Errorf("%.10x was taken for a miniature", damaged)
		}
	}
}
