package browser

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestCardsShowFindingsAndAPersonGivesAndFiltersByThem(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, "")
	var uids []string
	table := "uid,KL grade,side,remark\n"
	for n, patient := range []string{"Query", "Twice", "Twice", "Young", "Man"} {
		object := akintest.Phantom(0, n)
		object.Set(tag.PatientID, patient)
		object.Set(tag.PatientSex, []string{"F", "F", "F", "F", "M"}[n])
		object.Set(tag.PatientAge, []string{"060Y", "054Y", "054Y", "031Y", "070Y"}[n])
		a.Try("POST /import", akintest.Encode(t, object))
		uids = append(uids, akintest.UID(object))
		if n > 0 {
			table += fmt.Sprintf("%s,%d,left,Seen again after a fall\n", uids[n], n)
		}
	}
	a.Try("POST /findings", []byte(table))
	seeOnly := func(uid string) {
		t.Helper()
		b.until(`all(".cards li").map((card) => card.dataset.uid).join() === %s`, uid)
	}

	b.open(a.URL + "/#/case/" + uids[0])
	b.logIn(a.Token)
	b.see(".card", "Kl grade 4 · Side left")
	b.see(".card", "M, 70 y")
	if shown := b.results(); len(shown) != 3 || !slices.Contains(shown, uids[3]) {
		t.Errorf("the cards are %v, and should be one to a patient", shown)
	}
	b.click(".card", "M, 70 y")
	b.see(".compare dd", "Seen again after a fall")
	b.see(".compare figcaption", "F, 60 y")
	b.look("findings-comparison")
	b.click("dialog button", "Close")

	b.click("summary", "Filters")
	b.click("label", "One per patient")
	b.until(`all(".cards li").length === 4`)
	b.set(`.filters [name="sex"]`, "F")
	b.set(`.filters [name="age"]`, "40-")
	b.set(`.filters [name="finding"]`, "kl grade>=2")
	seeOnly(uids[2])
	b.click(`.filters [name="finding"]`, "")
	b.press(kb.Escape)
	b.until(`all(".cards li").length === 2 && document.activeElement.name === "finding"`)
	// The image has no tag, so Akin cannot know that the patient has no prior.
	b.see(".priors", "only if both images have")

	b.click(".findings button", "Add")
	b.set(`dialog [name="finding"]`, "Joint space")
	b.click("dialog button", "Save")
	b.see(`[role="alert"]`, `"Joint space" has no value`)
	b.set(`dialog [name="value"]`, "2,5")
	b.set(`dialog [name="of"]`, "study")
	b.click("dialog button", "Save")
	b.see(".findings dd", "2.5")

	// A second value must not take the first one's place unseen, and another spelling is the same name.
	const secondRow = ".finding-row + .finding-row "
	b.click(".findings button", "Edit")
	b.click("button", "Add another")
	b.set(secondRow+`[name="finding"]`, "joint_space")
	b.set(secondRow+`[name="value"]`, "4")
	b.set(secondRow+`[name="of"]`, "study")
	b.click("dialog button", "Save")
	b.see(`[role="alert"]`, "given twice")
	b.set(secondRow+`[name="finding"]`, "")
	b.set(secondRow+`[name="value"]`, "")
	b.set(`[name="finding"]`, "Joint Space")
	b.click("dialog button", "Save")
	b.until(`!document.querySelector("dialog")`)
	b.look("findings-case")
	if got := a.Record(uids[0]).Findings["joint_space"]; got.Number == nil || got.Of != "study" {
		t.Errorf("the finding is %+v", got)
	}

	b.click(".findings button", "Edit")
	b.set(`dialog [name="value"]`, "")
	akintest.Call[api.Record](
		a,
		"PATCH /instances/"+uids[0]+"/findings",
		[]byte(`{"study":{"joint_space":{"number":3}}}`),
	)
	b.click("dialog button", "Save")
	b.see(".conflict", "Joint space 3")
	b.look("findings-conflict")
	b.click(".conflict button", "Save mine instead")
	b.see(".findings button", "Add")
	b.click("button", "History")
	b.see(".history", "Joint space 2.5")
}
