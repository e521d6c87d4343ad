package browser

import (
	"fmt"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// twoTabs are two tabs of one browser, in which one annotator is logged in.
type twoTabs struct {
	*akintest.Akin
	first, second *tab
}

const annotator = "a.osei"

func TestASecondTabErasesNothingUnseen(t *testing.T) {
	t.Parallel()
	first := launch(t)
	dir := t.TempDir()
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true\n", dir)+
		akintest.CervigramRule)
	radiograph := akintest.Phantom(0, 1)
	photograph, marking := akintest.Cervigram(1)
	testrig.WriteFile(t, dir, "radiograph.dcm", akintest.Encode(t, radiograph))
	testrig.WriteFile(t, dir, "photograph.dcm", akintest.Encode(t, photograph))
	a.Settle("main", 2)

	token := strings.TrimSpace(a.Run("token", "create", annotator, "--role", "annotator", "--grant", "names,cervigrams"))
	route := "POST /api/v1/instances/" + akintest.UID(photograph) + "/markings"
	a.As(token, route, akintest.JSON(t, marking))
	first.open(a.URL)
	first.logIn(token)
	first.see("h1", "Worklist")
	tabs := twoTabs{Akin: a, first: first, second: attach(t, first.ctx)}
	tabs.second.open(a.URL)
	tabs.second.see("h1", "Worklist")

	tabs.checkTag(t, akintest.UID(radiograph))
	tabs.checkFindings(t, akintest.UID(photograph))
	tabs.checkMarking(t, akintest.UID(photograph))
}

func (tabs twoTabs) openInBoth(uid string) {
	for _, b := range []*tab{tabs.first, tabs.second} {
		// The worklist comes between, since the tab may show this case already.
		b.goTo("/worklist")
		b.see("h1", "Worklist")
		b.goTo(caseRoute(tabs.Record(uid)))
		b.see("button", "History")
	}
}

func (tabs twoTabs) checkTag(t *testing.T, uid string) {
	first, second := tabs.first, tabs.second
	correct := func(b *tab, button, code string) {
		b.click(".tagged button", button)
		b.set(`[role="combobox"]`, code)
		b.click("button", "Save and report")
	}
	tabs.openInBoth(uid)
	correct(first, "Tag", chest)
	first.see(".tagged", chest)
	// A page fetches its record again until the report has been sent, and would then show the other tab's change.
	first.see(".badge", "Reported")
	correct(second, "Tag", hand)
	second.see(".conflict", annotator+" changed this first")
	second.see(".conflict", chest)
	second.see(".axes", "414")
	second.look("conflict-tag")
	if got := tabs.Record(uid).Annotation.Code; got != chest {
		t.Errorf("before anyone has chosen, the tag is %s", got)
	}
	second.click("button", "Save mine instead")
	second.see(".tagged", hand)
	second.see(".badge", "Reported")

	// The first tab still shows the chest, so it must not withdraw the hand.
	first.click(".tagged button", "Withdraw")
	first.click(".primary", "Withdraw")
	first.see(".conflict", hand)
	first.click("button", "Take theirs")
	first.see(".tagged", hand)
	first.click(".tagged button", "Withdraw")
	first.click(".primary", "Withdraw")
	first.see(".report", "the archive has a withdrawal")
	first.look("case-withdrawn")

	first.click("button", "History")
	first.until(`all(".history li").length === 3`)
	first.see(".history li:first-child", "Correction withdrawn")
	first.see(".history li:last-child", chest)
	first.look("history")
}

func (tabs twoTabs) checkFindings(t *testing.T, uid string) {
	first, second := tabs.first, tabs.second
	edit := func(b *tab, field, value string) {
		b.click(".findings button", "Edit")
		b.set(`[name="`+field+`"]`, value)
		b.click(".primary", "Save")
	}
	tabs.openInBoth(uid)
	edit(first, "histology", "CIN3")
	first.see(".findings dd", "CIN3")
	edit(second, "note", "Seen again")
	second.see(".conflict", "CIN3")
	second.until(`all('[name="note"]')[0].value === "Seen again"`)
	second.look("conflict-findings")
	second.click("button", "Take theirs")
	second.see(".findings dd", "CIN3")

	// The stage is another thing than the findings, so a change of each is no conflict.
	edit(second, "note", "Seen again")
	second.see(".findings dd", "Seen again")
	edit(first, "stage", "iodine")
	first.see(".findings dd", "Iodine")
	got := tabs.Record(uid).Cervigram
	if got.Stage != "iodine" || got.Findings.Histology != "CIN3" || got.Findings.Note != "Seen again" {
		t.Errorf("the stage is %s, and the findings are %+v", got.Stage, got.Findings)
	}
}

func (tabs twoTabs) checkMarking(t *testing.T, uid string) {
	first, second := tabs.first, tabs.second
	const regionType = `[aria-label="Type of region 1"]`
	tabs.openInBoth(uid)
	second.set(regionType, "polyp")
	first.set(regionType, "cyst")
	first.click("button", "Save and report")
	first.see(".badge", "Reported")

	// Saving findings brings the second tab a later record, but its sketch was made from the earlier one.
	second.click(".findings button", "Edit")
	second.set(`[name="hpv"]`, "negative")
	second.click(".primary", "Save")
	second.see(".findings dd", "negative")
	second.click("button", "Save and report")
	second.see(".conflict", "cyst")
	second.until(`all(%s)[0].value === "polyp"`, regionType)
	second.look("conflict-marking")
	second.click("button", "Save mine instead")
	second.see(".badge", "Reported")

	first.click("button", "Delete")
	first.click(".primary", "Delete")
	first.see(".conflict", "polyp")
	first.click("button", "Take theirs")
	first.until(`all(%s)[0].value === "polyp"`, regionType)
	if markings := tabs.Record(uid).Cervigram.Markings; len(markings) != 1 {
		t.Errorf("the markings are %+v", markings)
	}
}
