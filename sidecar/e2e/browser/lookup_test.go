package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
)

func TestWorklistLooksUpAPatientAndKeepsTheNameOutOfAddresses(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, "")
	const hand = 2
	for n, name := range []string{"Müller^Anna", "Hand^Tom", "Okafor^Joy"} {
		object := akintest.Phantom(n, 1)
		object.Set(tag.PatientName, name)
		object.Set(tag.PatientSex, []string{"F", "M", "F"}[n])
		object.Set(tag.PatientAge, []string{"054Y", "070Y", "031Y"}[n])
		object.Set(tag.AccessionNumber, []string{"A100", "A200", "A300"}[n])
		object.Set(tag.StationName, "XR1")
		a.Try("POST /import", akintest.Encode(t, object))
		if n == hand {
			a.Run("correct", akintest.UID(object), "left hand")
		}
	}
	seeOnly := func(text string) {
		t.Helper()
		b.until(`all(".worklist tbody tr").length === 1 && all(".worklist tbody tr", %s).length === 1`, text)
	}
	lookUp := func(text string) {
		b.set(".lookup input", text)
		b.click(".lookup input", "")
		b.press(kb.Enter)
	}

	b.open(a.URL + "/#/worklist")
	b.logIn(a.Token)
	lookUp("A300")
	seeOnly("Okafor")
	lookUp("hand")
	b.see(".lookup", "Read as what the image shows")
	b.look("lookup")
	b.click("button", "Read as a patient's name instead")
	seeOnly("Hand, Tom")

	lookUp("mueller an")
	seeOnly("F, 54 y")
	b.click(".worklist a", "")
	b.see(".head", "A100")
	b.click("a", "Worklist")
	seeOnly("Müller, Anna")
	addresses := eval[string](b, `[location.href, ...performance.getEntries().map((entry) => entry.name)].join(" ")`)
	if strings.Contains(addresses, "mueller") || !strings.Contains(addresses, "/api/v1/instances") {
		t.Errorf("the addresses are %s", addresses)
	}

	b.click("button", "Log out")
	b.logIn(a.Token)
	b.until(`all(".worklist tbody tr").length === 3`)
	b.set(`[name="sex"]`, "F")
	b.set(`[name="age"]`, "18-40")
	seeOnly("Okafor")
}
