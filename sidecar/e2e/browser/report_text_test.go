package browser

import (
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
)

func TestAReportSentByHL7ShowsOnTheCardAndIsSearched(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, "[hl7]\nlisten = '127.0.0.1:0'\narchive = 'imported'")
	var uids []string
	for n, text := range []string{
		"The lungs are clear.",
		"Findings: The heart is enlarged. There is a small effusion on the left <b>base</b>.\nImpression: Heart failure.",
		"No pneumothorax or effusion.",
	} {
		object := akintest.Phantom(0, n)
		report := akintest.ORU{Patient: object.Text(tag.PatientID), Accession: "A" + object.Text(tag.PatientID), Text: text}
		object.Set(tag.AccessionNumber, report.Accession)
		a.Try("POST /import", akintest.Encode(t, object))
		akintest.SendWithPythonHL7(t, a.HL7(), report)
		uids = append(uids, akintest.UID(object))
	}
	const match = "There is a small effusion on the left <b>base</b>."

	b.open(a.URL + "/#/case/" + uids[0])
	b.logIn(a.Token)
	b.see(".report-text", "The lungs are clear.")
	b.see(".card", "Heart failure.")
	b.see(".card", "No pneumothorax or effusion.")
	b.click("summary", "Filters")
	b.set(`.filters [name="says"]`, "effusion")
	b.until(`all(".cards li").map((card) => card.dataset.uid).join() === %s`, uids[1])
	b.see(".card", match)
	b.look("report-text-cards")

	b.click(".card", match)
	b.see(".compare figcaption", match)
	b.click("dialog a", "Go to case")
	b.see(".report-text", "Impression: Heart failure.")
	b.see(".report-text mark", match)
	b.look("report-text-case")

	b.click("a", "Worklist")
	b.until(`all(".worklist tbody tr").length === 3`)
	b.set(`.filters [name="says"]`, "effusion")
	b.until(`all(".worklist tbody tr").length === 1`)
	b.see(".worklist", match)
	addresses := eval[string](b, `[location.href, ...performance.getEntries().map((entry) => entry.name)].join(" ")`)
	if strings.Contains(addresses, "effusion") {
		t.Errorf("the addresses are %s", addresses)
	}
}
