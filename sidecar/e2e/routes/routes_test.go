package routes

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/routing"
	"example.com/akin/sidecar/service/doctor"
)

func TestChestsGoToAPlainStorescpAndToAnotherOrthanc(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	research := testrig.StartOrthanc(t, nil)
	scp := storescp.Start(t)
	old := store(t, pacs, akintest.Phantom(frontalChest, 1))
	routes := chestRoute("ai", scp.URL) + chestRoute("research", research.URL+"/dicom-web")
	a := akintest.Serve(t, withModel(t)+orthancArchive(pacs)+routes)
	a.Settle("main", 1)

	plain := akintest.Phantom(frontalChest, 2)
	store(t, pacs, plain)
	misnamed := store(t, pacs, akintest.Phantom(hand, 3))
	compressed := akintest.Phantom(frontalChest, 4)
	path := testrig.WriteFile(t, t.TempDir(), "chest.dcm", akintest.Encode(t, compressed))
	testrig.Run(t, "dcmcjpls", path, path)
	compressedFile, _ := os.ReadFile(path)
	compressedID := pacs.Store(compressedFile)
	onlyPushed := akintest.Phantom(frontalChest, 5)
	if err := akintest.CStore(t, a.DICOM(), "CR1", onlyPushed); err != nil {
		t.Fatal(err)
	}
	a.Settle("main", 5)
	a.Run("correct", misnamed, "chest pa")

	awaitEmpty(t, a, "route/ai")
	expectOnceEach(t, scp, akintest.UID(plain), misnamed, akintest.UID(compressed), akintest.UID(onlyPushed))
	if !bytes.HasSuffix(akintest.Encode(t, plain), scp.Await(akintest.UID(plain)).Body) {
		t.Error("the plain image has changed")
	}
	if !bytes.Equal(scp.Await(akintest.UID(compressed)).Bytes(tag.PixelData), compressed.Bytes(tag.PixelData)) {
		t.Error("the pixels of the compressed image have changed")
	}
	if status := awaitEmpty(t, a, "route/research"); status.Sent != 4 {
		t.Errorf("by STOW-RS: %+v", status)
	}
	if !bytes.Equal(research.Do(http.MethodGet, "/instances/"+compressedID+"/file", nil, nil), compressedFile) {
		t.Error("the compressed image has changed on its way to Orthanc")
	}

	entries := akintest.RunJSON[api.AuditLog](a, "audit-log", "--limit", "0").Entries
	sends := slices.DeleteFunc(entries, func(e *api.AuditEntry) bool { return e.Operation != "route-send" })
	if len(sends) != 8 {
		t.Errorf("the audit log has %d sends", len(sends))
	}
	dryRun := akintest.RunJSON[api.RouteDryRun](a, "route", "dry-run", "ai")
	typed := akintest.RunJSON[api.RouteDryRun](a, "route", "dry-run", "--shows", "hand")
	if dryRun.Examined != 5 || dryRun.Matched != 5 || typed.Matched != 0 {
		t.Errorf("the dry runs give %+v and %+v", dryRun, typed)
	}

	sent := akintest.RunJSON[api.CohortSend](a, "route", "send", "ai", "--shows", "chest")
	if sent.Selected != 5 || sent.Queued != 1 {
		t.Errorf("the cohort gives %+v", sent)
	}
	scp.Await(old)
}

func TestADryRunSaysThatThereIsNoModelYet(t *testing.T) {
	t.Parallel()
	a := akintest.Install(t, "")
	var uids []string
	for seed := range 3 {
		chest := akintest.Phantom(frontalChest, seed)
		a.Run("import", testrig.WriteFile(t, t.TempDir(), "chest.dcm", akintest.Encode(t, chest)))
		uids = append(uids, akintest.UID(chest))
	}
	a.Run("correct", uids[0], "chest pa")

	whyNoModel := akintest.RunJSON[api.Status](a, "status").Tagging
	remarks := a.Command("route", "dry-run", "--shows", "chest").Stderr
	for _, want := range []string{"1 match", "2 have no tag yet", whyNoModel} {
		if !strings.Contains(remarks, want) {
			t.Errorf("want %q in %q", want, remarks)
		}
	}
}

func TestDoctorTriesEachDestination(t *testing.T) {
	t.Parallel()
	routes := chestRoute("dicom", storescp.Start(t).URL) +
		chestRoute("refusing", storescp.Start(t, "--refuse").URL) +
		chestRoute("web", testrig.StartOrthanc(t, nil).URL+"/dicom-web")
	stopped := storescp.Start(t)
	stopped.Stop(os.Kill)
	a := akintest.Install(t, routes+chestRoute("stopped", stopped.URL))

	want := map[string]string{
		"route dicom":    "true accepts CR and DX",
		"route web":      "true answers",
		"route refusing": "lets the AE title AKIN store",
		"route stopped":  "nothing listens there",
	}
	output := a.Command("doctor", "--format", "json").Stdout
	for _, result := range akintest.Decode[[]doctor.Result](t, output) {
		if strings.Contains(fmt.Sprintf("%t %s %s", result.OK, result.Detail, result.Remedy), want[result.Check]) {
			delete(want, result.Check)
		}
	}
	if len(want) > 0 {
		t.Errorf("%v are missing from %s", want, output)
	}
}

func TestARouteBackIntoTheArchiveUnderAnotherAddressDoesNotLoop(t *testing.T) {
	t.Parallel()
	port := testrig.FreePort(t)
	settings := testrig.OrthancNode(port, testrig.FreePort(t), nil)
	settings["OverwriteInstances"] = true
	pacs := testrig.StartOrthanc(t, settings)
	const format = "[[routes]]\nname = 'back'\ncode = '*-*-5'\nurl = 'dicom://127.0.0.1:%d'\nae_title = 'ORTHANC'"
	route := fmt.Sprintf(format, port)
	a := akintest.Serve(t, withModel(t)+orthancArchive(pacs)+route)

	// Each image's event comes after that of the one before being stored back.
	for n := 1; n <= 3; n++ {
		store(t, pacs, akintest.Phantom(frontalChest, n))
		a.Settle("main", n)
		if status := awaitEmpty(t, a, "route/back"); status.Sent != n {
			t.Fatalf("after %d images: %+v", n, status)
		}
	}
}

func TestARestoreSendsNothingAgainAndNewImagesGoOn(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	scp := storescp.Start(t)
	a := akintest.Serve(t, withModel(t)+orthancArchive(pacs)+chestRoute("ai", scp.URL))
	a.Settle("main", 0)
	backup := filepath.Join(t.TempDir(), "backup.tar")
	a.Run("backup", backup)
	var uids []string
	for n := range 3 {
		uids = append(uids, store(t, pacs, akintest.Phantom(frontalChest, n)))
		scp.Await(uids[n])
	}
	a.Stop()

	if err := os.RemoveAll(a.Data()); err != nil {
		t.Fatal(err)
	}
	a.Run("restore", backup)
	a.Start()
	a.Settle("main", 3)
	// The catalogue may be complete a moment before the feed has found that it has no more to tell.
	testrig.Eventually(t, "the end of the replay", func() bool { return strings.Contains(a.Log.String(), "caught up") })
	uids = append(uids, store(t, pacs, akintest.Phantom(frontalChest, 3)))
	a.Settle("main", 4)
	awaitEmpty(t, a, "route/ai")
	expectOnceEach(t, scp, uids...)
}

func TestACorrectionWithoutAServerOrAConfigurationIsRoutedLater(t *testing.T) {
	t.Parallel()
	scp := storescp.Start(t)
	a := akintest.Serve(t, chestRoute("ai", scp.URL))
	image := akintest.Phantom(frontalChest, 1)
	if err := akintest.CStore(t, a.DICOM(), "CR1", image); err != nil {
		t.Fatal(err)
	}
	a.Record(akintest.UID(image))
	a.Await("received", "the handover", func(s api.ArchiveStatus) bool { return s.Spooled == 0 })
	a.Stop()
	akintest.Run(t, "correct", akintest.UID(image), "chest pa", "--data", a.Data())
	a.Start()
	scp.Await(akintest.UID(image))
}

func TestACohortStaysWithinTheCallersRightsAndALargeOneIsAskedAbout(t *testing.T) {
	t.Parallel()
	folders := t.TempDir()
	north := akintest.Phantom(hand, 0)
	cervigram := cervigramOf("P")
	testrig.WriteFile(t, folders, "north/hand", akintest.Encode(t, north))
	testrig.WriteFile(t, folders, "north/cervix", akintest.Encode(t, cervigram))
	for n := range routing.LargeCohort {
		testrig.WriteFile(t, folders, fmt.Sprint("south/", n), akintest.Encode(t, smallImage(hand, n)))
	}
	scp := storescp.Start(t)
	a := akintest.Serve(t, fmt.Sprintf(`
		[archives.north]
		kind = 'folder'
		path = '%[1]s/north'
		[archives.south]
		kind = 'folder'
		path = '%[1]s/south'
		[[routes]]
		name = 'all'
		manual = true
		url = %[2]q
		ae_title = 'AI'
		[[routes]]
		name = 'southern'
		manual = true
		archives = ['south']
		url = %[2]q
		ae_title = 'AI'`, folders, scp.URL))
	a.Settle("north", 2)
	a.Settle("south", routing.LargeCohort)
	mint := func(name string, flags ...string) string {
		return strings.TrimSpace(a.Run(append([]string{"token", "create", name}, flags...)...))
	}
	annotator := mint("annotator", "--role", "annotator", "--grant", "names,cervigrams")
	nameless := mint("nameless", "--role", "admin")
	northern := mint("northern", "--role", "admin", "--grant", "names", "--archive", "north")

	for _, c := range []struct {
		token, path string
		status      int
	}{
		{token: annotator, path: "all/send?archive=north", status: http.StatusForbidden},
		{token: nameless, path: "all/send?archive=north", status: http.StatusForbidden},
		{token: northern, path: "all/send?kind=cervigram", status: http.StatusForbidden},
		{token: northern, path: "southern/send", status: http.StatusNotFound},
		{token: northern, path: "all/send?archive=south", status: http.StatusOK},
		{token: northern, path: "all/send", status: http.StatusOK},
		{token: a.Token, path: "all/send", status: http.StatusConflict},
		{token: a.Token, path: "all/send?archive=north", status: http.StatusOK},
	} {
		answer := a.As(c.token, "POST "+api.Prefix+"/routes/"+c.path, nil)
		if answer.Status != c.status {
			t.Errorf("%s: %d %s, want %d", c.path, answer.Status, answer.Body, c.status)
		}
	}
	if list := a.As(northern, "GET "+api.Prefix+"/routes", nil).Body; bytes.Contains(list, []byte("south")) {
		t.Errorf("an administrator of north is shown %s", list)
	}
	if result := a.Command("route", "send", "all"); result.Code == 0 || !strings.Contains(result.Stderr, "--yes") {
		t.Errorf("a large send gives %+v", result)
	}
	awaitEmpty(t, a, "route/all")
	expectOnceEach(t, scp, akintest.UID(north))

	a.Run("route", "send", "all", "--kind", "cervigram")
	a.Run("route", "send", "all", "--yes")
	awaitEmpty(t, a, "route/all")
	scp.Await(akintest.UID(cervigram))
	if got := len(scp.Received()); got != routing.LargeCohort+2 {
		t.Errorf("storescp has %d images", got)
	}
}
