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
func irmaSplit(t *testing.T) (training, test []tagger.Example) {
	examples, folds := irmaSet(t)
	for i, e := range examples {
		if folds[i] == "0" {
			test = append(test, e)
		} else {
			training = append(training, e)
		}
	}
	return training, test
}

// An imageChange returns an altered copy of the image of example i.
type imageChange func(img *image.Gray, i int) *image.Gray

// altered returns examples whose images have been through a change.
func altered(examples []tagger.Example, change imageChange) (out []tagger.Example) {
	for i, e := range examples {
		e.Image = loaded(change(must(e.Image()), i))
		out = append(out, e)
	}
	return out
}

// levels maps the grey levels through a curve from 0 to 1.
func levels(curve func(float64) float64) imageChange {
	var table [256]uint8
	for v := range table {
		table[v] = uint8(255*curve(float64(v)/255) + 0.5)
	}
	return func(img *image.Gray, _ int) *image.Gray {
		return remap(img, func(x, y int) uint8 { return table[img.Pix[y*img.Stride+x]] })
	}
}

// resized scales an image by a factor.
func resized(factor float64) imageChange {
	return func(img *image.Gray, _ int) *image.Gray {
		width := int(factor * float64(img.Rect.Dx()))
		height := int(factor * float64(img.Rect.Dy()))
		out := image.NewRGBA(image.Rect(0, 0, width, height))
		scale.BiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
		return radiograph.WorkingCopy(out)
	}
}

// framed puts an image off centre on a larger plate of one grey.
func framed(grey uint8) imageChange {
	return func(img *image.Gray, _ int) *image.Gray {
		out := image.NewGray(image.Rect(0, 0, 700, 640))
		copy(out.Pix, bytes.Repeat([]byte{grey}, len(out.Pix)))
		draw.Draw(out, img.Rect.Add(image.Pt(130, 40)), img, image.Point{}, draw.Src)
		return radiograph.WorkingCopy(out)
	}
}

// compressed passes an image through JPEG.
func compressed(img *image.Gray, _ int) *image.Gray {
	var file bytes.Buffer
	must(0, jpeg.Encode(&file, img, &jpeg.Options{Quality: 75}))
	return radiograph.WorkingCopy(must(jpeg.Decode(&file)))
}

// lettered burns a word into a copy of an image, in white letters 18 pixels high.
func lettered(img *image.Gray, word string) *image.Gray {
	mask := image.NewAlpha(image.Rect(0, 0, 256, 20))
	drawer := font.Drawer{Dst: mask, Src: image.Opaque, Face: basicfont.Face7x13, Dot: fixed.P(6, 17)}
	drawer.DrawString(word)
	return remap(img, func(x, y int) uint8 { return max(img.GrayAt(x, y).Y, mask.AlphaAt(x/2, y/2).A) })
}

func TestAnswersSurviveWhatDoesNotChangeTheAnatomy(t *testing.T) {
	testrig.Slow(t)
	training, test := irmaSplit(t)
	model := must(tagger.Train(t.Context(), training, measured()))
	answers := func(examples []tagger.Example) []tagger.Outcome {
		return must(tagger.Test(t.Context(), model, examples, measured()))
	}
	before := answers(test)
	baseline := score(test, before).errorPer1000
	t.Logf("unchanged: error %.1f", baseline)
	for name, change := range map[string]imageChange{
		"gamma 0.6":           levels(func(v float64) float64 { return math.Pow(v, 0.6) }),
		"gamma 1.6":           levels(func(v float64) float64 { return math.Pow(v, 1.6) }),
		"quarter of contrast": levels(func(v float64) float64 { return 0.3 + v/4 }),
		"half size":           resized(0.5),
		"resampled":           resized(1.2),
		"JPEG":                compressed,
		"black border":        framed(0),
		"white border":        framed(255),
	} {
		after := answers(altered(test, change))
		var sure, same float64
		for i, o := range after {
			was := before[i].Answer
			if was.Confidence >= tagger.DefaultThreshold {
				sure++
				same += count(o.Answer.Code == was.Code)
			}
		}
		atMost(t, name+": error", score(test, after).errorPer1000, baseline+15)
		atLeast(t, name+": confident codes kept", same/sure, 0.95)
	}

	t.Run("strangers", func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 1))
		strangers := altered(test[:5], func(img *image.Gray, _ int) *image.Gray {
			return remap(img, func(int, int) uint8 { return uint8(r.Uint32()) })
		})
		photographs := must(filepath.Glob(filepath.Join(testrig.Data(t, "annocerv"), "*", "*.jpg")))
		for _, path := range photographs[:30] {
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
		for name, change := range map[string]imageChange{
			"inverted": levels(func(v float64) float64 { return 1 - v }),
			"32 px":    resized(1.0 / 16),
		} {
			wrong := 0.0
			for i, o := range answers(altered(test, change)) {
				if o.Answer.Confidence >= tagger.DefaultThreshold && o.Answer.Code.Conflicts(test[i].Code) {
					wrong++
				}
			}
			atMost(t, name+": confident and wrong", wrong, 1)
		}
	})
}

func TestBurnedInTextIsNotLearnt(t *testing.T) {
	testrig.Slow(t)
	training, test := irmaSplit(t)
	// In training, the text gives the code away. In the test it names another image's.
	word := func(e tagger.Example) string { return e.Code.Axis(irma.Anatomy) + " " + e.Code.Axis(irma.Direction) }
	letteredTraining := altered(training, func(img *image.Gray, i int) *image.Gray {
		return lettered(img, word(training[i]))
	})
	model := must(tagger.Train(t.Context(), letteredTraining, measured()))
	// errorWith gives each test image the text of the one that comes so many places later.
	errorWith := func(shift int) float64 {
		letteredTest := altered(test, func(img *image.Gray, i int) *image.Gray {
			return lettered(img, word(test[(i+shift)%len(test)]))
		})
		outcomes := must(tagger.Test(t.Context(), model, letteredTest, measured()))
		return score(test, outcomes).errorPer1000
	}
	honest := errorWith(0)
	t.Logf("error with true text: %.1f", honest)
	atMost(t, "error with misleading text", errorWith(len(test)/2), honest+3)
}
