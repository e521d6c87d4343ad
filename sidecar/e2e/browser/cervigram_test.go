package browser

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"example.com/akin/features/cervigram"
)

type xy = [2]float64

func (h *hospital) testDrawing(t *testing.T) {
	b := h.visit(t, h.token("colposcopist", "annotator"), caseRoute(h.marked))
	b.see(".regions li", "round the os")
	b.look("cervigram-marked")
	b.goTo(caseRoute(h.unmarked))
	b.results()
	earlierPhotograph := `[aria-label="Visits"] [data-uid="` + h.marked.SOPInstanceUID + `"]`
	b.see(earlierPhotograph, "Acetic acid")
	b.see(`[aria-label="Visits"] th:not(.own-visit)`, "Swede")
	b.look("cervigram-unmarked")

	// The first press places the os.
	b.drag(xy{384, 256})
	b.drag(xy{440, 200}, xy{500, 180}, xy{560, 210}, xy{580, 256}, xy{560, 300}, xy{500, 330}, xy{440, 310})
	b.see(".regions li", "at 3 o'clock")
	b.drag(xy{580, 256}, xy{620, 256})
	// Turn the axis from 12 o'clock to where 3 o'clock was.
	b.drag(xy{384, 256 - 0.36*512}, xy{684, 256})
	b.see(".regions li", "at 12 o'clock")
	b.set(`[name="axis"]`, "-30")
	b.see(".regions li", "at 4 o'clock")
	b.click("button", "Undo")
	b.click("button", "Undo")
	b.see(".regions li", "at 3 o'clock")
	b.click("button", "Hole")
	for _, corner := range []xy{{490, 240}, {530, 256}, {490, 280}, {490, 240}} {
		b.drag(corner)
	}
	b.click("button", "Save and report")
	b.see(".badge", "Reported")
	m := h.Record(h.unmarked.SOPInstanceUID).Cervigram.Markings[0]
	region := m.Outlines.Regions[0]
	isDraggedCorner := func(p cervigram.Point) bool { return math.Hypot(p.X-620, p.Y-256) < 2 }
	if m.Author != "colposcopist" || len(region.Holes) != 1 || !slices.ContainsFunc(region.Polygon, isDraggedCorner) {
		t.Errorf("the marking by %s is %+v", m.Author, region)
	}
	if reports := h.reportsOf(t, h.unmarked); len(reports) != 1 {
		t.Errorf("Orthanc has %d reports of the lesion", len(reports))
	}
	b.look("cervigram")

	orderBy := func(only string) []string {
		for _, cue := range []string{"location", "colour", "texture", "size"} {
			weight := "0"
			if cue == only {
				weight = "10"
			}
			b.set(`[name="`+cue+`"]`, weight)
		}
		shown := b.results()
		if want := h.similar(h.unmarked, "&weights="+only+"=1"); !slices.Equal(shown, want) {
			t.Errorf("by %s the page shows %v, and the API finds %v", only, shown, want)
		}
		return shown
	}
	if slices.Equal(orderBy("location"), orderBy("colour")) {
		t.Error("the weights do not change the order")
	}
	b.click(earlierPhotograph, "")
	b.until(`all(".lesion").length >= 2`)
	b.look("cervigram-earlier-visit")
}

func (h *hospital) testProposals(t *testing.T) {
	b := h.visit(t, h.Token, caseRoute(h.fresh))
	b.click("button", "Propose")
	b.see(".proposed .os", "")
	b.see(".notice p", "Examine the whole cervix")
	b.look("cervigram-proposal")
	b.click("button", "Discard")
	b.until(`!all(".canvas .os").length`)

	// By keyboard alone: the os in the middle, and a triangle above it.
	b.click(".canvas", "")
	steps := func(key string) string { return strings.Repeat(key, 4) }
	const place = " "
	up, left, right := steps(kb.ArrowUp), steps(kb.ArrowLeft), steps(kb.ArrowRight)
	b.press(place + up + place + up + left + place + right + right + place + kb.Enter)
	b.see(".regions li", "at 12 o'clock")

	b.click("button", "Propose")
	b.click("button", "Accept")
	b.see(".badge", "Not saved")
	if stored := h.Record(h.fresh.SOPInstanceUID).Cervigram.Markings; len(stored) != 0 {
		t.Fatalf("%d markings are stored before any is saved", len(stored))
	}
	b.click("button", "Save and report")
	b.click(".findings button", "Edit")
	b.press("cin ii" + kb.Enter)
	b.see(".findings dd", "CIN2")
	b.click("button", "Delete")
	b.click("button", "Close")
	b.until(`!document.querySelector("dialog")`)
	stored := h.Record(h.fresh.SOPInstanceUID).Cervigram.Markings
	if len(stored) != 1 || stored[0].Proposal || stored[0].RadiusEstimated {
		t.Errorf("the accepted proposal is stored as %+v", stored)
	}
	b.click("button", "Delete")
	b.click(".primary", "Delete")
	b.until(`!all(".canvas .os").length && all(".canvas").length`)
}
