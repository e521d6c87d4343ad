package tagger_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	scale "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/testrig"
)

// irmaSplit returns four folds to train on, and one to test.
func irmaSplit(t *testing.T) (training, held []tagger.Example) {
	examples, folds := irmaSet(t)
	for i, e := range examples {
		if folds[i] == "0" {
			held = append(held, e)
		} else {
			training = append(training, e)
		}
	}
	return training, held
}

// altered returns examples whose images have been through a change.
func altered(examples []tagger.Example, change func(img *image.Gray, i int) *image.Gray) (out []tagger.Example) {
	for i, e := range examples {
		e.Image = loaded(change(must(e.Image()), i))
		out = append(out, e)
	}
	return out
}

func levels(curve func(float64) float64) func(*image.Gray, int) *image.Gray {
	var table [256]uint8
	for v := range table {
		table[v] = uint8(255*curve(float64(v)/255) + 0.5)
	}
	return func(img *image.Gray, _ int) *image.Gray {
		return remap(img, func(x, y int) uint8 { return table[img.Pix[y*img.Stride+x]] })
	}
}

func resized(factor float64) func(*image.Gray, int) *image.Gray {
	return func(img *image.Gray, _ int) *image.Gray {
		out := image.NewRGBA(image.Rect(0, 0, int(factor*float64(img.Rect.Dx())), int(factor*float64(img.Rect.Dy()))))
		scale.BiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
		return radiograph.WorkingCopy(out)
	}
}

func framed(grey uint8) func(*image.Gray, int) *image.Gray {
	return func(img *image.Gray, _ int) *image.Gray {
		out := image.NewGray(image.Rect(0, 0, 700, 640))
		copy(out.Pix, bytes.Repeat([]byte{grey}, len(out.Pix)))
		draw.Draw(out, img.Rect.Add(image.Pt(130, 40)), img, image.Point{}, draw.Src)
		return radiograph.WorkingCopy(out)
	}
}

func compressed(img *image.Gray, _ int) *image.Gray {
	var file bytes.Buffer
	must(0, jpeg.Encode(&file, img, &jpeg.Options{Quality: 75}))
	return radiograph.WorkingCopy(must(jpeg.Decode(&file)))
}

// lettered burns a word into a copy of an image, in white letters 18 pixels high.
func lettered(img *image.Gray, word string) *image.Gray {
	mask := image.NewAlpha(image.Rect(0, 0, 256, 20))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: basicfont.Face7x13, Dot: fixed.P(6, 17)}).DrawString(word)
	return remap(img, func(x, y int) uint8 { return max(img.GrayAt(x, y).Y, mask.AlphaAt(x/2, y/2).A) })
}

func TestAnswersSurviveWhatDoesNotChangeTheAnatomy(t *testing.T) {
	testrig.Slow(t)
	training, held := irmaSplit(t)
	model := must(tagger.Train(t.Context(), training, measured()))
	answers := func(examples []tagger.Example) []tagger.Outcome {
		return must(tagger.Test(t.Context(), model, examples, measured()))
	}
	before := answers(held)
	baseline := score(held, before).errorPer1000
	t.Logf("unchanged: error %.1f", baseline)
	for name, change := range map[string]func(*image.Gray, int) *image.Gray{
		"gamma 0.6":           levels(func(v float64) float64 { return math.Pow(v, 0.6) }),
		"gamma 1.6":           levels(func(v float64) float64 { return math.Pow(v, 1.6) }),
		"quarter of contrast": levels(func(v float64) float64 { return 0.3 + v/4 }),
		"half size":           resized(0.5),
		"resampled":           resized(1.2),
		"JPEG":                compressed,
		"black border":        framed(0),
		"white border":        framed(255),
	} {
		after, same, sure := answers(altered(held, change)), 0.0, 0.0
		for i, o := range after {
			if was := before[i].Answer; was.Confidence >= tagger.DefaultThreshold {
				if sure++; o.Answer.Code == was.Code {
					same++
				}
			}
		}
		atMost(t, name+": error", score(held, after).errorPer1000, baseline+15)
		atLeast(t, name+": confident codes kept", same/sure, 0.95)
	}

	t.Run("strangers", func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 1))
		strangers := altered(held[:5], func(img *image.Gray, _ int) *image.Gray {
			return remap(img, func(int, int) uint8 { return uint8(r.Uint32()) })
		})
		for _, path := range must(filepath.Glob(filepath.Join(testrig.Data(t, "annocerv"), "*", "*.jpg")))[:30] {
			strangers = append(strangers, tagger.Example{ID: path, Image: loaded(readImage(path))})
		}
		coded := 0.0
		for _, o := range answers(strangers) {
			if o.Answer.Confidence >= tagger.DefaultThreshold {
				t.Errorf("noise or a photograph is %s at %.2f", o.Answer.Code, o.Answer.Confidence)
			}
			coded += count(o.Answer.Code.Stated(irma.Anatomy) != "")
		}
		atMost(t, "of 35 images of noise and photographs, given a region", coded, 3)
		for name, change := range map[string]func(*image.Gray, int) *image.Gray{
			"inverted": levels(func(v float64) float64 { return 1 - v }),
			"32 px":    resized(1.0 / 16),
		} {
			wrong := 0.0
			for i, o := range answers(altered(held, change)) {
				if o.Answer.Confidence >= tagger.DefaultThreshold && o.Answer.Code.Conflicts(held[i].Code) {
					wrong++
				}
			}
			atMost(t, name+": confident and wrong", wrong, 1)
		}
	})
}

func TestBurnedInTextIsNotLearnt(t *testing.T) {
	testrig.Slow(t)
	training, held := irmaSplit(t)
	// In training, the text gives the code away. In the test it names another image's.
	word := func(e tagger.Example) string { return e.Code.Axis(irma.Anatomy) + " " + e.Code.Axis(irma.Direction) }
	model := must(tagger.Train(t.Context(), altered(training, func(img *image.Gray, i int) *image.Gray {
		return lettered(img, word(training[i]))
	}), measured()))
	errorWith := func(shift int) float64 {
		return score(held, must(tagger.Test(t.Context(), model, altered(held, func(img *image.Gray, i int) *image.Gray {
			return lettered(img, word(held[(i+shift)%len(held)]))
		}), measured()))).errorPer1000
	}
	honest := errorWith(0)
	t.Logf("error with true text: %.1f", honest)
	atMost(t, "error with misleading text", errorWith(len(held)/2), honest+3)
}
