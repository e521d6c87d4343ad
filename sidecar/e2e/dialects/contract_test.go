package dialects

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/pacstest"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/api"
)

// pacs is an archive under test, as its own staff would use it.
type pacs struct {
	// settings are the lines of its table in Akin's configuration.
	settings string
	// hasChangeFeed tells that Akin follows it without poll_every.
	hasChangeFeed bool

	store   func(file []byte)
	delete  func(image dicomio.Dataset)
	reports func() [][]byte
	// misbehave sets off the passing faults that this make of archive has.
	misbehave func()
}

// realOrthanc starts Orthanc, to be reached as an archive of one kind.
func realOrthanc(t *testing.T, kind string) pacs {
	if kind != "orthanc" {
		// Other tests reach Orthanc in these ways, and CI has little time.
		testrig.Slow(t)
	}
	port := testrig.FreePort(t)
	server := testrig.StartOrthanc(t, testrig.OrthancNode(port, testrig.FreePort(t), nil))
	address := map[string]string{
		"orthanc":  fmt.Sprintf("url = %q", server.URL),
		"dicomweb": fmt.Sprintf("url = %q", server.URL+"/dicom-web"),
		"dimse":    fmt.Sprintf("url = 'dicom://127.0.0.1:%d'\nae_title = 'ORTHANC'", port),
	}
	return pacs{
		settings:      fmt.Sprintf("kind = %q\n%s\n", kind, address[kind]),
		hasChangeFeed: kind == "orthanc",
		store:         func(file []byte) { server.Store(file) },
		delete: func(image dicomio.Dataset) {
			id := orthanc.InstanceID(
				image.Text(tag.PatientID),
				image.Text(tag.StudyInstanceUID),
				image.Text(tag.SeriesInstanceUID),
				akintest.UID(image),
			)
			server.Do(http.MethodDelete, "/instances/"+id, nil, nil)
		},
		reports:   server.Reports,
		misbehave: func() {},
	}
}

func standIn(archive *pacstest.Archive, settings string) pacs {
	return pacs{
		settings: settings,
		store:    archive.Store,
		delete:   func(image dicomio.Dataset) { archive.Delete(akintest.UID(image)) },
		reports:  archive.Reports,
		misbehave: func() {
			archive.ExpireTokens()
			archive.BeBusy(1)
			archive.LoseNextAnswer()
		},
	}
}

func TestContract(t *testing.T) {
	t.Parallel()
	archives := map[string]func(*testing.T) pacs{
		"dcm4chee by DIMSE": func(t *testing.T) pacs {
			archive := pacstest.Start(t, pacstest.Dcm4chee)
			return standIn(archive, archive.StartDIMSE())
		},
	}
	for _, kind := range []string{"orthanc", "dicomweb", "dimse"} {
		archives["Orthanc as "+kind] = func(t *testing.T) pacs { return realOrthanc(t, kind) }
	}
	for _, dialect := range pacstest.Dialects {
		archives[dialect.Name] = func(t *testing.T) pacs {
			archive := pacstest.Start(t, dialect)
			return standIn(archive, archive.Settings())
		}
	}

	model := akintest.PhantomModel(t)
	for name, start := range archives {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &contract{t: t, pacs: start(t), model: model}
			c.akin = akintest.Install(t, c.configuration("0"))
			existing := c.checkBackfill()
			c.checkReconciliation(existing)
			c.checkPollingAndReports(len(existing))
		})
	}
}

// contract is one run of what Akin must do beside any archive.
type contract struct {
	t     *testing.T
	pacs  pacs
	model string
	akin  *akintest.Akin
	// stored counts the images that have been made.
	stored int
}

func (c *contract) configuration(pollEvery string) string {
	text := fmt.Sprintf("model = %q\nreport_threshold = 0\n[archives.main]\nwrite_reports = true\n", c.model)
	if !c.pacs.hasChangeFeed {
		text += fmt.Sprintf("poll_every = %q\n", pollEvery)
	}
	return text + c.pacs.settings
}

// store gives the archive an image of a new patient.
func (c *contract) store(studyDate string) dicomio.Dataset {
	c.stored++
	image := akintest.Phantom(c.stored%3, c.stored)
	image.Set(tag.PatientID, fmt.Sprint(c.stored))
	image.Set(tag.StudyDate, studyDate)
	c.pacs.store(akintest.Encode(c.t, image))
	return image
}

// checkBackfill stores more studies than dcm4chee's maximum, in all and on one day, and one without a date.
func (c *contract) checkBackfill() (existing []dicomio.Dataset) {
	for _, date := range []string{"20190305", "", "20240131", "20240131", "20240131", "20240131"} {
		existing = append(existing, c.store(date))
	}
	if diagnosis := c.akin.Run("doctor"); !strings.Contains(diagnosis, "sends an instance") {
		c.t.Errorf("the doctor says:\n%s", diagnosis)
	}
	if got := akintest.RunJSON[map[string]any](c.akin, "backfill", "main", "--from", "2024-01-01"); got["images"] != 4.0 {
		c.t.Errorf("the backfill from a date: %v", got)
	}
	if got := akintest.RunJSON[map[string]any](c.akin, "backfill", "main"); got["images"] != float64(len(existing)) {
		c.t.Errorf("the whole backfill: %v", got)
	}
	return existing
}

// checkReconciliation replaces one image by another while no server runs.
func (c *contract) checkReconciliation(existing []dicomio.Dataset) {
	c.pacs.delete(existing[0])
	c.store("20200607")
	got := akintest.RunJSON[map[string]any](c.akin, "reconcile", "main")
	if got["removed"] != 1.0 || got["found"] != 1.0 {
		c.t.Errorf("the reconciliation: %v", got)
	}
	if reports := len(c.pacs.reports()); reports != 0 {
		c.t.Errorf("%d reports are about images that were listed", reports)
	}
}

func (c *contract) checkPollingAndReports(images int) {
	// The backfill that the first poll would start has been tried already.
	c.akin.Configure(c.configuration("1s") + "existing = 'ignore'\n")
	c.akin.Start()
	c.akin.Settle("main", images)
	var want []string
	if c.pacs.hasChangeFeed {
		// The feed tells of the image that the reconciliation found, and so that gets its report after all.
		c.akin.Await("main", "a report", func(s api.ArchiveStatus) bool { return s.ReportsSent == 1 })
		want = c.reportedImages()
	}

	c.pacs.misbehave()
	for range 2 {
		want = append(want, akintest.UID(c.store(time.Now().Format("20060102"))))
	}
	status := c.akin.Await("main", "the reports", func(s api.ArchiveStatus) bool {
		return s.ReportsSent == len(want) && len(s.Faults) == 0
	})
	slices.Sort(want)
	if got := c.reportedImages(); !slices.Equal(got, want) || status.Failed != 0 || status.Images != images+2 {
		c.t.Errorf("the reports are about %v, and not %v; the status is %+v", got, want, status)
	}
	if strings.Contains(c.akin.Log.String(), "may lack instances") {
		c.t.Error("a listing doubts that it is complete")
	}
}

func (c *contract) reportedImages() []string {
	var uids []string
	for _, file := range c.pacs.reports() {
		uids = append(uids, akintest.ReportedImage(akintest.Parse(c.t, file)))
	}
	slices.Sort(uids)
	return uids
}
