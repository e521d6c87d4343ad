package browser

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// department is an Akin with three pages of radiographs, and one browser in which Ann is logged in.
type department struct {
	*akintest.Akin
	b *tab
	// uids are in the order of arrival.
	uids []string
	// These are tokens.
	ann, beth string
}

const (
	// The model is trained on the first of the images, and every tenth image is of the station XR0.
	trainingImages   = 24
	departmentImages = 125
	stations         = 10

	similarCards = `[aria-label="Similar cases"] .card`
)

func TestThePageKeepsItsPlace(t *testing.T) {
	t.Parallel()
	d := openDepartment(t)
	parts := []struct {
		name string
		test func(*testing.T)
	}{
		{name: "Back finds the worklist's rows and scroll", test: d.testWorklist},
		{name: "Back finds a search, and closes a comparison", test: d.testSearch},
		{name: "Back finds a dropped file and its search", test: d.testDroppedFile},
		{name: "Back finds a cervigram's weights", test: d.testCervigram},
		{name: "private words come back without an address, and for their user alone", test: d.testPrivacy},
		{name: "a queue has a count and a next", test: d.testQueue},
		{name: "a new image is offered only where it belongs", test: d.testNewImages},
		{name: "an error stays with its patient", test: d.testErrors},
		{name: "an image does not support itself", test: d.testNeighbours},
	}
	for _, part := range parts {
		passed := t.Run(part.name, func(t *testing.T) {
			d.b.t = t
			part.test(t)
		})
		d.b.t = t
		if !passed {
			return
		}
	}
}

func openDepartment(t *testing.T) *department {
	// No tag reaches this threshold, so every image is unsure until it is corrected.
	const config = `report_threshold = 1.0
		[learning]
		automatic = false
		min_images = 20
		[hl7]
		listen = "127.0.0.1:0"
		archive = "imported"
		`
	d := &department{b: launch(t), Akin: akintest.Serve(t, config+akintest.CervigramRule)}
	for n := range departmentImages {
		if n == trainingImages {
			d.Run("model", "train")
		}
		d.addImage(t, fmt.Sprint("XR", n%stations))
	}
	testrig.Eventually(t, "the tags of the training images", func() bool {
		return akintest.Call[api.Counts](d.Akin, "GET /counts", nil).Unsure == departmentImages
	})
	const grants = "names,cervigrams,report_text"
	d.ann = strings.TrimSpace(d.Run("token", "create", "ann", "--role", "annotator", "--grant", grants))
	d.beth = strings.TrimSpace(d.Run("token", "create", "beth", "--role", "annotator", "--grant", grants))
	d.b.open(d.URL)
	d.b.logIn(d.ann)
	d.b.see("h1", "Worklist")
	return d
}

// departmentImage returns a phantom. The later ones only fill the worklist, so they are small and quick to make.
func departmentImage(n int) dicomio.Dataset {
	const kinds, phantoms, side = 3, 42, 32
	if n < phantoms {
		return akintest.Phantom(n%kinds, n)
	}
	ramp := image.NewGray(image.Rect(0, 0, side, side))
	for at := range ramp.Pix {
		ramp.Pix[at] = uint8(at / side * n)
	}
	return phantom.Wrap(ramp, phantom.Options{PatientID: fmt.Sprint("P", n), StudyDate: "20240131"})
}

func (d *department) addImage(t *testing.T, station string) {
	n := len(d.uids)
	object := departmentImage(n)
	object.Set(tag.StationName, station)
	object.Set(tag.AccessionNumber, fmt.Sprint("ACC", n))
	akintest.Call[any](d.Akin, "POST /import", akintest.Encode(t, object))
	d.uids = append(d.uids, akintest.UID(object))
}

func (b *tab) forward() {
	b.t.Helper()
	eval[bool](b, `history.forward(); true`)
}

func (b *tab) seeRows(count int) {
	b.t.Helper()
	b.until(`all(".worklist tbody tr").length === %s`, count)
}

func (b *tab) seeValue(selector, value string) {
	b.t.Helper()
	b.until(`all(%s)[0].value === %s`, selector, value)
}

// scrollTo scrolls the page, and waits until the history's entry has taken note.
func (b *tab) scrollTo(top int) {
	b.t.Helper()
	b.until(`(scrollTo(0, %[1]s), history.state.view.top === %[1]s)`, top)
}

func (b *tab) seeScroll(top int) {
	b.t.Helper()
	b.until(`scrollY === %s`, top)
}

// seeCase waits until the case of an image has loaded, with no dialog over it.
func (b *tab) seeCase(uid string) {
	b.t.Helper()
	b.until(`!document.querySelector("dialog") && all(".own :is(img, image)")[0].outerHTML.includes(%s)`, uid)
	b.settle()
}

// clickInPlace clicks the element with an index among those of a selector, without scrolling to it.
func (b *tab) clickInPlace(selector string, index int) {
	b.t.Helper()
	b.until(`((e) => (e.focus({preventScroll: true}), e.click(), true))(all(%s)[%s])`, selector, index)
}

func (b *tab) expectResultsAgain(want []string) {
	b.t.Helper()
	if got := b.results(); !slices.Equal(got, want) {
		b.t.Errorf("the results are %v, and were %v", got, want)
	}
}

func (d *department) testWorklist(t *testing.T) {
	const row, scroll = 120, 7800
	b := d.b
	b.click("button", "Show more")
	b.seeRows(100)
	b.click("button", "Show more")
	b.seeRows(departmentImages)
	b.scrollTo(scroll)
	b.clickInPlace(".worklist a", row)
	opened := d.uids[departmentImages-1-row]
	b.seeCase(opened)
	b.seeScroll(0)

	d.addImage(t, "XR1")
	b.back()
	b.see("button", "Show 1 new image")
	b.seeRows(departmentImages)
	b.seeScroll(scroll)
	b.until(`document.activeElement.closest("tr").dataset.uid === %s`, opened)

	b.reload()
	b.seeRows(departmentImages + 1)
	b.seeScroll(scroll)
}

func (d *department) testSearch(_ *testing.T) {
	const scroll = 600
	b := d.b
	query := d.uids[30]
	b.goTo("/quality")
	b.goTo("/case/" + query + "?archive=imported")
	b.results()
	corners := b.onScreen([2]float64{60, 60}, [2]float64{160, 160})
	b.dragMouse(corners[0], corners[1])
	b.settle()
	b.click("button", "More like this")
	b.click("summary", "Filters")
	b.set(`[name="k"]`, "24")
	b.set(`[name="shows"]`, "chest")
	b.click(`[name="one_per_patient"]`, "")
	found := b.results()
	box := b.drawnBox()
	b.scrollTo(scroll)
	seeSearch := func() {
		b.t.Helper()
		b.seeCase(query)
		b.expectResultsAgain(found)
		b.seeScroll(scroll)
		b.seeValue(`[name="shows"]`, "chest")
		b.until(`all(".mark").length === 1 && !all('[name="one_per_patient"]')[0].checked`)
		if got := b.drawnBox(); got != box {
			b.t.Errorf("the box is %s, and was %s", got, box)
		}
	}

	b.clickInPlace(similarCards, 8)
	b.see("span", "9 of 24")
	b.back()
	seeSearch()
	b.forward()
	b.click("dialog button", "Next")
	b.see("span", "10 of 24")
	b.expectWholeWords("comparison")
	b.click("a", "Go to case")
	b.seeCase(found[9])
	b.until(`!all(".mark").length && !all(".filters").length`)

	b.back()
	b.see("span", "10 of 24")
	b.reload()
	b.see("span", "10 of 24")
	b.press(kb.Escape)
	b.until(`!location.hash.includes("dialog")`)
	seeSearch()
	b.expectWholeWords("kept-search")
	b.back()
	b.see("h1", "Quality")
	b.expectWholeWords("quality")
}

func (d *department) testDroppedFile(t *testing.T) {
	b := d.b
	b.drop("first.dcm", akintest.Encode(t, akintest.Phantom(0, 500)))
	b.click("summary", "Filters")
	b.set(`[name="k"]`, "24")
	found := b.results()
	b.drop("second.dcm", akintest.Encode(t, akintest.Phantom(1, 501)))
	b.back()
	b.see("h1", "first.dcm")
	b.seeValue(`[name="k"]`, "24")
	b.expectResultsAgain(found)
}

func (d *department) testCervigram(t *testing.T) {
	b := d.b
	object, marking := akintest.Cervigram(1)
	uid := akintest.UID(object)
	d.Run("import", testrig.WriteFile(t, t.TempDir(), "photograph.dcm", akintest.Encode(t, object)))
	akintest.Call[api.Record](d.Akin, "POST /instances/"+uid+"/markings", akintest.JSON(t, marking))
	b.goTo("/case/" + uid)
	b.set(`[name="colour"]`, "9")
	b.click("summary", "Filters")
	b.set(`[name="histology"]`, "CIN3")
	b.click("a", "Collections")
	b.see("h1", "Collections")
	b.back()
	b.see(`.slider:has([name="colour"]) output`, "9")
	b.seeValue(`[name="histology"]`, "CIN3")
	b.expectWholeWords("kept-cervigram")
}

func (d *department) testPrivacy(t *testing.T) {
	b := d.b
	patient := d.Record(d.uids[7]).Patient.ID
	akintest.SendHL7(t, d.HL7(), akintest.ORU{Patient: patient, Accession: "ACC7", Text: "A small effusion."}.Message())
	b.goTo("/worklist")
	b.set(`[name="station"]`, "XR7")
	b.set(`[name="says"]`, "effusion")
	b.set(".lookup input", "ACC7")
	b.click("button", "Look up")
	b.click("a", "Unsure")
	b.see(`[aria-current] .count`, "1")
	b.seeValue(`[name="says"]`, "effusion")
	b.click(".worklist a", "")
	b.see(".queue", "1 waiting")
	b.see(".report-text mark", "effusion")
	// The quality screen clears the look-up for later visits, but not for earlier ones.
	b.click("a", "Quality")
	b.see("h1", "Quality")
	b.back()
	b.see(".queue", "1 waiting")
	b.back()
	b.seeValue(".lookup input", "ACC7")
	b.seeValue(`[name="says"]`, "effusion")
	b.seeRows(1)

	history := must(chromedp.Call(b.ctx, page.GetNavigationHistory, cdp.Empty{}))
	kept := string(akintest.JSON(t, history)) + eval[string](b, `JSON.stringify(history.state)`)
	for _, private := range []string{"ACC7", "effusion", "Synthetic", patient} {
		if strings.Contains(kept, private) {
			t.Errorf("the history has %q: %s", private, kept)
		}
	}

	seeNoFilters := func() {
		t.Helper()
		b.seeRows(50)
		b.until(`location.hash === "#/worklist" && all("input").every((input) => input.value === "")`)
	}
	b.click("button", "Log out")
	b.logIn(d.beth)
	seeNoFilters()
	b.forward()
	b.see(".report-text", "effusion")
	b.until(`!document.querySelector(".queue, mark") && location.hash.endsWith("?archive=imported")`)
	eval[bool](b, `history.go(-2); true`)
	seeNoFilters()
}

func (d *department) testQueue(_ *testing.T) {
	b := d.b
	b.goTo("/worklist?station=XR0")
	b.see(`[name="Unsure"] .count`, "13")
	b.see(`[name="Header disagrees"] .count`, "0")
	b.click("a", "Unsure")
	b.see("a", "Review in groups")
	b.look("queue")
	b.expectWholeWords("queue")
	b.click(`[data-uid="`+d.uids[20]+`"] a`, "")
	b.see(".queue", "13 waiting")
	b.look("queue-case")
	b.expectWholeWords("queue-case")

	b.click("button", "Correct")
	b.holdRequests("GET", "/irma/terms")
	b.press("l")
	b.failRequests()
	b.see("#terms", "Akin does not answer")
	b.press("eft knee" + kb.Enter)
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.see(".queue", "12 waiting")
	for _, next := range []int{10, 0} {
		b.click("a", "Next in the queue")
		b.seeCase(d.uids[next])
	}
	b.see(".queue", "the end of the queue")
}

func (d *department) testNewImages(t *testing.T) {
	b := d.b
	b.goTo("/worklist?station=XR0&queue=unsure")
	b.seeRows(12)
	b.see(`[name="Unsure"] .count`, "12")
	d.addImage(t, "XR1")
	d.addImage(t, "XR0")
	d.Run("correct", d.uids[len(d.uids)-1], "chest")
	d.addImage(t, "XR0")
	b.see(`[name="Unsure"] .count`, "13")
	b.click("button", "Show 1 new image")
	b.seeRows(13)
	b.until(`!all("button", "new image").length`)
}

func (d *department) testErrors(_ *testing.T) {
	b := d.b
	seeOtherPatientWithoutError := func() {
		b.t.Helper()
		b.seeCase(d.uids[2])
		if toast := eval[string](b, `document.getElementById("toast").textContent`); toast != "" {
			b.t.Errorf("another patient's case says %q", toast)
		}
	}
	b.goTo("/worklist?kind=cervigram")
	b.click(".worklist a", "")
	b.seeLesions(1)
	b.drawLesion(atNine...)

	b.holdRequests("POST", "/markings")
	b.click(".primary", "Save")
	b.failRequests()
	b.see("#toast", "does not answer")
	b.goTo("/case/" + d.uids[2])
	seeOtherPatientWithoutError()

	// This time the save fails only after the user has left.
	b.back()
	b.holdRequests("POST", "/markings")
	b.click(".primary", "Save")
	photograph := eval[string](b, `location.hash.slice(1)`)
	b.forward()
	b.seeCase(d.uids[2])
	b.failRequests()
	seeOtherPatientWithoutError()
	// A viewer's panel comes back as a link does, and not through the history.
	b.goTo(photograph)
	b.see("#toast", "What you last did here has failed. Akin does not answer")
	b.seeLesions(2)

	// This time the user is back before the save has ended.
	b.holdRequests("POST", "/markings")
	b.click(".primary", "Save")
	b.goTo("/case/" + d.uids[2])
	b.seeCase(d.uids[2])
	b.goTo(photograph)
	b.expectStillLoading()
	b.releaseRequests()
	b.seeLesions(2)
	b.until(`all('[name="author"]')[0].length === 2`)
	b.until(`!all(".badge", "Not saved").length`)
}

// expectStillLoading checks that a screen has not come in the time of a few requests.
func (b *tab) expectStillLoading() {
	b.t.Helper()
	const requests = 8
	for range requests {
		eval[bool](b, `fetch("/api/v1/status", {}).then((answer) => answer.ok)`)
	}
	if !eval[bool](b, `all("main > .loading").length > 0`) {
		b.t.Error("the screen has not waited")
	}
}

func (d *department) testNeighbours(t *testing.T) {
	b := d.b
	trainedOn := d.uids[1]
	b.goTo("/case/" + trainedOn)
	b.seeCase(trainedOn)
	neighbours := eval[[]string](b, `all(".support li").map((card) => card.dataset.uid)`)
	if len(neighbours) == 0 || slices.Contains(neighbours, trainedOn) {
		t.Errorf("the neighbours of %s are %v", trainedOn, neighbours)
	}

	b.drop("copy.dcm", akintest.Encode(t, akintest.Phantom(1, 1)))
	b.see(".support .card", "")
	if eval[int](b, `all(%s).length`, `.support [data-uid="`+trainedOn+`"]`) > 0 {
		t.Error("a dropped copy of a training image is supported by that image")
	}
}
