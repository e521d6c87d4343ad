package browser

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// similar returns the UIDs of the cases that the API finds for an image, with further parameters in query.
func (h *hospital) similar(r api.Record, query string) (uids []string) {
	route := "GET /instances/" + r.SOPInstanceUID + "/similar?k=12" + query
	for _, result := range akintest.Call[api.Results](h.Akin, route, nil).Results {
		uids = append(uids, result.SOPInstanceUID)
	}
	return uids
}

func (h *hospital) testReading(t *testing.T) {
	b := h.visit(t, h.token("j.okafor", "annotator"), "/worklist")
	b.until(`all(".worklist tbody tr").length === 50`)
	b.click("button", "Show more")
	b.until(`all(".worklist tbody tr").length === %s`, h.images)
	b.set(`[name="kind"]`, "cervigram")
	b.until(`all(".worklist tbody tr").length === 12`)
	b.look("worklist-cervigrams")
	b.set(`[name="from"]`, "2031-01-01")
	b.see(".empty", "No image passes the filters")
	b.look("worklist-nothing")

	b.goTo("/worklist?anatomy=5&from=2024-03-20")
	b.see(".worklist tr", "Reported")
	b.look("worklist")
	b.click("a", "Header disagrees")
	b.until(`all(".worklist tbody tr").map((row) => row.dataset.uid).join() === %s`, h.disputed.SOPInstanceUID)
	b.click(".worklist a", "")
	b.see(".notice", "BodyPartExamined says “HAND”")
	b.see(".support .card", "Chest")
	shown := b.results()
	if want := h.similar(h.disputed, ""); !slices.Equal(shown, want) {
		t.Errorf("the page shows %v, and the API finds %v", shown, want)
	}
	b.see(`a[href$="StudyInstanceUIDs=`+h.disputed.StudyInstanceUID+`"]`, "Open in the viewer")
	b.look("case")

	b.click(".card", "")
	b.press(kb.ArrowRight)
	b.see("span", "2 of 12")
	b.until(`all("img").filter((img) => img.naturalWidth > 128).length === 2`)
	b.look("compare")
	b.press(kb.Escape)
	b.click("summary", "Filters")
	b.set(`[name="anatomy"]`, "41")
	shown = b.results()
	if want := h.similar(h.disputed, "&code=*-*-41"); !slices.Equal(shown, want) {
		t.Errorf("among hands the page shows %v, and the API finds %v", shown, want)
	}

	b.click("button", "Correct")
	b.press("chest" + kb.Enter + "PA" + kb.Enter)
	b.see("dialog .axes", "Chest")
	b.see("dialog .axes", "Posteroanterior")
	b.press("left knee lateral" + kb.Enter)
	b.see("dialog .axes", "Left knee")
	b.see("dialog .axes", "Lateral")
	b.press("left thigh" + kb.Enter)
	b.see("#terms", "the IRMA code cannot state")
	b.see("dialog .axes", "Left knee")
	b.set(`[role="combobox"]`, "")
	b.press("1111-110-414-700")
	b.set(`[role="combobox"]`, "")
	b.press("chest")
	b.look("picker")
	b.press(kb.Enter + kb.Enter + "unspecified biosystem" + kb.Enter)
	if h.Record(h.disputed.SOPInstanceUID).Annotation.CorrectedBy != "" || !eval[bool](b, `all("#terms").length === 1`) {
		t.Fatal("Enter alone saved the tag")
	}
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.see(".tagged", "corrected by j.okafor")
	b.see(".badge", "Reported")
	b.look("case-corrected")
	reports := h.reportsOf(t, h.disputed)
	namesReader := func(report dicomio.Dataset) bool {
		return bytes.Contains(akintest.Encode(t, report), []byte("j.okafor"))
	}
	overrulesHeader := func(report dicomio.Dataset) bool {
		return akintest.CodeValue(report, "HEADER") == "DIFFERS-A" && !namesReader(report)
	}
	isCorrection := func(report dicomio.Dataset) bool {
		return akintest.CodeValue(report, "IRMA") == "1111-110-500-000" && namesReader(report)
	}
	hasBoth := slices.ContainsFunc(reports, overrulesHeader) && slices.ContainsFunc(reports, isCorrection)
	if len(reports) != 2 || !hasBoth {
		t.Errorf("Orthanc has %d reports of the image, and must have the model's and the correction", len(reports))
	}

	h.Run("token", "revoke", "j.okafor")
	b.click("a", "Worklist")
	b.see(".login", "Your session has ended")
}

func (h *hospital) testHostileText(t *testing.T) {
	b := h.visit(t, h.token("reader", "reader"), caseRoute(h.hostile))
	unharmed := func() {
		t.Helper()
		const noMarkupAdded = `document.scripts.length === 1
			&& !document.querySelector('[src="x"]')
			&& document.title.endsWith("Akin")`
		if !eval[bool](b, noMarkupAdded) {
			t.Error("a patient's name became markup")
		}
	}
	b.see("h1", hostileName)
	b.results()
	unharmed()
	b.look("case-hostile-name")
	if eval[int](b, `all("button", "Correct").length + all("a", "Administration").length`) != 0 {
		t.Error("a reader is offered what the API would refuse")
	}
	b.click("a", "Worklist")
	b.see(".worklist td", hostileName)
	unharmed()

	dir := t.TempDir()
	allowDownloads := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}
	must(chromedp.Call(b.ctx, browser.SetDownloadBehavior, allowDownloads))
	b.click("button", "Export CSV")
	var table []byte
	testrig.Eventually(t, "the download", func() bool {
		table, _ = os.ReadFile(filepath.Join(dir, "akin-worklist.csv"))
		return len(table) > 0
	})
	rows := must(csv.NewReader(bytes.NewReader(table)).ReadAll())
	at := slices.IndexFunc(rows, func(row []string) bool { return row[1] == h.hostile.SOPInstanceUID })
	if len(rows) != h.images+1 || !slices.Equal(rows[at][4:6], []string{"'" + hostileID, hostileName}) {
		t.Errorf("the table has %d rows, among them %q", len(rows), rows[at])
	}
}

func (h *hospital) testDroppedFiles(t *testing.T) {
	b := h.visit(t, h.Token, "/search")
	b.set(`[name="words"]`, "acetowhite")
	b.click("button", "Find")
	b.see(".card", "Acetowhite")
	b.look("search")

	b.drop("hand.png", must(os.ReadFile(h.radiographFile)))
	b.see(".meaning", "and")
	if nearest := h.Record(b.results()[0]); !strings.Contains(nearest.Meaning, "hand") {
		t.Errorf("the nearest case to a hand is %q", nearest.Meaning)
	}
	b.look("search-radiograph")
	b.drop("cervix.jpg", must(os.ReadFile(h.photographFile)))
	b.click("button", "Propose")
	b.click("button", "Accept")
	if nearest := h.Record(b.results()[0]); nearest.Cervigram == nil {
		t.Errorf("the nearest case to a cervigram is a %s", nearest.Kind)
	}
	b.look("search-cervigram")
	b.drop("letter.txt", []byte("Dear colleague"))
	b.see(`[role="alert"]`, "")
	b.look("search-failing")
	if images := h.Status().Images; images != h.images {
		t.Errorf("Akin has %d images, and had %d", images, h.images)
	}
}
