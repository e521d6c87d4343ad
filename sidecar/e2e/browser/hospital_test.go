package browser

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	"os"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/annocerv"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/radiographs/labels"
)

const (
	chest       = "1123-127-500-000"
	hand        = "1121-110-414-700"
	hostileName = `<script>document.title="run"</script><img src=x>`
	hostileID   = `=HYPERLINK("x")`
)

// hospital is an Orthanc with real images, and an Akin that has learnt from them.
type hospital struct {
	*akintest.Akin
	pacs   *testrig.Orthanc
	viewer *viewer
	images int
	// These arrived after the model was approved. The header of disputed calls a chest a hand.
	chest, hand, hostile, disputed api.Record
	// marked has a lesion report. unmarked is a later visit of the same patient, and fresh another patient's.
	marked, unmarked, fresh api.Record
	// Files that Akin has not seen.
	radiographFile, photographFile string
}

// TestInAHospital shares one installation, which takes longer to fill than to test.
func TestInAHospital(t *testing.T) {
	t.Parallel()
	h := openHospital(t)
	t.Run("a reader searches and corrects", h.testReading)
	t.Run("DICOM text stays text", h.testHostileText)
	t.Run("a dropped file is not stored", h.testDroppedFiles)
	t.Run("a lesion is drawn and weighed", h.testDrawing)
	t.Run("a proposal counts only once accepted", h.testProposals)
	t.Run("OHIF", h.testOHIF)
	t.Run("an administrator rolls back and retries", h.testAdministration)
}

func openHospital(t *testing.T) *hospital {
	testrig.Tool(t, testrig.Chromium)
	h := &hospital{pacs: testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false})}
	h.viewer = serveViewer(t, h.pacs)
	h.Akin = akintest.Serve(t, fmt.Sprintf(`report_threshold = 0.5
		[learning]
		automatic = false
		min_images = 20
		[http]
		listen = "127.0.0.1:0"
		allowed_origins = [%q]
		[archives.main]
		kind = "orthanc"
		url = %q
		write_reports = true
		viewer_url = "%[1]s/viewer?StudyInstanceUIDs={study}"`, h.viewer.URL, h.pacs.URL))
	h.storeCervigrams(t)
	h.storeRadiographs(t)
	return h
}

func (h *hospital) store(t *testing.T, ds dicomio.Dataset) string {
	h.pacs.Store(akintest.Encode(t, ds))
	h.images++
	return akintest.UID(ds)
}

func readPicture(path string) image.Image {
	picture, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(path))))
	return must(picture, err)
}

func (h *hospital) storeRadiographs(t *testing.T) {
	files := map[string][]string{}
	for _, row := range must(labels.Read(testrig.Data(t, "irma", "labels.csv"))) {
		files[row.Code.String()] = append(files[row.Code.String()], row.Path)
	}
	// next stores the next unused image of a code, with a header that describes the code in header.
	next := func(code, header, name, id string) string {
		picture := readPicture(files[code][0])
		files[code] = files[code][1:]
		grey := image.NewGray(picture.Bounds())
		draw.Draw(grey, grey.Rect, picture, image.Point{}, draw.Src)
		stated := irma.MustParseCode(header)
		return h.store(t, phantom.Wrap(grey, phantom.Options{
			PatientName:  name,
			PatientID:    id,
			StudyDate:    fmt.Sprintf("202403%02d", 1+h.images%28),
			BodyPart:     irma.BodyPart(stated),
			ViewPosition: irma.ViewPosition(stated),
			Laterality:   string(stated.Side()),
		}))
	}
	for n := range 36 {
		code := []string{chest, hand, "1121-120-200-700"}[n%3]
		next(code, code, "IRMA^Sample", fmt.Sprint("R", n))
	}
	h.Settle("main", h.images)
	h.Run("model", "train")
	h.Run("model", "approve", "1")
	uids := map[*api.Record]string{
		&h.chest:    next(chest, chest, "IRMA^Chest", "C1"),
		&h.hand:     next(hand, hand, "IRMA^Hand", "H1"),
		&h.hostile:  next(chest, chest, hostileName, hostileID),
		&h.disputed: next(chest, hand, "IRMA^Mislabelled", "M1"),
	}
	h.Settle("main", h.images)
	for record, uid := range uids {
		*record = h.Record(uid)
	}
	h.radiographFile = files[hand][0]
}

func (h *hospital) storeCervigrams(t *testing.T) {
	photos := must(annocerv.Read(testrig.Data(t, "annocerv")))
	cases := annocerv.OnePerPatient(annocerv.Recommended(photos))
	store := func(photo annocerv.Photo, patient int, date string) api.Record {
		ds := phantom.WrapPhotograph(cervigram.WorkingCopy(must(photo.Decode())), phantom.Options{
			PatientName:       fmt.Sprint("AnnoCerv^Case ", patient),
			PatientID:         fmt.Sprint("A", patient),
			StudyDate:         date,
			BodyPart:          "CERVIX",
			SeriesDescription: "Acetic acid",
		})
		return h.Record(h.store(t, ds))
	}
	const marked = 10
	for _, photo := range cases[:marked] {
		h.marked = store(photo, photo.Patient, "20230510")
		path := "/instances/" + h.marked.SOPInstanceUID
		akintest.Call[api.Record](h.Akin, "POST "+path+"/markings?author=AnnoCerv", akintest.JSON(t, photo.Marking()))
		akintest.Call[api.Record](h.Akin, "PUT "+path+"/findings", fmt.Appendf(nil, `{"swede_score":%d}`, photo.Swede))
	}
	h.unmarked = store(cases[marked], cases[marked-1].Patient, "20240612")
	h.fresh = store(cases[marked+1], cases[marked+1].Patient, "20240612")
	h.photographFile = cases[marked+2].Path
}

func (h *hospital) token(name, role string) string {
	return strings.TrimSpace(h.Run("token", "create", name, "--role", role, "--grant", "names,cervigrams"))
}

// visit logs a new browser in at an address of the page.
func (h *hospital) visit(t *testing.T, token, route string) *tab {
	b := launch(t)
	b.open(h.URL + "/#" + route)
	b.logIn(token)
	return b
}

func caseRoute(r api.Record) string { return "/case/" + r.SOPInstanceUID + "?archive=" + r.Archive }

// reportsOf returns the reports about an image that Orthanc holds.
func (h *hospital) reportsOf(t *testing.T, r api.Record) (reports []dicomio.Dataset) {
	for _, file := range h.pacs.Reports() {
		if report := akintest.Parse(t, file); akintest.ReportedImage(report) == r.SOPInstanceUID {
			reports = append(reports, report)
		}
	}
	return reports
}
