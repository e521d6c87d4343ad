package radiograph

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// ripples draws smooth waves with some noise, so that ties and all 13 classes occur.
func ripples(seed uint64, w, h int) *image.Gray {
	r := rand.New(rand.NewPCG(seed, 1))
	img := image.NewGray(image.Rect(0, 0, w, h))
	fx := (4 + 12*r.Float64()) / float64(w)
	fy := (4 + 12*r.Float64()) / float64(h)
	for i := range img.Pix {
		img.Pix[i] = uint8(60 + 50*math.Sin(fx*float64(i%w))*math.Cos(fy*float64(i/w)) + 3*r.Float64())
	}
	return img
}

// literalClasses follows definitions 1 and 2 and equation 1 word for word.
func literalClasses(img *image.Gray) (members [Classes][]image.Point) {
	R := func(p, q image.Point) int {
		a, b := img.GrayAt(p.X, p.Y).Y, img.GrayAt(q.X, q.Y).Y
		switch {
		case a == b:
			return 0
		case a > b:
			return 1
		}
		return 2
	}
	for y := range PaperSide - 1 {
		for x := range PaperSide - 1 {
			p, right, down := image.Pt(x, y), image.Pt(x+1, y), image.Pt(x, y+1)
			class := R(p, right)*9 + R(p, down)*3 + R(right, down)
			members[class] = append(members[class], p)
		}
	}
	return members
}

// literalFeature returns f, ud and std for each of the 4×27 classes.
func literalFeature(img *image.Gray) (feature [][3]float64) {
	for _, area := range []image.Rectangle{
		image.Rect(0, 0, 63, 63),
		image.Rect(63, 0, 127, 63),
		image.Rect(0, 63, 63, 127),
		image.Rect(63, 63, 127, 127),
	} {
		for _, points := range literalClasses(img) {
			points = slices.DeleteFunc(points, func(p image.Point) bool { return !p.In(area) })
			mean := func(of func(x, y float64) float64) (sum float64) {
				for _, p := range points {
					sum += of(float64(p.X)/PaperSide, float64(p.Y)/PaperSide) / float64(len(points))
				}
				return sum
			}
			ux := mean(func(x, _ float64) float64 { return x })
			uy := mean(func(_, y float64) float64 { return y })
			ud := mean(func(x, y float64) float64 { return math.Hypot(x-ux, y-uy) })
			std := math.Sqrt(mean(func(x, y float64) float64 { return math.Pow(math.Hypot(x-ux, y-uy)-ud, 2) }))
			f := float64(len(points)) / float64(area.Dx()*area.Dy())
			feature = append(feature, [3]float64{f, ud, std})
		}
	}
	return feature
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-5) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func TestRelativeFeatureAndEquation2MatchTheFormulas(t *testing.T) {
	a := ripples(1, PaperSide, PaperSide)
	b := ripples(2, PaperSide, PaperSide)
	fast := Classify(a).RelativeFeature()
	slowA, slowB := literalFeature(a), literalFeature(b)
	var distance float64
	for i, p := range slowA {
		got := fast[i/Classes][i%Classes]
		q := slowB[i]
		near(t, "f", float64(got.Frequency), p[0])
		near(t, "ud", float64(got.Mean), p[1])
		near(t, "std", float64(got.Deviation), p[2])
		distance += math.Abs(p[0]-q[0]) + 0.4*math.Abs(p[0]+q[0])*(math.Abs(p[1]-q[1])+2*math.Abs(p[2]-q[2]))
	}
	near(t, "equation 2", fast.Distance(Classify(b).RelativeFeature()), distance)
}

func TestCorrelogramCountsEveryPairOnce(t *testing.T) {
	intervals := [][2]int{
		{0, 2}, {2, 4}, {4, 6}, {6, 8}, {8, 12}, {12, 16}, {16, 26}, {26, 36}, {36, 46}, {46, 56}, {56, 76}, {76, 100},
	}
	flat := image.NewGray(image.Rect(0, 0, PaperSide, PaperSide))
	var fast []*Correlogram
	var slow [2]Correlogram
	for n, img := range []*image.Gray{ripples(3, PaperSide, PaperSide), flat} {
		for class, points := range literalClasses(img) {
			// bySquare counts the ordered pairs at each squared distance.
			bySquare := make([]int, 2*PaperSide*PaperSide)
			for i, p := range points {
				for _, q := range points[:i] {
					d := p.Sub(q)
					bySquare[d.X*d.X+d.Y*d.Y] += 2
				}
			}
			for i, interval := range intervals {
				low, high := interval[0], interval[1]
				pairs := 0
				for _, count := range bySquare[low*low+1 : high*high+1] {
					pairs += count
				}
				slow[n][class][i] = float32(float64(pairs) / float64(max(1, len(points)*(len(points)-1))))
			}
		}
		fast = append(fast, Classify(img).Correlogram())
		if *fast[n] != slow[n] {
			t.Fatalf("image %d: got %v\nwant %v", n, *fast[n], slow[n])
		}
	}
	var distance float64
	for class := range Classes {
		for i := range intervals {
			distance += math.Abs(float64(slow[0][class][i] - slow[1][class][i]))
		}
	}
	near(t, "the distance", fast[0].Distance(fast[1]), distance)
}

func TestOnlyThirteenClassesOccur(t *testing.T) {
	var seen []uint8
	for class, points := range literalClasses(ripples(4, PaperSide, PaperSide)) {
		if len(points) > 0 {
			seen = append(seen, uint8(class))
		}
	}
	if !slices.Equal(seen, occurring[:]) {
		t.Errorf("the classes are %v, want %v", seen, occurring)
	}
}

func TestIncreasingGreyMapLeavesClassesUnchanged(t *testing.T) {
	for seed := range uint64(50) {
		img := ripples(seed, PaperSide, PaperSide) // no level is above 127
		before := Classify(img)
		levels := rand.New(rand.NewPCG(seed, 2)).Perm(256)[:128]
		slices.Sort(levels)
		for i, v := range img.Pix {
			img.Pix[i] = uint8(levels[v])
		}
		if *Classify(img) != *before {
			t.Fatalf("seed %d: the classes changed", seed)
		}
	}
}

func BenchmarkPaperSignatures(b *testing.B) {
	img := ripples(1, WorkingSide, WorkingSide)
	for b.Loop() {
		classes := Classify(img)
		classes.RelativeFeature()
		classes.Correlogram()
	}
}
