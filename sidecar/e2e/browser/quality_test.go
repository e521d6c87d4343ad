package browser

import (
	"fmt"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/akintest"
)

func TestQualityLeadsToTheImagesAndToAPictureUnderTwoPatients(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, fmt.Sprintf("model = %q", akintest.PhantomModel(t)))
	add := func(object dicomio.Dataset) { a.Try("POST /import", akintest.Encode(t, object)) }
	const months, perMonth = 3, 6
	for n := range months * perMonth {
		month := 1 + n/perMonth
		object := akintest.Phantom(0, n)
		object.Set(tag.StudyDate, fmt.Sprintf("20240%d15", month))
		object.Set(tag.StationName, fmt.Sprint("XR", 1+n%2))
		// The station XR2 leaves out the body part more often with every month.
		if n%2 == 1 && n%perMonth < 2*month {
			object.Set(tag.BodyPartExamined)
		}
		if n == 0 {
			object.Set(tag.BodyPartExamined, "HAND")
		}
		add(object)
		if n == 0 {
			a.Run("correct", akintest.UID(object), "chest")
		}
	}
	misfiled := akintest.Phantom(0, 2)
	misfiled.Set(tag.PatientID, "4711")
	misfiled.Set(tag.PatientName, "Okafor^Joy")
	misfiled.Set(tag.StudyDate)
	add(misfiled)

	b.open(a.URL + "/#/quality")
	b.logIn(a.Token)
	b.click(".confusions a", "1 image")
	b.until(`all(".worklist tbody tr").length === 1`)
	b.see(".filters .check", "HAND")
	b.look("quality-confusion")

	b.set(".lookup input", "nobody")
	b.click("button", "Look up")
	b.see(".empty", "No image passes")
	b.click("a", "Quality")
	b.set(`[name="flaw"]`, "empty_header")
	b.see(".shares td", "2 of 3")
	b.until(`all(".trend circle").length === 6`)
	b.look("quality")
	b.click(".shares a", "67%")
	b.until(`all(".worklist tbody tr").length === 2`)

	b.click("a", "Quality")
	b.click(".duplicates a", "Okafor")
	b.see(".notice", "also filed under another patient")
	b.look("case-duplicate")
}
