package intake_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/internal/testrig/decoy"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

type attributes = map[tag.Tag]string

func photographFile(t *testing.T, pixels *image.RGBA, header attributes) []byte {
	t.Helper()
	ds := phantom.WrapPhotograph(pixels, phantom.Options{})
	ds.Set(tag.SpecificCharacterSet, "ISO_IR 192")
	for name, value := range header {
		ds.Set(name, value)
	}
	file, err := dicomio.Encode(ds)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAHeaderThatSaysCervixIsBelievedAndPixelsDecideWhereItIsSilent(t *testing.T) {
	pink, _ := cervix.New(1)
	warm := camera.Gains(1.2, 1.1, 0.6)(pink)
	grey := camera.Monochrome(pink)
	page := decoy.Tuning[0].Draw(rand.New(rand.NewPCG(1, 1)), pink)
	saysCervix := attributes{tag.BodyPartExamined: "CERVIX"}
	silent := attributes{tag.StationName: "COLPO1"}
	const videoEndoscopic = "1.2.840.10008.5.1.4.1.1.77.1.1.1"
	routing := intake.Routing{Rules: []intake.Rule{{Station: "COLPO1"}}}
	for name, c := range map[string]struct {
		pixels *image.RGBA
		header attributes
		taken  bool
	}{
		"warm light":           {pixels: warm, header: saysCervix, taken: true},
		"grey, from a camera":  {pixels: grey, header: saysCervix, taken: true},
		"grey, from elsewhere": {pixels: grey, header: attributes{tag.BodyPartExamined: "CERVIX", tag.Modality: "OT"}},
		"letter":               {pixels: page, header: saysCervix},
		"video class": {
			pixels: pink,
			header: attributes{tag.BodyPartExamined: "CERVIX", tag.SOPClassUID: videoEndoscopic},
			taken:  true,
		},
		"silent, iodine":       {pixels: camera.Iodine(pink), header: silent, taken: true},
		"silent, green filter": {pixels: camera.Gains(0.3, 1.1, 0.9)(pink), header: silent, taken: true},
		"silent, grey":         {pixels: grey, header: silent},
	} {
		img, err := routing.FromArchive(photographFile(t, c.pixels, c.header))
		_, skipped := errors.AsType[intake.Skip](err)
		switch {
		case !c.taken && !skipped:
			t.Errorf("%s is not skipped: %v", name, err)
		case c.taken && err != nil:
			t.Errorf("%s: %v", name, err)
		case c.taken && img.Stage != cervigram.UnknownStage:
			t.Errorf("%s has the stage %v, which its header does not give", name, img.Stage)
		}
	}
}

func TestAPersonsDarkCervigramIsNotTakenForARadiograph(t *testing.T) {
	pink, _ := cervix.New(1)
	dark := camera.Gains(0.3, 0.3, 0.3)(pink)
	file := photographFile(t, dark, attributes{tag.BodyPartExamined: "CERVIX", tag.Modality: "OT"})
	img, err := intake.Routing{}.FromUser(file, intake.Unsaid)
	if err != nil || img.Kind != record.Cervigram {
		t.Errorf("it is no cervigram, with the error %v", err)
	}
}

// noise returns a small picture that is no page.
func noise() *image.RGBA {
	rng := rand.New(rand.NewPCG(1, 1))
	return camera.Recolour(image.NewRGBA(image.Rect(0, 0, 96, 96)), func(image.Point, camera.Colour) camera.Colour {
		return camera.Colour{255 * rng.Float64(), 40, 40}
	})
}

func TestColposcopyAndTheCervixAreKnownInElevenLanguages(t *testing.T) {
	isTaken := func(description string) bool {
		_, err := intake.Routing{}.FromArchive(photographFile(t, noise(), attributes{tag.StudyDescription: description}))
		return err == nil
	}
	for _, description := range []string{
		"阴道镜检查", "宫颈", "陰道鏡", "Colposcopie", "Baarmoederhals", "CERVIX_UTERI", "Col de l’utérus", "COL UTERIN",
		"Kolposkopie", "Gebärmutterhals", "GEBAERMUTTERHALS", "Collo dell'utero", "Cervice uterina", "コルポスコピー",
		"ｺﾙﾎﾟ", "子宮頸部", "Kolposkopia", "Szyjka macicy", "Colo do útero", "COLO UTERINO", "Кольпоскопия",
		"ШЕЙКА МАТКИ", "Cuello del útero", "Cérvix",
	} {
		if !isTaken(description) {
			t.Errorf("%q is not known", description)
		}
	}
	others := []string{"Cervical spine", "Colonoscopia", "Szyjka kości udowej", "颈部", "Protocolo utero"}
	for _, description := range others {
		if isTaken(description) {
			t.Errorf("%q is taken for the cervix", description)
		}
	}
}

func TestTheGreenFilterWinsOverWhatWasAppliedBeforeIt(t *testing.T) {
	for caption, want := range map[string]cervigram.Stage{
		"After acetic acid with green filter":   cervigram.GreenFilter,
		"Saline, GREEN_FILTER":                  cervigram.GreenFilter,
		"Ácido acético, filtro verde":           cervigram.GreenFilter,
		"Essigsäure, Grünfilter":                cervigram.GreenFilter,
		"Уксусная проба, зелёный фильтр":        cervigram.GreenFilter,
		"Acetic acid, without green filter":     cervigram.AceticAcid,
		"醋酸":                                    cervigram.AceticAcid,
		"Проба Шиллера":                         cervigram.Iodine,
		"Antes del ácido acético":               cervigram.Saline,
		"Soro fisiológico":                      cervigram.Saline,
		"Saline, acetic acid and green filter":  cervigram.UnknownStage,
		"Green filter, then iodine":             cervigram.UnknownStage,
		"Dr Greenberg, sixth day of the period": cervigram.UnknownStage,
	} {
		header := attributes{tag.BodyPartExamined: "CERVIX", tag.ImageComments: caption}
		img, err := intake.Routing{}.FromArchive(photographFile(t, noise(), header))
		if err != nil {
			t.Fatal(err)
		}
		if img.Stage != want {
			t.Errorf("%q gives %v, want %v", caption, img.Stage, want)
		}
	}
}
