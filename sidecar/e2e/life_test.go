package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// These are titles of key object selections (PS3.16, CID 7010). All but the first make one a rejection note.
const (
	titleOfInterest        = "113000"
	titleRejectedForSafety = "113037"
	titleRetentionExpired  = "113039"
)

// rejectionNote returns a key object selection with a title, which names an image.
func rejectionNote(title string, img dicomio.Dataset) dicomio.Dataset {
	var note, name, study, series, instance dicomio.Dataset
	note.Copy(img, tag.PatientID, tag.PatientName, tag.StudyInstanceUID, tag.StudyDate)
	note.Set(tag.SOPClassUID, intake.KeyObjectSelection)
	note.Set(tag.SOPInstanceUID, dicomio.NewUID())
	note.Set(tag.SeriesInstanceUID, dicomio.NewUID())
	note.Set(tag.Modality, "KO")
	name.Set(tag.CodeValue, title)
	name.Set(tag.CodingSchemeDesignator, "DCM")
	note.Set(tag.ConceptNameCodeSequence, name)
	instance.Set(tag.ReferencedSOPInstanceUID, akintest.UID(img))
	series.Set(tag.ReferencedSOPSequence, instance)
	study.Set(tag.ReferencedSeriesSequence, series)
	note.Set(tag.CurrentRequestedProcedureEvidenceSequence, study)
	return note
}

func TestBackfillKeepsToItsDatesAndGetsPastTheArchivesCap(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, map[string]any{"LimitFindResults": 3})
	for n := range 12 {
		img := akintest.Phantom(n%3, n)
		img.Set(tag.PatientID, fmt.Sprintf("%x", n))
		img.Set(tag.StudyDate, fmt.Sprintf("%d0%d15", 2020+n/8, 1+n%8))
		pacs.Store(akintest.Encode(t, img))
	}
	a := akintest.Install(t, reportEveryTag(akintest.PhantomModel(t))+remoteArchive("dicomweb", pacs.URL+"/dicom-web"))
	backfill := func(flags ...string) map[string]int {
		return akintest.RunJSON[map[string]int](a, append([]string{"backfill", "main"}, flags...)...)
	}
	if got := backfill("--from", "2021-01-01", "--write-reports"); got["images"] != 4 || len(pacs.Reports()) != 4 {
		t.Fatalf("with no server: %v, and %d reports", got, len(pacs.Reports()))
	}

	// One that is cut short by a restart goes on by itself, and fetches nothing twice.
	a.Start()
	akintest.Call[api.State](a, "PUT /archives/main/backfill", []byte(`{"rate": 4}`))
	a.Await("main", "the backfill to begin", func(s api.ArchiveStatus) bool { return s.Images > 4 })
	a.Stop()
	a.Start()
	a.Settle("main", 12)
	if got := backfill(); got["fetched"] != 0 || len(pacs.Reports()) != 4 {
		t.Errorf("again: %v, and %d reports", got, len(pacs.Reports()))
	}
}

func TestCatalogueFollowsTheArchivesLife(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	model := akintest.PhantomModel(t)
	settings := func(kind, url, reconcileEvery string) string {
		return reportEveryTag(model) + remoteArchive(kind, url) + fmt.Sprintf("reconcile_every = %q", reconcileEvery)
	}
	a := akintest.Serve(t, settings("orthanc", pacs.URL, "300ms"))
	var images []dicomio.Dataset
	var ids []string
	for n := range 5 {
		images = append(images, akintest.Phantom(n, 1))
		ids = append(ids, pacs.Store(akintest.Encode(t, images[n])))
	}
	a.Await("main", "the reports", func(s api.ArchiveStatus) bool { return s.ReportsSent == 5 })
	deleted, rejected, merged, ofInterest := images[0], images[1], images[2], images[3]

	// Orthanc's log tells of no deletion, and Orthanc goes on holding a rejected image.
	pacs.Do(http.MethodDelete, "/instances/"+ids[0], nil, nil)
	pacs.Store(akintest.Encode(t, rejectionNote(titleOfInterest, ofInterest)))
	pacs.Store(akintest.Encode(t, rejectionNote(titleRejectedForSafety, rejected)))
	a.Settle("main", 3)
	rows := readCSV(t, a.Run("orphans", "main", "--format", "csv"))
	if len(rows) != 3 || !gone(a, deleted) || !gone(a, rejected) {
		t.Errorf("the orphans are %q", rows)
	}

	// With no events at all: a patient is merged into another, and an image arrives.
	a.Stop()
	a.Configure(settings("dicomweb", pacs.URL+"/dicom-web", "0s"))
	a.Start()
	var study struct{ ID string }
	pacs.Do(http.MethodGet, "/instances/"+ids[2]+"/study", nil, &study)
	pacs.Do(http.MethodDelete, "/studies/"+study.ID, nil, nil)
	merged.Copy(ofInterest, tag.PatientID)
	pacs.Store(akintest.Encode(t, merged))
	pacs.Store(akintest.Encode(t, akintest.Phantom(5, 1)))
	found := akintest.RunJSON[api.Reconciliation](a, "reconcile", "main")
	status := a.Settle("main", 4)
	followedMerge := a.Record(akintest.UID(merged)).Patient.ID == ofInterest.Text(tag.PatientID)
	if found.Refetched != 1 || !followedMerge || !gone(a, rejected) || status.ReportsSent != 5 {
		t.Errorf("got %+v, %+v", found, status)
	}

	// Neither an archive that is down nor an empty one is taken for mass deletion.
	pacs.Stop(syscall.SIGTERM)
	if result := a.Command("reconcile", "main"); result.Code != 1 || !strings.Contains(result.Stderr, "does not answer") {
		t.Errorf("got %+v", result)
	}
	a.Stop()
	empty := testrig.StartOrthanc(t, nil)
	a.Configure(settings("dicomweb", empty.URL+"/dicom-web", "100ms"))
	a.Start()
	deniesEverything := func(s api.ArchiveStatus) bool { return strings.Contains(s.Faults["reconciliation"], "denies") }
	if s := a.Await("main", "the fault", deniesEverything); s.Images != 4 {
		t.Errorf("got %+v", s)
	}
	a.Run("reconcile", "main", "--trust-deletions")
	a.Settle("main", 0)
}

// filesWith returns the files below a folder that hold a text.
func filesWith(t *testing.T, dir, text string) (found []string) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		if bytes.Contains(content, []byte(text)) {
			found = append(found, path)
		}
		return err
	}))
	return found
}

func TestForgottenPatientIsGoneAndStaysOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := akintest.Serve(t, "report_threshold = 0\n[learning]\nmin_images = 30\n"+folderArchive(dir))
	storeHisImage := func(seed int) dicomio.Dataset {
		img := akintest.Phantom(0, seed)
		img.Set(tag.PatientID, "ID-4711")
		img.Set(tag.PatientName, "Forgetme^Not")
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
		return img
	}
	first := storeHisImage(100)
	testrig.WriteFile(t, a.Data(), ".backup-killed/akin.db", []byte("Forgetme^Not"))
	for n := range 35 {
		img := akintest.Phantom(n%3, n)
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
	}
	model := func() string { return a.Status().Model }
	testrig.Eventually(t, "a model", func() bool { return model() != "" })
	a.Run("correct", akintest.UID(first), "1113-110-500-000")
	a.Settle("main", 36)
	if result := a.Command("forget", "ID-4711"); result.Code != 1 || gone(a, first) {
		t.Fatalf("without --yes: %+v", result)
	}

	erased := akintest.RunJSON[api.Erasure](a, "forget", "ID-4711", "--yes")
	if erased.Images != 1 || fmt.Sprint(erased.Models) != "[site-1]" || !gone(a, first) {
		t.Errorf("got %+v", erased)
	}
	later := storeHisImage(101)
	testrig.Eventually(t, "a model without him", func() bool { return model() == "site-2" })
	a.Run("model", "remove", "1")
	a.Run("backfill", "main")
	a.Run("reconcile", "main")
	if status := a.Settle("main", 35); !gone(a, first) || !gone(a, later) || status.Failed != 0 {
		t.Errorf("he is back: %+v", status)
	}
	// Reading the log is itself logged. The second reading writes the entry of the first to disk.
	for range 2 {
		if log := a.Run("audit-log", "--patient", "ID-4711"); strings.Contains(log, "correct") {
			t.Errorf("the audit log still knows him:\n%s", log)
		}
	}
	left := append(filesWith(t, a.Data(), "Forgetme"), filesWith(t, a.Data(), "ID-4711")...)
	if left != nil {
		t.Errorf("he is still named in %q", left)
	}
	if log := a.Run("audit-log", "--patient", erased.Pseudonym); !strings.Contains(log, "correct") {
		t.Errorf("the audit log has lost what was done:\n%s", log)
	}
}

func TestBackupOfARunningServerRestoresWhole(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	settings := reportEveryTag(akintest.PhantomModel(t)) + remoteArchive("orthanc", pacs.URL)
	a := akintest.Serve(t, settings)
	kept, deleted := akintest.Phantom(0, 1), akintest.Phantom(1, 1)
	pacs.Store(akintest.Encode(t, kept))
	id := pacs.Store(akintest.Encode(t, deleted))
	a.Settle("main", 2)
	a.Run("correct", akintest.UID(kept), "1113-120-500-000")
	file := filepath.Join(t.TempDir(), "backup.tar")
	a.Run("backup", file)
	pacs.Store(akintest.Encode(t, akintest.Phantom(2, 1)))
	pacs.Do(http.MethodDelete, "/instances/"+id, nil, nil)
	a.Await("main", "the reports", func(s api.ArchiveStatus) bool { return s.ReportsSent == 4 })
	if result := a.Command("restore", file); result.Code != 1 || !strings.Contains(result.Stderr, "not empty") {
		t.Errorf("over a folder in use: %+v", result)
	}
	a.Stop()

	restored := akintest.Install(t, settings)
	whole, err := os.ReadFile(file)
	must(t, err)
	short := testrig.WriteFile(t, t.TempDir(), "short.tar", whole[:len(whole)*9/10])
	if result := restored.Command("restore", short); result.Code != 1 {
		t.Errorf("a backup that is cut short: %+v", result)
	}
	restored.Run("restore", file)
	restored.Start()
	testrig.Eventually(t, "the deletion", func() bool { return gone(restored, deleted) })
	restored.Await("main", "the reports", func(s api.ArchiveStatus) bool { return s.ReportsSent == 4 })
	record := restored.Record(akintest.UID(kept))
	thumbnail := restored.As(restored.Token, "GET "+record.Thumbnail, nil)
	if record.Code != "1113-120-500-000" || thumbnail.Status != http.StatusOK || len(pacs.Reports()) != 4 {
		t.Errorf("got %+v, and %d reports", record, len(pacs.Reports()))
	}
}

func TestDeadArchiveHoldsUpNoOtherAndIsDiagnosed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	locked := testrig.StartOrthanc(t, map[string]any{
		"AuthenticationEnabled": true,
		"RegisteredUsers":       map[string]string{"akin": "pw"},
	})
	listen := akintest.FreeAddress(t)
	a := akintest.Serve(t, fmt.Sprintf(`model = %q
		[nats]
		listen = %q
		credentials = 'token'
		[archives.dead]
		kind = 'dicomweb'
		url = 'http://127.0.0.1:%d'
		[archives.locked]
		kind = 'orthanc'
		url = %q
		[archives.well]
		kind = 'folder'
		path = %q`, akintest.PhantomModel(t), listen, testrig.FreePort(t), locked.URL, dir))
	img := akintest.Phantom(0, 1)
	publish := publisher(t, "nats://token@"+listen)
	for range 50 {
		publish("pacs.dead.instance.stored", eventBody(img))
	}
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, img))
	a.Settle("well", 1)

	metrics := string(a.As("", "GET /metrics", nil).Body)
	for _, want := range []string{
		`akin_events_waiting{archive="dead"} 50`,
		`akin_failures{archive="dead"} 0`,
		`akin_images{archive="well"} 1`,
		`akin_stage_seconds_count{stage="decode"}`,
		`akin_tags_total{outcome=`,
		"akin_model_loaded 1",
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Contains(metrics, `akin_oldest_event_age_seconds{archive="dead"} 0`+"\n") {
		t.Error("the waiting events have no age")
	}
	result := a.Command("doctor", "--format", "csv")
	for _, want := range []string{
		`archive dead,to mend,"nothing listens`,
		`archive locked,to mend,"set username`,
		"archive well,ok",
		"model,ok",
	} {
		if result.Code != 1 || !strings.Contains(result.Stdout, want) {
			t.Errorf("want %s in\n%s", want, result.Stdout)
		}
	}
}

// backdateExpiry makes it an hour since the images expired.
func backdateExpiry(t *testing.T, a *akintest.Akin, uids ...string) {
	db, err := store.Open(t.Context(), filepath.Join(a.Data(), store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, uid := range uids {
		key := record.ExpiredInstance("main", uid)
		must(t, db.Unblock(t.Context(), key, time.Now()))
		must(t, db.BlockSince(t.Context(), key, time.Now().Add(-time.Hour)))
	}
}

func TestExpiredImageComesBackWhenStoredAgainAndARejectedOneDoesNot(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, map[string]any{"OverwriteInstances": true})
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q", pacs.URL))
	expired, unsafe := akintest.Phantom(0, 1), akintest.Phantom(1, 1)
	expiry := rejectionNote(titleRetentionExpired, expired)
	// store stores the objects and one more image, and waits until the catalogue has so many images.
	store := func(images int, objects ...dicomio.Dataset) {
		for _, object := range objects {
			pacs.Store(akintest.Encode(t, object))
		}
		// Events are handled in order, so once the marker is indexed, the objects have been handled.
		marker := akintest.Phantom(2, images)
		pacs.Store(akintest.Encode(t, marker))
		a.Record(akintest.UID(marker))
		a.Settle("main", images)
	}
	store(3, expired, unsafe)
	store(2, expiry, rejectionNote(titleRetentionExpired, unsafe), rejectionNote(titleRejectedForSafety, unsafe))
	a.Run("reconcile", "main")
	if !gone(a, expired) {
		t.Fatal("a listing has brought the expired image back")
	}
	store(3, expired)
	if !gone(a, expired) {
		t.Fatal("an event that may be a repeat has brought the expired image back")
	}
	a.Stop()
	backdateExpiry(t, a, akintest.UID(expired), akintest.UID(unsafe))
	a.Start()
	store(5, expired, unsafe)
	store(6, expiry)
	if gone(a, expired) || !gone(a, unsafe) {
		t.Errorf("gone: the expired image %t, the unsafe one %t", gone(a, expired), gone(a, unsafe))
	}
}
