package learning_test

import (
	"image"
	"math"
	"reflect"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// addPicture adds any picture under the header of the first kind of phantom.
func addPicture(s *sitetest.Site, uid string, picture *image.Gray) *record.Instance {
	options := phantom.Kinds[0].Options()
	options.InstanceUID = uid
	options.PatientID = uid
	options.StudyUID = uid + ".1"
	options.SeriesUID = uid + ".2"
	return s.Add(phantom.Wrap(picture, options))
}

// trainAndRefresh trains a model, and tags the stored images with the active one.
func trainAndRefresh(s *sitetest.Site) *record.Model {
	model, err := s.Learner.Train(s.Context())
	s.Must(err)
	_, err = s.Catalogue.RefreshOutdated(s.Context())
	s.Must(err)
	return model
}

func TestATurnedImageIsTaggedSearchedAndLearntUpright(t *testing.T) {
	s := sitetest.New(t)
	addRadiographs(s, 0, 60)
	upright := radiograph.WorkingCopy(phantom.Draw(phantom.Kinds[0], 1000))
	trainAndRefresh(s)
	turned := addPicture(s, "3.1", radiograph.QuarterRight.Apply(upright))
	stored, err := s.Radiographs.WorkingCopy(t.Context(), turned)
	s.Must(err)
	if !reflect.DeepEqual(stored.Rect.Size(), image.Pt(upright.Rect.Dy(), upright.Rect.Dx())) {
		t.Errorf("the working copy is %v, and does not lie as the image does", stored.Rect)
	}
	upright = radiograph.QuarterRight.Undo(stored)

	expectUpright := func(when string) {
		t.Helper()
		i := s.Find("3.1")
		if i.Turn() != radiograph.QuarterRight || i.Pixels != turned.Pixels {
			t.Errorf("%s: turned by %d, with the digest %s", when, i.Turn(), i.Pixels)
		}
		signature, err := s.Store.Signature(t.Context(), i.ID)
		s.Must(err)
		if !reflect.DeepEqual(signature.Signature, radiograph.NewView(upright).Signature()) {
			t.Errorf("%s: the signature is not that of the upright image", when)
		}
	}
	expectUpright("on arrival")

	upload := &record.Image{Kind: record.Radiograph, Grey: radiograph.UpsideDown.Apply(upright)}
	matches, tagging, err := s.Radiographs.Search(t.Context(), upload, record.Query{K: 1})
	s.Must(err)
	if tagging.Turn != radiograph.UpsideDown || tagging.PixelCode != turned.Tagging.PixelCode {
		t.Errorf("the upload is %s, turned by %d", tagging.PixelCode, tagging.Turn)
	}
	if len(matches) != 1 || matches[0].Image.ID != turned.ID || matches[0].Distance != 0 {
		t.Errorf("the upload finds %+v", matches)
	}

	if !trainAndRefresh(s).Active {
		t.Fatal("the second model is not active")
	}
	expectUpright("under the next model")
	nearest := s.Find("3.1").Tagging.Neighbours[0]
	if nearest.Example != record.ExampleID(turned.ID) || nearest.Distance > 0.002 {
		t.Errorf("the image was not learnt upright: its nearest example is %+v", nearest)
	}
}

func TestAPatternGetsNoTagAndIsNotLearntAgain(t *testing.T) {
	s := sitetest.New(t)
	addRadiographs(s, 0, 60)
	disc := image.NewGray(image.Rect(0, 0, 256, 256))
	for i := range disc.Pix {
		if math.Hypot(float64(i%256-128), float64(i/256-128)) < 90 {
			disc.Pix[i] = 200
		}
	}
	addPicture(s, "3.1", disc)

	first := trainAndRefresh(s)
	i := s.Find("3.1")
	if code, confidence := i.Tag(); !i.IsTestPattern() || !code.IsUnknown() || confidence != 0 {
		t.Errorf("the disc is %s at %v", code, confidence)
	}
	if second := trainAndRefresh(s); second.Images != first.Images-1 {
		t.Errorf("the models learnt from %d and %d images", first.Images, second.Images)
	}
}
