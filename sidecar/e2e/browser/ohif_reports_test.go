package browser

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// listedReports selects the reports in OHIF's study list.
const listedReports = `[data-cy="study-browser-thumbnail-no-image"]`

const knee = "1111-120-942-700"

// sharedSeriesReport returns a tag's report as the first release wrote it, in one series with the study's others.
func sharedSeriesReport(t *testing.T, image dicomio.Dataset, code string, number int) []byte {
	findings := sr.Findings{
		TrackingID:  "IRMA code",
		TrackingUID: dicomio.NewUID(),
		Evaluations: []sr.Evaluation{{
			Name:  sr.Concept{Value: "IRMA", Scheme: "99AKIN", Meaning: "IRMA code"},
			Value: sr.Concept{Value: code, Scheme: "99IRMA", Meaning: code},
		}},
	}
	file, err := sr.Document{
		Image:             image,
		SeriesUID:         dicomio.DerivedUID("report series", image.Text(tag.StudyInstanceUID)),
		SeriesNumber:      9900,
		SeriesDescription: "Akin (for cataloguing, not diagnosis)",
		InstanceUID:       dicomio.NewUID(),
		InstanceNumber:    number,
		Created:           time.Now().AddDate(0, -1, 0),
		Equipment:         sr.Equipment{Manufacturer: "Akin", Model: "Akin"},
		Content: sr.MeasurementReport[sr.ImageGroup]{
			Title:    sr.Concept{Value: "IRMA-REPORT", Scheme: "99AKIN", Meaning: "Radiograph Classification Report"},
			Observer: sr.Device{UID: dicomio.ImplementationClassUID, Name: "Akin"},
			Groups:   []sr.ImageGroup{{Findings: findings}},
		},
	}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// storeRevisedStudy fills one study, and returns its UID. Each of its series has one image:
//
//  1. a radiograph with a report in the shared series, which has been corrected;
//  2. a radiograph with a report in the shared series, which stands;
//  3. a photograph that has been marked twice, the second time with a triangle;
//  4. a photograph whose marking has been withdrawn.
func (h *hospital) storeRevisedStudy(t *testing.T) string {
	remarked, marking := akintest.Cervigram(1)
	unmarked, otherMarking := akintest.Cervigram(2)
	images := []dicomio.Dataset{akintest.Phantom(5, 1), akintest.Phantom(2, 1), remarked, unmarked}
	var paths []string
	for n := range images {
		images[n].Copy(images[0], tag.PatientID, tag.StudyInstanceUID)
		images[n].Set(tag.SeriesNumber, n+1)
		paths = append(paths, "/instances/"+h.Record(h.store(t, images[n])).SOPInstanceUID)
	}
	h.pacs.Store(sharedSeriesReport(t, images[0], chest, 1))
	h.pacs.Store(sharedSeriesReport(t, images[1], hand, 2))
	h.Await("main", "the shared series", func(s api.ArchiveStatus) bool { return s.ReportsSent == 2 })

	change := func(route string, body []byte) api.Record {
		changed := akintest.Call[api.Record](h.Akin, route, body)
		h.Settle("main", len(images))
		return changed
	}
	change("PUT "+paths[0]+"/correction", akintest.JSON(t, api.Correction{Code: knee}))
	change("POST "+paths[2]+"/markings", akintest.JSON(t, marking))
	triangle := cervigram.Polygon{{X: 100, Y: 100}, {X: 300, Y: 100}, {X: 200, Y: 300}}
	marking.Regions = []cervigram.Region{{Type: "polyp", Polygon: triangle}}
	marking.Cervix = nil
	change("POST "+paths[2]+"/markings", akintest.JSON(t, marking))
	marked := change("POST "+paths[3]+"/markings", akintest.JSON(t, otherMarking))
	change(fmt.Sprint("DELETE ", paths[3], "/markings/", marked.Cervigram.Markings[0].ID), nil)
	return images[0].Text(tag.StudyInstanceUID)
}

// openListedReport opens the report whose entry in OHIF's study list holds a text, and waits for more texts in it.
func (b *tab) openListedReport(entry string, texts ...string) {
	b.t.Helper()
	b.until(`all(%s, %s).map((e) => e.dispatchEvent(new MouseEvent("dblclick", {bubbles: true}))).length === 1`,
		listedReports, entry)
	for _, text := range texts {
		b.see(`[data-cy="viewport-pane"]`, text)
	}
}

// untilDrawn is [tab.until] for the outlines in OHIF. It resizes the window now and then, because OHIF may draw
// a cached image before it has chosen the report's outlines, and then does not draw again by itself.
func (b *tab) untilDrawn(format string, args ...any) {
	b.t.Helper()
	expression := script(format, args)
	narrower := false
	// OHIF puts its drawing off for as long as the size keeps changing, so each pause is longer than the last.
	pause := time.Second
	nextResize := time.Now().Add(pause)
	testrig.Eventually(b.t, format, func() bool {
		drawn, _ := try[bool](b, expression)
		if drawn || time.Now().Before(nextResize) {
			return drawn
		}
		narrower = !narrower
		if narrower {
			b.do(chromedp.EmulateViewport(width-20, height))
		} else {
			b.do(chromedp.EmulateViewport(width, height))
		}
		pause += time.Second
		nextResize = time.Now().Add(pause)
		return false
	})
}

func TestOHIFOpensThePresentReportOfEachImage(t *testing.T) {
	t.Parallel()
	testrig.OHIF(t)
	h := &hospital{pacs: testrig.StartOrthanc(t, nil)}
	h.viewer = serveViewer(t, h.pacs)
	const archive = "[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true\n"
	h.Akin = akintest.Serve(t, fmt.Sprintf(archive, h.pacs.URL)+akintest.CervigramRule)
	study := h.storeRevisedStudy(t)
	b := launchWithWebGL(t)

	openStudy := func(reports int) {
		b.open(h.viewer.URL + "/viewer?StudyInstanceUIDs=" + study)
		// A report that replaces an image which is still loading gets a viewport one pixel wide.
		b.see(`[data-cy="viewport-pane"]`, "W:")
		b.until(`all(%s).length === %s`, listedReports, reports)
	}
	openPresentReports := func(pictures string) {
		b.openListedReport("S1/I1 v2: ", knee, `series 1, image 1, "Synthetic knee"`, "supersedes", "not diagnosis")
		b.picture(pictures + "-tag")
		b.openListedReport("S4/I1 v2: withdrawn marking", "Withdrawal of a Marking", "series 4, image 1")
		b.picture(pictures + "-withdrawal")
		b.openListedReport("S3/I1 v2: marking")
		// The triangle is the only outline. Its first corner is repeated at the end.
		b.untilDrawn(`all(".svg-layer :is(polyline, path)")
			.filter((e) => e.getBBox().width > 100 && e.getBBox().height > 100)
			.map((e) => (e.getAttribute("points") ?? e.getAttribute("d")).match(/[\d.]+/g).length / 2)
			.join() === "4"`)
		b.picture(pictures + "-marking")
	}

	// OHIF as it comes lists the shared series, and each later report with its version.
	h.configureViewer("")
	openStudy(6)
	openPresentReports("ohif-plain")

	// With Akin's script it lists one report for each image, even for the second in the shared series.
	h.installButton()
	openStudy(4)
	b.openListedReport("S2/I1", hand)
	b.picture("ohif-script-shared")
	openPresentReports("ohif-script")
}
