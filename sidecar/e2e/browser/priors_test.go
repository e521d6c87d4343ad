package browser

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

const (
	priorCards = `[aria-label="Priors"] .cards li`
	studyCards = `[aria-label="Same study"] .cards li`
)

// kneePatient is a patient with a left knee today, and a history of knees and a chest.
type kneePatient struct {
	*hospital
	present, lateral, chest dicomio.Dataset
	// priors has the UIDs of the present image's priors, best first.
	priors []string
}

func storeKneePatient(t *testing.T) *kneePatient {
	p := &kneePatient{hospital: &hospital{pacs: testrig.StartOrthanc(t, nil)}}
	p.viewer = serveViewer(t, p.pacs)
	p.Akin = akintest.Serve(t, fmt.Sprintf(`[http]
		listen = "127.0.0.1:0"
		allowed_origins = [%q]
		[archives.main]
		kind = "orthanc"
		url = %q
		viewer_url = "%[1]s/viewer?StudyInstanceUIDs={study}"`, p.viewer.URL, p.pacs.URL))

	// These are places in phantom.Kinds.
	const chestKind, kneeKind = 0, 5
	store := func(kind int, date, words, study string) dicomio.Dataset {
		ds := akintest.Phantom(kind, p.images)
		ds.Set(tag.PatientID, "4711")
		ds.Set(tag.StudyDate, date)
		if study != "" {
			ds.Set(tag.StudyInstanceUID, study)
			ds.Set(tag.SeriesNumber, 2)
		}
		p.Record(p.store(t, ds))
		p.Run("correct", akintest.UID(ds), words)
		return ds
	}
	p.present = store(kneeKind, "20250601", "left knee AP", "")
	p.lateral = store(kneeKind, "20250601", "left knee lateral", p.present.Text(tag.StudyInstanceUID))
	p.chest = store(chestKind, "20240505", "chest PA", "")
	for _, prior := range []struct{ date, words string }{
		{date: "20240101", words: "left knee AP"},
		{date: "20200101", words: "left knee AP"},
		{date: "20250101", words: "left knee lateral"},
		{date: "", words: "left knee AP"},
		{date: "20250301", words: "right knee AP"},
	} {
		p.priors = append(p.priors, akintest.UID(store(kneeKind, prior.date, prior.words, "")))
	}
	p.store(t, akintest.Phantom(kneeKind, 100))
	p.Settle("main", p.images)
	return p
}

// expectCards waits for so many cards, and checks their order.
func (b *tab) expectCards(selector string, uids ...string) {
	b.t.Helper()
	b.until(`all(%s).length === %s`, selector, len(uids))
	shown := eval[[]string](b, `all(%s).map((card) => card.dataset.uid)`, selector)
	if !slices.Equal(shown, uids) {
		b.t.Errorf("%s shows %q, want %q", selector, shown, uids)
	}
}

func TestPriorsAreBesideTheImage(t *testing.T) {
	t.Parallel()
	testrig.Tool(t, testrig.Chromium)
	p := storeKneePatient(t)
	t.Run("in OHIF's panel", p.testPanel)
	t.Run("on the case page", p.testCasePage)
}

func (p *kneePatient) testCasePage(t *testing.T) {
	b := p.visit(t, p.Token, "/case/"+akintest.UID(p.present))
	b.expectCards(priorCards, p.priors[:4]...)
	b.expectCards(studyCards, akintest.UID(p.lateral))
	b.look("priors")

	b.click("button", "Show all 5")
	b.expectCards(priorCards, p.priors...)
	b.see(".caveat", "May be later")
	b.click(priorCards+" .card", "Other side")
	b.see("dialog figcaption", "Other side")
	b.look("priors-side-by-side")
	b.press(kb.Escape)

	// The priors follow the tag.
	b.click("button", "Correct")
	b.press("chest" + kb.Enter)
	b.see("dialog .axes", "Chest")
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.expectCards(priorCards, akintest.UID(p.chest))
}

func (p *kneePatient) testPanel(t *testing.T) {
	testrig.OHIF(t)
	p.installButton()
	b := launchWithWebGL(t)
	b.open(p.viewer.URL + "/viewer?StudyInstanceUIDs=" + p.present.Text(tag.StudyInstanceUID))
	b.see(".cornerstone-canvas", "")
	b.click(`[data-cy="AkinSimilarCases"] button, button[data-cy="AkinSimilarCases"]`, "")
	panel := b.inFrame(p.URL)
	panel.logIn(p.Token)
	panel.expectCards(priorCards, p.priors[:4]...)
	panel.expectCards(studyCards, akintest.UID(p.lateral))
	panel.settle()
	panel.until(`[%s, %s].every((selector) => all(selector)[0].getBoundingClientRect().top < innerHeight)`,
		priorCards, `[aria-label="Similar cases"]`)
	b.picture("priors-ohif")
	if broken := eval[[]string](panel, brokenWords); len(broken) > 0 {
		t.Errorf("in the panel, these break across lines: %q", broken)
	}

	panel.click(priorCards+" .viewer", "Open study")
	b.opened("StudyInstanceUIDs=" + p.Record(p.priors[0]).StudyInstanceUID)
}
