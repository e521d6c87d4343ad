package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/labels"
)

// realImages trains a model on some of the IRMA images, and wraps 24 others as CR objects, two to a study.
func realImages(t *testing.T) (model string, images []dicomio.Dataset) {
	rows, err := labels.Read(testrig.Data(t, "irma", "labels.csv"))
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"Müller^Jörg", "山田^太郎"}
	depths := []int{8, 12, 16}
	training := []string{"file,code"}
	var options phantom.Options
	for n, row := range rows {
		if row.Fold != "0" && n%6 == 0 {
			training = append(training, row.Path+","+row.Code.String())
		}
		i := len(images)
		if row.Fold == "0" && n%4 == 0 && i < 24 {
			if i%2 == 0 {
				options = phantom.Options{PatientID: fmt.Sprint("P", i), PatientName: names[i/2%2], StudyUID: dicomio.NewUID()}
			}
			options.BitsStored = depths[i%len(depths)]
			options.Monochrome1 = i%4 == 1
			img, err := intake.Load(row.Path)
			if err != nil {
				t.Fatal(err)
			}
			images = append(images, phantom.Wrap(img.Grey, options))
		}
	}
	if len(images) < 20 {
		t.Fatalf("only %d images", len(images))
	}
	model = filepath.Join(t.TempDir(), "irma.akin")
	list := testrig.WriteFile(t, t.TempDir(), "labels.csv", []byte(strings.Join(training, "\n")))
	akintest.Run(t, "train", "--labels", list, "--out", model, "--encoder", "none")
	return model, images
}

// checkOneReportEach checks Orthanc's reports against the images, and each image's similar cases.
func checkOneReportEach(t *testing.T, a *akintest.Akin, pacs *testrig.Orthanc, images []dicomio.Dataset) {
	t.Helper()
	reports := map[string][]dicomio.Dataset{}
	studies := map[string]bool{}
	seriesOfReports := map[string]bool{}
	for _, file := range pacs.Reports() {
		testrig.CheckIOD(t, file)
		report := akintest.Parse(t, file)
		image := akintest.ReportedImage(report)
		reports[image] = append(reports[image], report)
	}
	for _, img := range images {
		uid := akintest.UID(img)
		study := img.Text(tag.StudyInstanceUID)
		if len(reports[uid]) != 1 {
			t.Fatalf("image %s has %d reports", uid, len(reports[uid]))
		}
		report := reports[uid][0]
		record := a.Record(uid)
		for _, same := range []tag.Tag{tag.StudyInstanceUID, tag.PatientID, tag.PatientName} {
			if report.Text(same) != img.Text(same) {
				t.Errorf("%v is %q in the report, and %q in the image", same, report.Text(same), img.Text(same))
			}
		}
		series := report.Text(tag.SeriesInstanceUID)
		if seriesOfReports[series] {
			t.Errorf("two reports share the series %s", series)
		}
		seriesOfReports[series] = true
		studies[study] = true
		code := akintest.CodeValue(report, "IRMA")
		verification := report.Text(tag.VerificationFlag)
		if code != record.Annotation.Code || verification != "UNVERIFIED" {
			t.Errorf("the report says %s, %s; the record %s", code, verification, record.Annotation.Code)
		}
		if strings.HasPrefix(record.Annotation.Code, "112") {
			t.Errorf("a CR image is tagged %s, as analog", record.Annotation.Code)
		}
		similar := akintest.Call[api.Results](a, "GET /instances/"+uid+"/similar?k=5", nil).Results
		if len(similar) != 5 {
			t.Fatalf("%d similar cases", len(similar))
		}
		for n, found := range similar {
			if found.StudyInstanceUID == study || found.Distance < similar[max(n-1, 0)].Distance {
				t.Errorf("result %d is of the query's patient, or out of order: %+v", n, similar)
			}
		}
	}
	var counts struct{ CountStudies, CountInstances int }
	pacs.Do(http.MethodGet, "/statistics", nil, &counts)
	if counts.CountStudies != len(studies) || counts.CountInstances != 2*len(images) {
		t.Errorf("Orthanc holds %+v for %d images in %d studies", counts, len(images), len(studies))
	}
}

func startNATS(t *testing.T) *server.Server {
	options := &server.Options{
		Host:      "127.0.0.1",
		Port:      server.RANDOM_PORT,
		JetStream: true,
		StoreDir:  t.TempDir(),
		NoSigs:    true,
	}
	s, err := server.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	testrig.Eventually(t, "NATS", func() bool { return s.ReadyForConnections(time.Second) })
	return s
}

// publisher returns a plain NATS client's publish, which waits for the stream's acknowledgement.
func publisher(t *testing.T, url string) func(subject, body string) {
	conn, err := nats.Connect(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return func(subject, body string) {
		if _, err := conn.Request(subject, []byte(body), time.Minute); err != nil {
			t.Fatal(err)
		}
	}
}

func eventBody(ds dicomio.Dataset) string {
	return fmt.Sprintf(`{"version": 1, "study_instance_uid": %q, "series_instance_uid": %q, "sop_instance_uid": %q}`,
		ds.Text(tag.StudyInstanceUID), ds.Text(tag.SeriesInstanceUID), akintest.UID(ds))
}

func TestRadiographsInOrthancComeBackTagged(t *testing.T) {
	model, images := realImages(t)

	t.Run("by the change feed", func(t *testing.T) {
		pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": true})
		a := akintest.Serve(t, reportEveryTag(model)+remoteArchive("orthanc", pacs.URL))
		for _, img := range images {
			pacs.Store(akintest.Encode(t, img))
		}
		a.Settle("main", len(images))

		// Stored again while Akin is down: the events repeat after its restart.
		a.Stop()
		last := akintest.Phantom(0, 1)
		for _, img := range append(images[:6:6], last) {
			pacs.Store(akintest.Encode(t, img))
		}
		a.Start()
		if status := a.Settle("main", len(images)+1); status.Failed+status.Skipped > 0 {
			t.Errorf("Akin's own reports caused work: %+v", status)
		}
		checkOneReportEach(t, a, pacs, append(images, last))
	})

	t.Run("by an outside NATS client", func(t *testing.T) {
		pacs := testrig.StartOrthanc(t, nil)
		broker := startNATS(t)
		outsideNATS := fmt.Sprintf("[nats]\nurl = %q", broker.ClientURL())
		a := akintest.Serve(t, reportEveryTag(model)+remoteArchive("dicomweb", pacs.URL+"/dicom-web")+outsideNATS)
		publish := publisher(t, broker.ClientURL())
		for _, img := range images {
			pacs.Store(akintest.Encode(t, img))
			publish("pacs.main.instance.stored", eventBody(img))
			publish("pacs.main.instance.stored", eventBody(img))
		}
		a.Settle("main", len(images))
		checkOneReportEach(t, a, pacs, images)
	})
}

func TestBadInputIsRecordedAndDoesNotStopTheQueue(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	listen := akintest.FreeAddress(t)
	a := akintest.Serve(t, fmt.Sprintf(`[nats]
		listen = %q
		credentials = 'pacs:secret'
		[archives.main]
		kind = 'dicomweb'
		url = %q`, listen, pacs.URL+"/dicom-web"))
	if conn, err := nats.Connect(listen); err == nil {
		conn.Close()
		t.Error("the embedded server lets in a client without credentials")
	}
	publish := publisher(t, "nats://pacs:secret@"+listen)
	const stored = "pacs.main.instance.stored"

	causes := map[string]string{"event 1": "JSON", "event 2": "sop_instance_uid"}
	publish(stored, "not JSON")
	publish(stored, `{"version":1,"study_instance_uid":"1","series_instance_uid":"2","sop_instance_uid":"../../system"}`)
	for cause, spoil := range map[string]func(*dicomio.Dataset){
		"no pixel data":         func(ds *dicomio.Dataset) { ds.Delete(tag.PixelData) },
		"broken":                func(ds *dicomio.Dataset) { ds.Set(tag.Rows, 4000) },
		"FOR PROCESSING":        func(ds *dicomio.Dataset) { ds.Set(tag.PresentationIntentType, "FOR PROCESSING") },
		"quality-control image": func(ds *dicomio.Dataset) { ds.Set(tag.QualityControlImage, "YES") },
	} {
		img := akintest.Phantom(0, 1)
		spoil(&img)
		pacs.Store(akintest.Encode(t, img))
		publish(stored, eventBody(img))
		causes[akintest.UID(img)] = cause
	}
	// The archive holds neither of these. The CT is skipped for its SOP class without a fetch, so that is its cause.
	ct, absent := akintest.Phantom(0, 2), akintest.Phantom(0, 3)
	ct.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.2")
	subject, body := event.Event{Archive: "main", Kind: event.Stored, Instance: intake.Name(ct)}.Marshal()
	publish(subject, string(body))
	publish(stored, eventBody(absent))
	causes[akintest.UID(ct)] = "CT Image"
	causes[akintest.UID(absent)] = "does not hold"
	publish("pacs.elsewhere.instance.stored", eventBody(absent))

	good := akintest.Phantom(1, 1)
	pacs.Store(akintest.Encode(t, good))
	publish(stored, eventBody(good))
	if status := a.Settle("main", 1); status.Failed != 5 || status.Skipped != 3 {
		t.Errorf("got %+v", status)
	}
	listed := akintest.RunJSON[api.Failures](a, "failures", "list").Failures
	listed = append(listed, akintest.Call[api.Failures](a, "GET /failures?skipped=true", nil).Failures...)
	for _, failure := range listed {
		if want := causes[failure.Subject]; want == "" || !strings.Contains(failure.Cause, want) {
			t.Errorf("%s: the cause is %q, want %q", failure.Subject, failure.Cause, want)
		}
	}
	if record := a.Record(akintest.UID(good)); record.Annotation != nil || record.Held.Reason != "no_model" {
		t.Errorf("without a model: %+v", record)
	}
	status := a.Run("status")
	if !strings.Contains(status, "there is no model") || !strings.Contains(status, "elsewhere: configuration") {
		t.Errorf("status:\n%s", status)
	}

	pacs.Store(akintest.Encode(t, absent))
	a.Run("failures", "retry")
	if status := a.Settle("main", 2); status.Failed != 4 {
		t.Errorf("after a retry: %+v", status)
	}
}

func TestImagesFromBeforeFirstContactGetNoReportUnasked(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	old, fresh := akintest.Phantom(0, 1), akintest.Phantom(1, 1)
	pacs.Store(akintest.Encode(t, old))
	a := akintest.Serve(t, reportEveryTag(akintest.PhantomModel(t))+remoteArchive("orthanc", pacs.URL))

	// An outage only delays.
	pacs.Stop(syscall.SIGTERM)
	a.Await("main", "the outage to show", func(s api.ArchiveStatus) bool { return s.Faults["change feed"] != "" })
	pacs.Start()
	pacs.Store(akintest.Encode(t, fresh))
	a.Settle("main", 2)
	reports := pacs.Reports()
	if len(reports) != 1 || akintest.ReportedImage(akintest.Parse(t, reports[0])) != akintest.UID(fresh) {
		t.Fatalf("%d reports, want that of the new image", len(reports))
	}
	if record := a.Record(akintest.UID(old)); record.Annotation == nil || record.Held.Reason != "not_asked" {
		t.Errorf("the older image: %+v", record)
	}
	a.Run("report", "--archive", "main")
	a.Run("report", "--archive", "main")
	a.Settle("main", 2)
	if n := len(pacs.Reports()); n != 2 {
		t.Errorf("%d reports once asked", n)
	}

	// With its data folder lost, Akin writes reports that the archive already has.
	a.Stop()
	if err := os.RemoveAll(a.Data()); err != nil {
		t.Fatal(err)
	}
	a.Start()
	a.Settle("main", 2)
	a.Run("report", "--archive", "main")
	if status := a.Settle("main", 2); status.ReportsSent != 2 || len(pacs.Reports()) != 2 {
		t.Errorf("%d reports in Orthanc, %+v", len(pacs.Reports()), status)
	}
}
