package record

import (
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

func TestWorkOnADeletedPatientsImageDoesNotRecreateThePatient(t *testing.T) {
	t.Parallel()
	h := open(t, reportEveryTag(t))
	radiograph := akintest.Phantom(chest, 1)
	photograph, marking := akintest.Cervigram(1)
	h.storeReported(radiograph)
	h.store(photograph)
	// With no server running, Akin cannot have noticed the deletions when the work is done.
	h.Stop()
	h.delete(radiograph.Text(tag.PatientID))
	h.delete(photograph.Text(tag.PatientID))

	markingFile := testrig.WriteFile(t, t.TempDir(), "marking.json", akintest.JSON(t, marking))
	h.correct(akintest.UID(radiograph))
	h.Run("mark", akintest.UID(photograph), "--marking", markingFile)
	h.Start()
	h.awaitOutbox()

	var patients []string
	h.pacs.Do(http.MethodGet, "/patients", nil, &patients)
	if len(patients) > 0 {
		t.Errorf("Orthanc has the patients %v again", patients)
	}
}

// unfamiliarHand returns a hand as a negative with its rows shuffled, like none that the model has seen.
func unfamiliarHand() dicomio.Dataset {
	drawn := phantom.Draw(phantom.Kinds[hand], 1)
	shuffled := image.NewGray(drawn.Rect)
	rows := rand.New(rand.NewPCG(1, 1)).Perm(drawn.Rect.Dy())
	for y, from := range rows {
		for x := range drawn.Rect.Dx() {
			shuffled.Pix[shuffled.PixOffset(x, y)] = 255 - drawn.GrayAt(x, from).Y
		}
	}
	return phantom.Wrap(shuffled, phantom.Options{})
}

func confidence(t *testing.T, model string, radiograph dicomio.Dataset) float64 {
	path := testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, radiograph))
	out := akintest.Run(t, "annotate", "--model", model, "--format", "json", path)
	return akintest.Decode[[]struct{ Confidence float64 }](t, out)[0].Confidence
}

func TestAReportIsWithdrawnWhenItsImageIsReplacedByOneThatAkinIsUnsureOf(t *testing.T) {
	t.Parallel()
	for name, overwrites := range map[string]bool{"overwritten": true, "deleted and stored": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": overwrites})
			reported := akintest.Phantom(chest, 1)
			replacement := underUIDsOf(reported, unfamiliarHand())
			replacement.Copy(reported, tag.PatientID, tag.PatientName)
			model := akintest.PhantomModel(t)
			sure := confidence(t, model, reported)
			unsure := confidence(t, model, replacement)
			if sure <= unsure {
				t.Fatalf("the model's confidence is %v in the chest, and %v in the hand", sure, unsure)
			}
			h := openBeside(t, pacs, fmt.Sprintf("model = %q\nreport_threshold = %v\n", model, (sure+unsure)/2))
			uid := h.storeReported(reported)

			if !overwrites {
				h.delete(uid)
			}
			h.pacs.Store(akintest.Encode(t, replacement))

			h.expectStanding(uid, aWithdrawal)
			if got := h.Record(uid); got.Held == nil || got.Held.Reason != "unsure" || !got.Report.IsWithdrawal {
				t.Errorf("the record has the report %+v, held by %+v", got.Report, got.Held)
			}
			if shown := h.Run("show", uid); !strings.Contains(shown, "withdrawal of the earlier report") {
				t.Errorf("akin show prints:\n%s", shown)
			}
		})
	}
}

func TestACodeThatStatesNothingIsNoCorrection(t *testing.T) {
	t.Parallel()
	h := open(t, reportEveryTag(t))
	uid := h.storeReported(akintest.Phantom(chest, 1))

	if result := h.Command("correct", uid, "****-***-***-***"); result.Code == 0 {
		t.Errorf("it is accepted: %+v", result)
	}
	h.Settle("main", 1)
	h.expectReports(1)
}

func TestConfirmingAReportedTagWritesAReportInThePersonsName(t *testing.T) {
	t.Parallel()
	h := open(t, reportEveryTag(t))
	uid := h.storeReported(akintest.Phantom(chest, 1))
	code := h.Record(uid).Annotation.Code

	h.Run("correct", uid, code, "--by", radiologist)
	h.expectStanding(uid, code+" by "+radiologist)
}

func TestAReportThatIsDeletedInTheArchiveIsNoLongerSent(t *testing.T) {
	t.Parallel()
	h := open(t, reportEveryTag(t))
	uid := h.storeReported(akintest.Phantom(chest, 1))
	sent := h.Record(uid).Report

	h.delete(sent.SOPInstanceUID)
	h.Run("reconcile", "main")
	if got := h.Record(uid).Report; got.State != "failed" || !strings.Contains(got.Error, "no longer holds") {
		t.Errorf("the report is %+v", got)
	}
	h.expectReports(0)

	h.Run("failures", "retry")
	h.expectStanding(uid, sent.Code)
}

func TestAProxysEmptyAnswerDoesNotCountAsSent(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	address, err := url.Parse(pacs.URL)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(address)
	// Orthanc drops idle connections without notice.
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	storePaths := []string{"/instances", "/dicom-web/studies"}
	var mended atomic.Bool
	var swallowed atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stores := r.Method == http.MethodPost && slices.Contains(storePaths, r.URL.Path)
		if stores && !mended.Load() {
			swallowed.Add(1)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	h := &hospital{t: t, pacs: pacs, Akin: akintest.Serve(t, reportEveryTag(t)+archiveAt("orthanc", proxy.URL))}

	uid := h.store(akintest.Phantom(chest, 1))
	testrig.Eventually(t, "a second attempt", func() bool { return swallowed.Load() > 1 })
	if got := h.Record(uid).Report; got.State == "sent" {
		t.Errorf("the report is %+v", got)
	}
	mended.Store(true)
	h.expectStanding(uid, h.Record(uid).Annotation.Code)
}

func TestTwoInstallationsWriteOneReportForAnImage(t *testing.T) {
	t.Parallel()
	settings := reportEveryTag(t)
	first := open(t, settings)
	second := openBeside(t, first.pacs, settings)
	uid := first.store(akintest.Phantom(chest, 1))
	first.Settle("main", 1)
	second.Settle("main", 1)
	first.expectReports(1)

	first.correct(uid)
	testrig.Eventually(t, "the other to read the correction", func() bool {
		return second.Record(uid).Annotation.CorrectedBy == radiologist
	})
	first.Settle("main", 1)
	second.Settle("main", 1)
	first.expectStanding(uid, theCorrection)
	first.expectReports(2)
}

func TestABackfillWithReportsCoversImagesFromBeforeTheApproval(t *testing.T) {
	t.Parallel()
	const images = 24
	h := open(t, "report_threshold = 0\n[learning]\nautomatic = false\nmin_images = 20\n")
	kinds := []int{chest, hand, knee}
	for n := range images {
		h.pacs.Store(akintest.Encode(t, akintest.Phantom(kinds[n%len(kinds)], n)))
	}
	h.Settle("main", images)
	h.Run("model", "train")
	h.Run("model", "approve", "1")
	h.expectReports(0)

	h.Run("backfill", "main", "--write-reports")
	h.expectReports(images)
	if got := h.Settle("main", images); got.ReportsSent != images {
		t.Errorf("the status is %+v", got)
	}
}
