package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// folderReports returns the reports in a folder archive, by their UIDs.
func folderReports(t *testing.T, dir string) map[string]dicomio.Dataset {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "akin-reports", "*", "*.dcm"))
	reports := map[string]dicomio.Dataset{}
	for _, path := range paths {
		object, err := dicomio.ReadFile(path)
		must(t, err)
		reports[akintest.UID(object.Dataset)] = object.Dataset
	}
	return reports
}

// predecessor returns the UID of the report that a report replaces.
func predecessor(report dicomio.Dataset) string {
	series := report.Item(tag.PredecessorDocumentsSequence).Item(tag.ReferencedSeriesSequence)
	return series.Item(tag.ReferencedSOPSequence).Text(tag.ReferencedSOPInstanceUID)
}

func TestFolderArchiveFollowsItsFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := akintest.Serve(t, reportEveryTag(akintest.PhantomModel(t))+folderArchive(dir))
	img, other := akintest.Phantom(hand, 1), akintest.Phantom(1, 1)
	uid := akintest.UID(img)
	whole := akintest.Encode(t, img)

	// A copy that stalls halfway is a failure only until it is finished.
	path := testrig.WriteFile(t, dir, "Doe John/1.dcm", whole[:len(whole)/2])
	testrig.WriteFile(t, dir, "2.dcm", akintest.Encode(t, other))
	a.Await("main", "the short file", func(s api.ArchiveStatus) bool { return s.Failed == 1 })
	testrig.WriteFile(t, dir, "Doe John/1.dcm", whole)
	if status := a.Settle("main", 2); status.Failed != 0 || status.ReportsSent != 2 {
		t.Fatalf("got %+v", status)
	}
	first := a.Record(uid).Report

	// Replaced content is tagged again, and its report replaced.
	chest := akintest.Phantom(0, 1)
	chest.Copy(img, tag.SOPInstanceUID, tag.SeriesInstanceUID, tag.StudyInstanceUID, tag.PatientID)
	testrig.WriteFile(t, dir, "Doe John/1.dcm", akintest.Encode(t, chest))
	testrig.Eventually(t, "a second report", func() bool {
		return a.Record(uid).Report.Predecessor == first.SOPInstanceUID
	})
	// A report that is still unsent when it becomes untrue is dropped, so each must be sent before the next change.
	a.Settle("main", 2)

	// A correction replaces it again, once, and survives a move of the file.
	for range 2 {
		a.Run("correct", uid, "1113-120-500-000", "--by", "Radiology QA")
	}
	a.Settle("main", 2)
	moved := filepath.Join(dir, "moved.dcm")
	must(t, os.Rename(path, moved))
	testrig.WriteFile(t, dir, "3.dcm", akintest.Encode(t, akintest.Phantom(3, 1)))
	a.Settle("main", 3)
	record := a.Record(uid)
	reports := folderReports(t, dir)
	last := reports[record.Report.SOPInstanceUID]
	corrected := akintest.CodeValue(last, "IRMA") == "1113-120-500-000" && record.Annotation.CorrectedBy == "Radiology QA"
	chained := predecessor(reports[predecessor(last)]) == first.SOPInstanceUID
	if len(reports) != 5 || !corrected || !chained {
		t.Errorf("%d reports; the record is %+v", len(reports), record.Annotation)
	}

	// A folder that is suddenly empty is taken to be unmounted, not deleted.
	must(t, os.Rename(dir, dir+".away"))
	must(t, os.Mkdir(dir, 0o700))
	unmounted := func(s api.ArchiveStatus) bool { return strings.Contains(s.Faults["change feed"], "mounted") }
	if status := a.Await("main", "the fault", unmounted); status.Images != 3 {
		t.Errorf("got %+v", status)
	}
	must(t, os.Remove(dir))
	must(t, os.Rename(dir+".away", dir))

	must(t, os.Remove(moved))
	a.Settle("main", 2)
	copies, _ := filepath.Glob(filepath.Join(a.Data(), "images", "*", "*"))
	if a.Try("GET /instances/"+uid, nil).Status != http.StatusNotFound || len(copies) != 2 {
		t.Errorf("the deleted image remains; %d working copies", len(copies))
	}
	if strings.Contains(a.Log.String(), "Doe") {
		t.Errorf("the log names a patient's folder:\n%s", &a.Log)
	}
}

func TestDoubtfulTagsWaitForReview(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	model := filepath.Join(t.TempDir(), "model.akin")
	akintest.Run(t, "train", "--labels", akintest.PhantomLabels(t, 12), "--out", model, "--encoder", "none")
	a := akintest.Serve(t, fmt.Sprintf("model = %q\n", model)+folderArchive(dir))
	plain := akintest.Phantom(hand, 1)
	mislabelled := akintest.Phantom(hand, 2)
	mislabelled.Set(tag.BodyPartExamined, "CHEST")
	noise := akintest.Phantom(hand, 3)
	pixels := make([]byte, len(noise.Bytes(tag.PixelData)))
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	noise.Set(tag.PixelData, pixels)
	for _, img := range []dicomio.Dataset{plain, mislabelled, noise} {
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
	}
	a.Settle("main", 3)
	reports := folderReports(t, dir)
	ofPlain := a.Record(akintest.UID(plain)).Report
	ofMislabelled := a.Record(akintest.UID(mislabelled)).Report
	if len(reports) != 2 || ofPlain == nil || ofMislabelled == nil {
		t.Fatalf("%d reports, want one of each hand and none of the noise", len(reports))
	}
	overruling := reports[ofMislabelled.SOPInstanceUID]
	saysHand := akintest.CodeValue(overruling, "IRMA-A") == akintest.CodeValue(reports[ofPlain.SOPInstanceUID], "IRMA-A")
	if !saysHand || akintest.CodeValue(overruling, "HEADER") != "DIFFERS-A" {
		t.Errorf("the hand whose header says chest is reported as %s, or without a word of its header", ofMislabelled.Code)
	}
	for command, img := range map[string]dicomio.Dataset{"review": noise, "audit": mislabelled} {
		rows := readCSV(t, a.Run(command, "--format", "csv"))
		if len(rows) != 2 || rows[1][0] != akintest.UID(img) {
			t.Errorf("%s lists %q", command, rows)
		}
		a.Run("correct", akintest.UID(img), "1111-110-414-700")
		rows = readCSV(t, a.Run(command, "--format", "csv"))
		if len(rows) != 1 {
			t.Errorf("after a correction, %s lists %q", command, rows)
		}
	}
	if status := a.Settle("main", 3); status.ReportsSent != 4 {
		t.Errorf("got %+v", status)
	}
}

func TestImageThatIsSentAgainKeepsItsReportsTrue(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := akintest.Serve(t, reportEveryTag(akintest.PhantomModel(t))+folderArchive(dir))
	// An entry that cannot be read must not hold up the others.
	must(t, os.Symlink("loop", filepath.Join(dir, "loop")))
	img := akintest.Phantom(0, 1)
	uid := akintest.UID(img)
	path := testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, img))
	a.Settle("main", 1)
	a.Run("correct", uid, "1113-120-500-000")
	a.Settle("main", 1)

	// The model does not overrule the person when the image comes back.
	must(t, os.Remove(path))
	a.Settle("main", 0)
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, img))
	status := a.Settle("main", 1)
	if a.Record(uid).Code != "1113-120-500-000" || len(folderReports(t, dir)) != 2 || status.Failed != 1 {
		t.Errorf("got %s, %d reports, %+v", a.Record(uid).Code, len(folderReports(t, dir)), status)
	}

	// Sent again for another patient, it gets a report in that patient's name. No server need be running.
	a.Stop()
	img.Set(tag.PatientID, "another")
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, img))
	a.Run("reconcile", "main")
	record := akintest.RunJSON[api.Record](a, "show", uid)
	a.Start()
	a.Settle("main", 1)
	latest := folderReports(t, dir)[record.Report.SOPInstanceUID]
	if got := latest.Text(tag.PatientID); got != "another" {
		t.Errorf("the latest report is of patient %q", got)
	}
}

func TestUnsentReportIsWithdrawnWhenItsImageIsReplacedByADoubtfulOne(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	tagging := fmt.Sprintf("model = %q\nreport_threshold = 0.01\n", akintest.PhantomModel(t))
	a := akintest.Serve(t, tagging+remoteArchive("orthanc", pacs.URL))
	img := akintest.Phantom(hand, 1)
	// The report of a pushed image waits until Orthanc has the image.
	must(t, akintest.CStore(t, a.DICOM(), "CR1", img))
	report := a.Record(akintest.UID(img)).Report
	if report == nil || report.State != "pending" {
		t.Fatalf("got %+v", report)
	}
	img.Set(tag.PixelData, make([]byte, len(img.Bytes(tag.PixelData))))
	must(t, akintest.CStore(t, a.DICOM(), "CR1", img))
	testrig.Eventually(t, "the withdrawal", func() bool {
		return a.Record(akintest.UID(img)).Report.State == "withdrawn"
	})
}
