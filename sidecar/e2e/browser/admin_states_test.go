package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func visitAdministration(t *testing.T, a *akintest.Akin) *tab {
	b := launch(t)
	b.open(a.URL + "/#/admin")
	b.logIn(a.Token)
	return b
}

func expectText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from:\n%s", part, text)
	}
}

func TestAnArchiveThatOnlySendsEventsShowsItsOutage(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, nil)
	a := akintest.Serve(t, fmt.Sprintf(`[archives.main]
		kind = "dicomweb"
		url = "%s/dicom-web"
		ping_every = "100ms"`, pacs.URL))
	b := visitAdministration(t, a)
	b.see(".badge", "Working")

	pacs.Stop(os.Kill)
	const remedy = "nothing listens there; start the server"
	b.see(".badge", "Failing")
	b.see(".archive", remedy)
	b.look("admin-outage")
	expectText(t, a.Run("status"), remedy)
	expectText(t, a.Command("doctor").Stdout, remedy)
	expectText(t, string(a.As("", "GET /metrics", nil).Body), `akin_archive_faults{archive="main"} 1`)

	pacs.Start()
	b.see(".badge", "Working")
}

func TestAnOpenPageFollowsAChangeOfAnArchivesConfiguration(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stored := akintest.Phantom(0, 1)
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, stored))
	listen := fmt.Sprintf("[http]\nlisten = %q\n", akintest.FreeAddress(t))
	archive := fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\n", dir)
	a := akintest.Serve(t, listen+archive)
	a.Try("POST /import", akintest.Encode(t, akintest.Phantom(0, 2)))
	route := caseRoute(a.Record(akintest.UID(stored)))
	b := visitAdministration(t, a)
	b.see(".archive", "folder · reports off")
	b.goTo("/search")
	restartWith := func(config string) {
		a.Stop()
		a.Configure(config)
		a.Start()
	}

	restartWith(listen + archive + "write_reports = true")
	b.goTo(route)
	// The status comes apart from the case, so the dialog is opened anew at each look.
	b.until(`(document.querySelector("dialog")?.remove(),
		all(".tagged button", "Tag")[0].click(),
		all("p", "A report in your name goes into the record").length)`)

	restartWith(listen)
	b.goTo("/admin")
	b.see(".archive", "not in the configuration")
	b.see(".archive", "Working")
	headings := eval[[]string](b, `all(".archive > .row").map((row) => row.innerText.replace(/\s+/g, " "))`)
	// With no archive configured, the built-in one takes pushes.
	want := []string{"imported", "main not in the configuration", "received folder · reports off Working"}
	if !slices.Equal(headings, want) {
		t.Errorf("the archives are %q, want %q", headings, want)
	}
	b.until(`!all(".archive", "not in the configuration")[0].querySelector(".backfill")`)
	b.look("admin-not-configured")
}

func TestABackfillShowsItsProgressAndIsPausedStoppedAndResumed(t *testing.T) {
	t.Parallel()
	pacs := testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false})
	for seed := range 20 {
		pacs.Store(akintest.Encode(t, akintest.Phantom(0, seed)))
	}
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nexisting = 'ignore'", pacs.URL))
	b := visitAdministration(t, a)

	b.click("button", "Backfill main")
	b.set(`[name="from"]`, "2000-01-01")
	b.set(`[name="to"]`, "1999-12-31")
	b.set(`[name="rate"]`, "0.25")
	b.click(".primary", "Start")
	b.see(`[role="alert"]`, "before its start")
	b.set(`[name="to"]`, "2099-12-31")
	b.click(".primary", "Start")
	b.see(".backfill", "Studies from 2000-01-01 up to 2099-12-31 · at most 0.25 images a second")
	b.until(`/[1-9]\d* of about 20 instances checked.*About \d+ \w+ left/.test(all(".backfill")[0].textContent)`)
	b.look("admin-backfill-running")

	b.click("button", "Pause the backfill")
	b.see(".backfill", "Backfill paused")
	expectText(t, a.Run("status"), "backfill paused (studies from 20000101 to 20991231, at most 0.25 a second)")
	b.click("button", "Resume the backfill")
	b.see(".backfill", "Backfill under way")
	a.Run("backfill", "main", "--pause")
	b.see(".backfill", "Backfill paused")

	b.click("button", "Stop the backfill")
	b.click("button", "Backfill main")
	b.until(`all("input").map((input) => input.value).join() === "2000-01-01,2099-12-31,0.25"`)

	// Without a rate, only an outage keeps the backfill from ending before it is stopped.
	pacs.Stop(os.Interrupt)
	b.set(`[name="rate"]`, "")
	b.click(".primary", "Start")
	b.see(".backfill", "Time left unknown")
	a.Run("backfill", "main", "--stop")
	expectText(t, a.Run("status"), "backfill stopped")
	pacs.Start()
	a.Run("backfill", "main", "--resume")
	b.see(".backfill", "20 instances checked")
	b.see(".backfill", "Backfill done")
}

func TestTheListOfModelsSaysWhatEachIs(t *testing.T) {
	t.Parallel()
	const learning = "[learning]\nmin_images = 20\nautomatic = false\n"
	a := akintest.Serve(t, learning)
	b := visitAdministration(t, a)
	b.click("button", "Train now")
	b.see(`[aria-label="Model"]`, "0 of 0")
	folder := t.TempDir()
	for seed := range 30 {
		testrig.WriteFile(t, folder, fmt.Sprint(seed, ".dcm"), akintest.Encode(t, akintest.Phantom(2*(seed%2), seed)))
	}
	a.Run("import", folder)
	b.see(`[aria-label="Model"]`, "there is no model")

	const clickAndLook = `all("button", "Train now")[0].click();
		all('[role="status"]', "Training a model").length > 0`
	if !eval[bool](b, clickAndLook) {
		t.Error("the training does not show")
	}
	testrig.Eventually(t, "the training to start", func() bool {
		models := akintest.Call[api.Models](a, "GET /models", nil)
		return models.Training.Running || len(models.Models) > 0
	})
	b.open(a.URL + "/#/admin")
	b.see("td", "Version 1 Active")

	a.Run("model", "train")
	a.Run("model", "use", "2")
	a.Run("model", "approve")
	b.see("td", "Version 2 Active Approved")
	b.click("button", "Roll back: version 1")
	b.see(".notice", "Reports of tags stop")
	b.look("admin-rollback-unapproved")
	b.click("button", "Close")

	fileOf := func(name string) string { return filepath.Join(a.Data(), "models", name+".akin") }
	if err := os.Remove(fileOf("site-1")); err != nil {
		t.Fatal(err)
	}
	b.see("td", "Version 1 File missing")
	b.until(`!all("button", ": version 1").length && !all("button", "Approve version 1").length`)
	b.look("admin-model-missing")
	a.Run("model", "remove", "1")
	b.see("td", "Version 1 Removed")

	a.Stop()
	a.Configure(fmt.Sprintf("model = %q\n", fileOf("site-2")) + learning)
	a.Start()
	b.open(a.URL + "/#/admin")
	b.see("td", "Version 2 Overridden")
	a.Run("forget", akintest.Phantom(0, 0).Text(tag.PatientID), "--yes")
	b.see("tr", "Learnt from a patient who has been forgotten")
	b.look("admin-model-forgotten")
}
