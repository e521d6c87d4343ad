package browser

import (
	"fmt"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// lesionAtThree returns a marking whose cervix is a square of 400 pixels, with a square lesion in it.
func lesionAtThree(side float64) cervigram.Marking {
	square := func(left, top, side float64) cervigram.Polygon {
		right := left + side
		bottom := top + side
		return cervigram.Polygon{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}}
	}
	lesion := cervigram.Region{Type: cervigram.Acetowhite, Polygon: square(420, 256-side/2, side)}
	os := cervigram.Point{X: 384, Y: 256}
	return cervigram.Marking{OS: &os, Cervix: square(184, 56, 400), Regions: []cervigram.Region{lesion}}
}

func TestVisitsAreATimeLineAndAnEmptySearchSaysWhy(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, akintest.CervigramRule)
	seed := 0
	add := func(patient, date, clock, stage string) string {
		seed++
		object, _ := akintest.Cervigram(seed)
		object.Set(tag.PatientID, patient)
		object.Set(tag.StudyInstanceUID, "1.2."+date+".1"+clock)
		object.Set(tag.StudyDate, date)
		object.Set(tag.StudyTime, clock)
		object.Set(tag.SeriesDescription, stage)
		a.Run("import", testrig.WriteFile(t, t.TempDir(), "photograph.dcm", akintest.Encode(t, object)))
		return akintest.UID(object)
	}
	mark := func(uid, author string, side float64) {
		akintest.Call[api.Record](
			a,
			"POST /instances/"+uid+"/markings?author="+author,
			akintest.JSON(t, lesionAtThree(side)),
		)
	}
	present := add("P", "20240612", "1430", "acetic acid")
	morning := add("P", "20240612", "0900", "acetic acid")
	iodine := add("P", "20230510", "1000", "iodine")
	acid := add("P", "20230510", "1000", "acetic acid")
	saline := add("P", "20230510", "1000", "saline")
	mark(acid, "Okafor", 80)
	mark(acid, "Lindqvist", 40)
	mark(present, "Okafor", 120)
	akintest.Call[api.Record](a, "PUT /instances/"+acid+"/findings", []byte(`{"histology": "CIN1", "swede_score": 4}`))

	b.open(a.URL)
	b.logIn(a.Token)
	row := fmt.Sprintf(`tr[data-uid=%q]`, acid)
	b.see(row, "Okafor: acetowhite at 3 o'clock")
	b.see(row, "Lindqvist: acetowhite at 3 o'clock")
	b.until(`all(%s).length === 2`, row+" .lesion")
	b.look("worklist-authors")

	// A program's marking comes only from an archive, so the test changes the list's answer in its place.
	eval[bool](b, `const send = window.fetch;
		window.fetch = async (url, init) => {
			window.fetch = send;
			const text = await (await send(url, init)).text();
			return new Response(text.replaceAll('"proposal":false', '"proposal":true'));
		};
		all("button", "Look up")[0].click();
		true`)
	b.see(row, "Unconfirmed proposal")

	b.goTo(caseRoute(a.Record(present)))
	b.see(".shot", "")
	shown := eval[[]string](b, `all(".shot").map((shot) => shot.dataset.uid)`)
	if want := []string{saline, acid, iodine, morning, present}; !slices.Equal(shown, want) {
		t.Errorf("the time line has %q, want %q", shown, want)
	}
	b.until(`all(".timeline")[0].getBoundingClientRect().bottom < all(".canvas")[0].getBoundingClientRect().top`)
	b.until(`all(".lesion-row").length === 1`)
	b.see(".lesion-row td:nth-child(2)", "At 3 o'clock, 4% of the cervix Okafor")
	b.see(".lesion-row td:nth-child(2)", "At 3 o'clock, 1% of the cervix Lindqvist")
	b.see(".lesion-row td:nth-child(4)", "At 3 o'clock, 9% of the cervix Okafor")

	b.see(".empty", "the patient's own cases are left out")
	b.look("cervigram-visits")
	b.click(".empty button", "Include this patient")
	if found := b.results(); !slices.Equal(found, []string{acid}) {
		t.Errorf("with her own cases the search finds %q", found)
	}

	b.goTo(caseRoute(a.Record(add("", "20210101", "1000", "saline"))))
	b.see(".timeline", "has no patient ID")

	mark(add("Q", "20220101", "1000", "iodine"), "Okafor", 80)
	for query, want := range map[string][]string{
		"":                                      {"across_stages"},
		"across_stages=true&histology=CIN3":     {"histology"},
		"stage=iodine&from=2023-01-01":          {"from"},
		"own_patient=true&swede=9-10&type=cyst": {"type", "swede"},
	} {
		why := akintest.Call[api.Results](a, "GET /instances/"+present+"/similar?"+query, nil).WhyEmpty
		if why == nil || !slices.Equal(why.Rules, want) {
			t.Errorf("%q is empty because of %+v, want %q", query, why, want)
		}
	}
	why := akintest.Call[api.Results](a, "POST /search?histology=CIN3", []byte(`{"words": "polyp"}`)).WhyEmpty
	if why == nil || len(why.Rules) > 0 {
		t.Errorf("a search for what nobody has marked is empty because of %+v", why)
	}
}
