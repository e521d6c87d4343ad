package browser

import (
	"fmt"
	"slices"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// expectResults waits until the cards show what the API finds for a search, and returns their UIDs.
func (b *tab) expectResults(akin *akintest.Akin, route string) (uids []string) {
	b.t.Helper()
	for _, result := range akin.RankedBy(route).Results {
		uids = append(uids, result.SOPInstanceUID)
	}
	b.until(`all('[aria-label="Similar cases"] .cards li').map((card) => card.dataset.uid).join() === %s.join()`, uids)
	b.settle()
	return uids
}

func buttonsOfCard(uid string) string { return fmt.Sprintf(`[data-uid=%q] .actions button`, uid) }

func TestARefinedSearchIsSavedToACollectionThatOutlastsARestart(t *testing.T) {
	t.Parallel()
	testrig.Tool(t, testrig.Chromium)
	akin := akintest.Serve(t, fmt.Sprintf("[http]\nlisten = %q", akintest.FreeAddress(t)))
	folder := t.TempDir()
	knees := akin.WriteGradedKnees(folder, 71)
	akin.Run("import", folder)
	query := knees[70]
	b := launch(t)
	akin.GiveGrades(knees[:70])
	b.open(akin.URL + "/#/case/" + query.UID)
	b.logIn(akin.Token)
	b.results()

	corners := b.onScreen([2]float64{100, 100}, [2]float64{220, 220})
	b.dragMouse(corners[0], corners[1])
	b.expectBox([4]float64{100, 100, 120, 120})
	search := "GET /instances/" + query.UID + "/similar?k=12&box=" + b.drawnBox()
	b.expectResults(akin, search)

	b.see(`[name="like"]`, "Noise (not offered)")
	b.set(`[name="like"]`, "grade")
	b.see(".like", "70 held-out patients")
	search += "&like=grade"
	first := b.expectResults(akin, search)

	b.click(buttonsOfCard(first[0]), "More like this")
	search += "&more=" + first[0]
	second := b.expectResults(akin, search)
	b.click(buttonsOfCard(second[0]), "Not like this")
	refined := b.expectResults(akin, search+"&less="+second[0])
	b.look("refined")
	b.click(`.mark[aria-label*="not like"]`, "")
	b.expectResults(akin, search)

	saved := refined[slices.IndexFunc(refined, func(uid string) bool { return slices.Contains(second, uid) })]
	b.click(buttonsOfCard(saved), "Save to a collection")
	b.set(`dialog [name="collection"]`, "Early arthritis")
	b.set(`dialog [name="note"]`, "A typical case")
	b.look("collect")
	b.click("dialog button", "Save")
	b.see("#toast", "saved to the collection")

	b.open("about:blank")
	akin.Stop()
	akin.Start()
	b.open(akin.URL + "/#/collections")
	b.click("a", "Early arthritis")
	b.see(fmt.Sprintf("[data-uid=%q] .note", saved), "A typical case")
	b.look("collection")
	testNoteConflict(b, akin, saved)

	b.open(akin.URL + "/#/case/" + query.UID)
	b.click("summary", "Filters")
	b.see(`select[name="collection"]`, "Early arthritis")
	b.set(`[name="collection"]`, "Early arthritis")
	b.until(`all('[aria-label="Similar cases"] .cards li').map((card) => card.dataset.uid).join() === %s`, saved)

	b.goTo("/collections?collection=Early+arthritis")
	b.click("button", "Take out")
	b.click("dialog button", "Take out")
	b.see(".empty", "This collection has no case")
}

// testNoteConflict checks that the page does not replace a note which someone else writes while its dialog is open.
func testNoteConflict(b *tab, akin *akintest.Akin, uid string) {
	b.click("button", "Edit the note")
	b.until(`all('dialog [name="note"]')[0].value === "A typical case"`)
	theirs := akintest.JSON(b.t, api.CollectionNote{Note: new("Seen at the meeting")})
	akintest.Call[api.Record](akin, "PUT /instances/"+uid+"/collections?collection=Early+arthritis", theirs)
	b.set(`dialog [name="note"]`, "Mine")
	// The name of this collection is only the start of the one that is typed.
	for _, name := range []string{"Early", "Early arthritis", "Early arthritis ", "Early arthritis 2"} {
		b.set(`dialog [name="collection"]`, name)
	}
	b.seeValue(`dialog [name="note"]`, "Mine")
	b.set(`dialog [name="collection"]`, "Early arthritis")
	b.seeValue(`dialog [name="note"]`, "A typical case\nMine")
	b.click("dialog button", "Save")
	b.see(".conflict", "Seen at the meeting")
	b.click("button", "Take theirs")
	b.see(".note", "Seen at the meeting")
}
