package intake_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"os"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

func TestOnlyACervixThatSaysSoBecomesACervigram(t *testing.T) {
	file, err := os.ReadFile(testrig.Data(t, "annocerv", "images", "C53Aceto_2.jpg"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := (intake.Routing{}).FromUser(file, intake.Unsaid); err == nil {
		t.Error("a JPEG file is kept as a cervigram on the word of its pixels")
	}
	guessed, err := intake.Routing{}.FromUser(file, intake.Guess)
	if err != nil {
		t.Fatal(err)
	}
	cervix := guessed.Photograph
	radiograph := cervigram.WorkingCopy(phantom.Draw(phantom.Kinds[0], 1))
	plain := func(c color.Color) *image.RGBA {
		img := image.NewRGBA(cervix.Rect)
		draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
		return img
	}
	const vlEndoscopic = "1.2.840.10008.5.1.4.1.1.77.1.1"
	type header = map[tag.Tag]string
	station := intake.Routing{Rules: []intake.Rule{{Station: "colpo1"}}}
	for name, c := range map[string]struct {
		pixels  *image.RGBA
		header  header
		routing intake.Routing
		kind    record.Kind
		stage   cervigram.Stage
	}{
		"body part": {
			pixels: cervix,
			header: header{tag.BodyPartExamined: "CERVIX"},
			kind:   record.Cervigram,
		},
		"endoscopic": {
			pixels: cervix,
			header: header{tag.SOPClassUID: vlEndoscopic, tag.Modality: "ES", tag.StudyDescription: "Kolposkopie"},
			kind:   record.Cervigram,
		},
		"before acid": {
			pixels: cervix,
			header: header{tag.SeriesDescription: "Colposcopy, pre-acetic"},
			kind:   record.Cervigram,
			stage:  cervigram.Saline,
		},
		"two stages": {
			pixels: cervix,
			header: header{tag.SeriesDescription: "Cervix: acetic acid and Lugol"},
			kind:   record.Cervigram,
		},
		"iodine": {
			pixels: camera.Iodine(cervix),
			header: header{tag.SeriesDescription: "Cervix, Lugol"},
			kind:   record.Cervigram,
			stage:  cervigram.Iodine,
		},
		"station": {
			pixels:  cervix,
			header:  header{tag.StationName: "COLPO1"},
			routing: station,
			kind:    record.Cervigram,
		},
		"other station": {
			pixels:  cervix,
			header:  header{tag.StationName: "DERM"},
			routing: station,
		},
		"only rules": {
			pixels:  cervix,
			header:  header{tag.BodyPartExamined: "CERVIX"},
			routing: intake.Routing{OnlyRules: true},
		},
		"off": {
			pixels:  cervix,
			header:  header{tag.BodyPartExamined: "CERVIX"},
			routing: intake.Routing{Off: true},
		},
		"neck": {
			pixels: cervix,
			header: header{tag.StudyDescription: "Cervical skin lesion"},
		},
		"screenshot": {
			pixels: cervix,
			header: header{tag.BodyPartExamined: "CERVIX", tag.ImageType: "SCREEN SAVE"},
		},
		"ultrasound": {
			pixels: cervix,
			header: header{tag.BodyPartExamined: "CERVIX", tag.Modality: "US"},
		},
		"form": {
			pixels: plain(color.White),
			header: header{tag.StudyDescription: "Colposcopy with iodine", tag.ImageComments: "iodine"},
		},
		"skin": {
			pixels: plain(color.RGBA{224, 172, 140, 255}),
			header: header{tag.StudyDescription: "Colposcopy"},
		},
		"radiograph": {
			pixels: radiograph,
			header: header{tag.BodyPartExamined: "CERVIX", tag.Modality: "DX"},
			kind:   record.Radiograph,
		},
	} {
		ds := phantom.WrapPhotograph(c.pixels, phantom.Options{})
		for t, value := range c.header {
			ds.Set(t, value)
		}
		file, err := dicomio.Encode(ds)
		if err != nil {
			t.Fatal(err)
		}
		img, err := c.routing.FromArchive(file)
		_, skipped := errors.AsType[intake.Skip](err)
		switch {
		case c.kind == "":
			if !skipped {
				t.Errorf("%s is not skipped: %v", name, err)
			}
		case err != nil:
			t.Errorf("%s: %v", name, err)
		case img.Kind != c.kind || img.Stage != c.stage:
			t.Errorf("%s is a %s at the stage %v", name, img.Kind, img.Stage)
		}
	}
}

func TestARuleThatWouldTakeEverythingIsRefused(t *testing.T) {
	for _, rule := range []intake.Rule{{}, {Modality: "OT", AnyPixels: true}, {Modality: "CT"}} {
		if (intake.Routing{Rules: []intake.Rule{rule}}).Check() == nil {
			t.Errorf("%+v is accepted", rule)
		}
	}
}
