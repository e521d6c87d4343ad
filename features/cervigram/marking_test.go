package cervigram_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

const box = `[[10,10],[90,10],[90,90],[10,90]]`

func withRegion(fields string) string { return `{"os":[50,50],"regions":[{` + fields + `}]}` }

func validate(text string) error {
	m, err := ParseMarking([]byte(text))
	if err != nil {
		return err
	}
	return m.Validate(image.Pt(100, 100))
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v saying %q", err, kind, words)
	}
}

func TestFaultyMarkingsAreRefusedByName(t *testing.T) {
	holes := func(h string) string { return withRegion(`"polygon":` + box + `,"holes":[` + h + `]`) }
	for text, words := range map[string]string{
		`{"regions":[]}`:                      "os is missing",
		`{"os":null}`:                         "os is missing",
		`{"os":[1]}`:                          "two numbers",
		`{"os":[1,null]}`:                     "two numbers",
		`{"os":[1,2,3]}`:                      "two numbers",
		`{"os":[101,5]}`:                      "outside the 100×100 image",
		`{"os":[5,5]}}`:                       "text follows",
		`{"os":[5,5],"cervix":` + box + `}`:   "outside the cervix",
		`{"os":[5,5],"cervix":[[1,1],[9,9]]}`: "the cervix: the outline is degenerate",

		withRegion(`"hole":[]`):                                                `unknown field "hole"`,
		withRegion(`"type":"a\u0000"`):                                         "not printable",
		withRegion(`"polygon":[]`):                                             "region 1: the outline is degenerate",
		withRegion(`"polygon":[[1,1],[5,5],[1,1]]`):                            "3 different points",
		withRegion(`"polygon":[[1,1],[5,5],[9,9]]`):                            "encloses no area",
		withRegion(`"polygon":[[1,1],[5,-0.1],[9,9]]`):                         "bad point 2",
		withRegion(`"polygon":[[0,0],[80,80],[80,0],[0,80]]`):                  "crosses itself at (40, 40)",
		withRegion(`"polygon":[[0,0],[40,40],[60,60],[60,20],[40,40],[0,80]]`): "crosses itself at one of its points",
		withRegion(`"polygon":[[0,0],[50,0],[50,50],[0,0],[50,0],[50,50]]`):    "goes round twice",
		holes(`[[1,1],[5,1],[5,5]]`):                                           "outside the outline",
		holes(`[[1,20],[50,20],[50,50]]`):                                      "outside the outline",
		holes(`[[20,20],[80,20],[80,80]],[[60,30],[70,30],[70,40]]`):           "overlaps another hole",
		holes(`[[20,20],[30,30]]`):                                             "hole 1 is degenerate",
		holes(box):                                                             "leave no area",
	} {
		wantError(t, validate(text), ErrMarking, words)
	}
}

func TestNumbersThatJSONCannotCarryAndSizesPastTheLimitsAreRefused(t *testing.T) {
	// The comb's teeth all cross the same rows.
	var comb Polygon
	for i := range 2000 {
		comb = append(comb, Point{X: float64(i) / 4, Y: float64(10 + i%2*400)})
	}
	for words, spoil := range map[string]func(m *Marking){
		"axis_degrees":       func(m *Marking) { m.AxisDegrees = math.Inf(1) },
		"finite numbers":     func(m *Marking) { m.Regions[0].Polygon[3].Y = math.NaN() },
		"the limit is 64":    func(m *Marking) { m.Regions = slices.Repeat(m.Regions, MaxRegions+1) },
		"the limit is 256":   func(m *Marking) { m.Regions[0].Holes = make([]Polygon, MaxHoles+1) },
		"the limit is 10000": func(m *Marking) { m.Cervix = make(Polygon, MaxRegionPoints+1) },
		"the limit is 50000": func(m *Marking) { m.Cervix = make(Polygon, MaxMarkingPoints) },
		"too intricate":      func(m *Marking) { m.Regions[0].Polygon = append(comb, Point{X: 600, Y: 500}, Point{Y: 500}) },
	} {
		m := marked(sector(1, 2, 0.2, 0.5))
		spoil(&m)
		wantError(t, m.Validate(phantom.Size), ErrMarking, words)
	}
}

func TestHarmlessHabitsOfDrawingToolsAreAccepted(t *testing.T) {
	for name, polygon := range map[string]string{
		"repeated points":      `[[10,10],[90,10],[90,10],[90,90],[10,90],[10,10]]`,
		"on the image's edge":  `[[0,0],[100,0],[100,100],[0,100]]`,
		"a ring with one slit": `[[10,10],[90,10],[90,90],[10,90],[10,10],[30,30],[30,70],[70,70],[70,30],[30,30]]`,
	} {
		m := must(ParseMarking([]byte(withRegion(`"polygon":` + polygon))))
		from, to := image.Pt(100, 100), image.Pt(767, 767)
		if err := errors.Join(m.Validate(from), m.Scaled(from, to).Validate(to)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAMarkingSurvivesJSON(t *testing.T) {
	for seed := range uint64(20) {
		m := phantom.Marking(seed)
		if diff := cmp.Diff(m, must(ParseMarking(must(json.Marshal(m))))); diff != "" {
			t.Fatal(diff)
		}
	}
}

// Outlines on a coarse grid touch, overlap and double back in every way.
func TestWhateverIsAcceptedHasAPlaceWithinRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	size := image.Pt(4, 4)
	accepted := 0
	point := func() Point { return Point{X: float64(rng.IntN(5)), Y: float64(rng.IntN(5))} }
	for range 20000 {
		r := Region{}
		for range 3 + rng.IntN(5) {
			r.Polygon = append(r.Polygon, point())
		}
		if rng.IntN(3) == 0 {
			r.Holes = []Polygon{{point(), point(), point()}}
		}
		f, err := Marking{OS: new(point()), Regions: []Region{r}}.Frame(size)
		if err != nil {
			continue
		}
		accepted++
		p := f.Place(r)
		// MarshalBinary checks that every value is within its range.
		_, err = Signature{Regions: []RegionSignature{{Place: p}}}.MarshalBinary()
		area := p.Size * math.Pi * f.Radius * f.Radius
		if err != nil || len(p.Quadrants()) == 0 || math.Abs(area-r.Area()) > 1e-6 {
			t.Fatalf("%v with the os at %v gives %+v: %v", r, f.OS, p, err)
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d were accepted", accepted)
	}
}

func TestTracingGivesBackTheMask(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	size := image.Pt(24, 17)
	for range 300 {
		// The mask is part of a larger image, so its rows have gaps.
		whole := image.NewGray(image.Rect(-3, -2, 30, 30))
		mask := whole.SubImage(image.Rectangle{Max: size}).(*image.Gray)
		want := image.NewGray(image.Rectangle{Max: size})
		density := rng.Float64()
		for i := range want.Pix {
			if rng.Float64() < density {
				want.Pix[i] = 255
				mask.Pix[mask.PixOffset(i%size.X, i/size.X)] = 1
			}
		}
		regions := must(Trace(mask, Blood))
		if !bytes.Equal(Mask(size, regions...).Pix, want.Pix) {
			t.Fatalf("pixels changed: %v", regions)
		}
		for _, r := range regions {
			if err := (Marking{OS: &Point{}, Regions: []Region{r}}).Validate(size); err != nil {
				t.Fatalf("%v: %v", r, err)
			}
		}
	}
}

func TestALargeMaskIsTracedWithinThePointLimit(t *testing.T) {
	size := image.Pt(3000, 3000)
	f := Frame{OS: Point{X: 1500, Y: 1500}, Radius: 1490}
	ring := Region{Polygon: phantom.Circle(f, 1), Holes: []Polygon{phantom.Circle(f, 0.9)}}
	m := Marking{OS: &f.OS, Regions: must(Trace(Mask(size, ring), Acetowhite))}
	err := m.Validate(size)
	if err != nil || len(m.Regions) != 1 || math.Abs(m.Regions[0].Area()/ring.Area()-1) > 0.01 {
		t.Errorf("%d regions: %v", len(m.Regions), err)
	}
}
