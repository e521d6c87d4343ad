package cervigram_test

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	xdraw "golang.org/x/image/draw"

	. "example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
)

func describe(img image.Image, m Marking, also ...Method) Signature {
	return must(Describe(WorkingCopy(img), img.Bounds().Size(), m, also...))
}

// between returns the distance by cue between the first regions of two signatures.
func between(a, b Signature) Cues {
	var x Index
	if err := x.Put(Case{Signature: Signature{Regions: b.Regions[:1]}}); err != nil {
		panic(err)
	}
	return must(x.Search(ByRegion(a.Regions[0])))[0].Cues
}

func fill(img draw.Image, r image.Rectangle, c color.Color) {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func TestTheWorkingCopyAveragesAreasAndNeverEnlarges(t *testing.T) {
	stripes := image.NewNRGBA(image.Rect(5, 5, 5+1536, 5+100))
	for x := 5; x < stripes.Rect.Max.X; x += 2 {
		fill(stripes, image.Rect(x, 0, x+1, 200), color.RGBA{200, 100, 50, 255})
	}
	w := WorkingCopy(stripes)
	if w.Rect != image.Rect(0, 0, 768, 50) || w.RGBAAt(767, 49) != (color.RGBA{100, 50, 25, 255}) {
		t.Errorf("got %v with %v", w.Rect, w.RGBAAt(767, 49))
	}
	again := WorkingCopy(w)
	if !slices.Equal(again.Pix, w.Pix) {
		t.Error("a working copy of a working copy differs")
	}
}

func TestAnotherPhotographsWorkingCopyIsRefused(t *testing.T) {
	if _, err := Describe(image.NewRGBA(image.Rect(0, 0, 512, 768)), phantom.Size, marked()); err == nil {
		t.Error("an upright copy was accepted for a level photograph")
	}
}

func TestOddSizesDoNotPanic(t *testing.T) {
	for _, size := range []image.Point{{0, 0}, {0, 5}, {1, 1}, {5000, 1}, {2, 900}} {
		w := WorkingCopy(image.NewGray(image.Rectangle{Max: size}))
		Look(w)
		width, height := float64(size.X), float64(size.Y)
		triangle := Region{Polygon: Polygon{{}, {X: width}, {X: width, Y: height}}}
		m := Marking{OS: &Point{}, Regions: []Region{triangle}}
		_, err := Describe(w, size, m, Methods()...)
		refused := err != nil
		if refused != w.Rect.Empty() || LooksLikeCervix(w) {
			t.Errorf("%v: %v", size, err)
		}
	}
}

func TestHighlightsDoNotCountAsColourOrTexture(t *testing.T) {
	m := marked(sector(1, 4, 0.3, 0.8))
	img := phantom.Draw(m, 1)
	clean := describe(img, m)
	for p := range m.Regions[0].Pixels() {
		if p.X%30 < 8 && p.Y%30 < 8 {
			img.Set(p.X, p.Y, color.White)
		}
	}
	d := between(clean, describe(img, m))
	if d.Colour > 0.08 || d.Texture > 0.2 {
		t.Errorf("glints moved the signature by %+v", d)
	}

	fill(img, img.Rect, color.White)
	glare := describe(img, m)
	q := ByRegion(glare.Regions[0])
	q.Weights = Cues{Colour: 1}
	_, err := new(Index).Search(q)
	wantError(t, err, ErrQuery, "highlights cover")
	d = between(clean, glare)
	if d.Colour != 1 || d.Location != 0 {
		t.Errorf("a region that is all glare is at %+v", d)
	}
}

func TestTurningOrEnlargingThePhotographKeepsEveryCue(t *testing.T) {
	img, m := phantom.New(5)
	want := describe(img, m)

	turned := image.NewRGBA(image.Rect(0, 0, 512, 768))
	for i := range 768 * 512 {
		x, y := i%768, i/768
		turned.SetRGBA(511-y, x, img.RGBAAt(x, y))
	}
	quarter := m.Mapped(func(p Point) Point { return Point{X: 512 - p.Y, Y: p.X} })
	quarter.AxisDegrees += 90
	large := image.NewRGBA(image.Rect(0, 0, 1536, 1024))
	xdraw.NearestNeighbor.Scale(large, large.Rect, img, img.Rect, draw.Src, nil)

	for name, got := range map[string]Signature{
		"turned":   describe(turned, quarter),
		"enlarged": describe(large, m.Scaled(phantom.Size, large.Rect.Size())),
	} {
		d := between(want, got)
		if max(d.Location, d.Size) > 1e-4 || max(d.Colour, d.Texture) > 0.1 {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestColourAndLookTellUnlikeThingsApart(t *testing.T) {
	white := marked(sector(1, 4, 0.3, 0.8))
	blood := marked(sector(1, 4, 0.3, 0.8))
	blood.Regions[0].Type = Blood
	whitePhoto := phantom.Draw(white, 1)
	otherWhitePhoto := phantom.Draw(white, 2)
	bloodPhoto := phantom.Draw(blood, 1)

	query := describe(whitePhoto, white)
	like := between(query, describe(otherWhitePhoto, white))
	unlike := between(query, describe(bloodPhoto, blood))
	if like.Colour >= unlike.Colour {
		t.Errorf("two acetowhite regions are %+v apart, and blood only %+v", like, unlike)
	}
	key := Look(whitePhoto)
	cropped := Look(whitePhoto.SubImage(whitePhoto.Rect.Inset(6)))
	other := Look(bloodPhoto)
	if key.Distance(&cropped) >= key.Distance(&other) {
		t.Errorf("a crop is %d away, and another picture only %d", key.Distance(&cropped), key.Distance(&other))
	}
}

func TestStoredSignaturesComeBackWholeOrNotAtAll(t *testing.T) {
	img, m := phantom.New(2)
	for _, also := range [][]Method{nil, {AngleHistogram}, Methods()} {
		want := describe(img, m, also...)
		data := must(want.MarshalBinary())
		var got Signature
		err := got.UnmarshalBinary(data)
		if err != nil || !cmp.Equal(want, got) {
			t.Fatalf("%v: %v %s", also, err, cmp.Diff(want, got))
		}
		for n := 0; n < len(data); n += 1 + n/16 {
			if got.UnmarshalBinary(data[:n]) == nil {
				t.Fatalf("accepted %d of %d bytes", n, len(data))
			}
		}
		if got.UnmarshalBinary(append(data, 0)) == nil {
			t.Error("accepted a byte too many")
		}
		const versionAt, topByteOfAngleRange = 4, 14
		data[topByteOfAngleRange] = 0xff
		if got.UnmarshalBinary(data) == nil {
			t.Error("accepted an angle range outside 0 to 1")
		}
		data[versionAt]++
		wantError(t, got.UnmarshalBinary(data), ErrVersion, "it is 2")
	}
}

func TestStagesAndMethodsReadTheirOwnNames(t *testing.T) {
	var s Stage
	err := s.UnmarshalText([]byte("Acetic acid"))
	if err != nil || s != AceticAcid {
		t.Errorf("got %v, %v", s, err)
	}
	if s.UnmarshalText([]byte("lugol")) == nil {
		t.Error("an unknown stage was accepted")
	}
	for _, want := range Methods() {
		var got Method
		err := got.UnmarshalText(must(want.MarshalText()))
		if err != nil || got != want {
			t.Errorf("%v became %v, %v", want, got, err)
		}
	}
}
