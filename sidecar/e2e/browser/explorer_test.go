package browser

import (
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// checkExplorersButtonFollowsThePage checks that the button is for the image that Explorer shows, or else is absent.
func checkExplorersButtonFollowsThePage(t *testing.T, b *tab, pacs *testrig.Orthanc) {
	radiograph := akintest.Phantom(0, 3)
	photograph, _ := akintest.Cervigram(1)
	report := akintest.TextReport(akintest.Phantom(0, 4), "No fracture.")

	// address stores an object, and returns the fragment of its series' page or of its own.
	address := func(page string, object dicomio.Dataset) string {
		var stored struct{ ID, ParentSeries string }
		pacs.Do("POST", "/instances", akintest.Encode(t, object), &stored)
		if page == "series" {
			return "#series?uuid=" + stored.ParentSeries
		}
		return "#instance?uuid=" + stored.ID
	}
	paste := func(fragment string) { eval[string](b, `location.hash = %s`, fragment) }
	expectButton := func(image dicomio.Dataset) {
		t.Helper()
		b.until(`all(".akin-similar").length === 1 && all(".akin-similar")[0].href.includes(%s)`, akintest.UID(image))
	}
	const noButton = `!all(".akin-similar").length`

	for _, page := range []string{"series", "instance"} {
		b.open(pacs.URL + "/app/explorer.html" + address(page, radiograph))
		expectButton(radiograph)
		paste(address(page, photograph))
		expectButton(photograph)
		b.back()
		expectButton(radiograph)

		paste(address(page, report))
		b.see("#"+page+"-info", "chest-frontal-4")
		b.until(noButton)
		paste(address(page, photograph))
		expectButton(photograph)

		// Explorer goes on showing the last patient at the address of something that Orthanc does not have.
		paste("#" + page + "?uuid=deleted")
		b.until(noButton)
	}

	// Explorer's own links lead from a series to its instance.
	b.open(pacs.URL + "/app/explorer.html" + address("series", radiograph))
	b.click("#list-instances a", "")
	b.see("#instance .akin-similar", "Similar cases")
	expectButton(radiograph)
}
