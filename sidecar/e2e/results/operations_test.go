package results

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
)

// importImage imports an object through a command, and returns its UID.
func importImage(t *testing.T, a *akintest.Akin, image dicomio.Dataset) string {
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, image)))
	return akintest.UID(image)
}

func TestNothingIsQueuedUntilADestinationIsConfigured(t *testing.T) {
	a := akintest.Serve(t, "")
	a.Run("correct", importImage(t, a, akintest.Phantom(0, 1)), knee)
	if destinations := a.Status().Destinations; len(destinations) != 0 {
		t.Errorf("got %+v", destinations)
	}
}

func TestTheDoctorTriesAWebhookWithoutAResult(t *testing.T) {
	engine := akintest.StartReceiver(t)
	t.Setenv("ENGINE_SECRET", engine.Secret)
	a := akintest.Install(t, strings.Replace(engine.Config("engine"), engine.Secret, "env:ENGINE_SECRET", 1))
	a.Run("doctor")
	events := engine.Events()
	if len(events) != 1 || events[0].Kind != "akin.ping" || events[0].Data != (event.Result{}) {
		t.Errorf("got %+v", events)
	}

	t.Setenv("ENGINE_SECRET", "whsec_d3Jvbmc=")
	if result := a.Command("doctor"); result.Code == 0 || !strings.Contains(result.Stdout, "401 Unauthorized") {
		t.Errorf("got %+v", result)
	}
}

func TestQueuedEventsOutlastCommandsAndARestoreButNotForgetting(t *testing.T) {
	engine := akintest.StartReceiver(t)
	engine.Stop()
	a := akintest.Serve(t, engine.Config("engine"))
	forgotten := akintest.Phantom(1, 2)
	kept := importImage(t, a, akintest.Phantom(0, 1))
	a.Run("correct", importImage(t, a, forgotten), knee)
	cursor := akintest.Call[api.ChangedImages](a, "GET /changes", nil).Cursor
	a.Stop()

	// This command knows neither a server nor the configuration.
	akintest.Run(t, "correct", kept, knee, "--data", a.Data())
	backup := filepath.Join(t.TempDir(), "akin.tar")
	a.Run("backup", backup)
	a.Run("forget", forgotten.Text(tag.PatientID), "--yes")

	restored := akintest.Install(t, "")
	restored.Run("restore", backup)
	for _, installation := range []*akintest.Akin{a, restored} {
		database, err := os.ReadFile(filepath.Join(installation.Data(), "akin.db"))
		if err != nil || bytes.Contains(database, []byte(forgotten.Text(tag.SeriesInstanceUID))) {
			t.Errorf("the database still has an event of the forgotten patient, or %v", err)
		}
	}
	waiting := akintest.RunJSON[api.Status](restored, "status").Destinations
	if len(waiting) != 1 || waiting[0].Pending != 1 || !strings.Contains(waiting[0].Fault, "not in this configuration") {
		t.Errorf("got %+v", waiting)
	}

	engine.Start()
	restored.Configure(engine.Config("engine"))
	restored.Start()
	engine.Await(kept, event.Corrected)
	restored.AwaitDestination("webhook/engine", hasSent(1))
	if status := restored.Try("GET /changes?after="+cursor, nil).Status; status != http.StatusGone {
		t.Errorf("a cursor from before the restore gets %d", status)
	}
	if changes := akintest.Call[api.ChangedImages](restored, "GET /changes", nil).Changes; len(changes) != 1 {
		t.Errorf("got %+v", changes)
	}
}

// hospital has a corrected radiograph in each of the archives north and south, and a marked cervigram in north.
// Its webhook engine has refused the event about each of them for good. Its webhook southern is for south alone.
type hospital struct {
	*akintest.Akin
	engine, southern         *akintest.Receiver
	folders                  string
	north, south, photograph string
}

func openHospital(t *testing.T) *hospital {
	h := &hospital{engine: akintest.StartReceiver(t), southern: akintest.StartReceiver(t), folders: t.TempDir()}
	file := func(name string, image dicomio.Dataset) string {
		testrig.WriteFile(t, h.folders, name, akintest.Encode(t, image))
		return akintest.UID(image)
	}
	photograph, marking := akintest.Cervigram(3)
	h.north = file("north/1.dcm", akintest.Phantom(0, 1))
	h.south = file("south/2.dcm", akintest.Phantom(0, 2))
	h.photograph = file("north/3.dcm", photograph)
	// A folder that becomes empty is taken to be unmounted, so these stay.
	file("north/4.dcm", akintest.Phantom(1, 4))
	file("south/5.dcm", akintest.Phantom(1, 5))

	h.engine.AnswerWith(func(akintest.Event, http.Header) int { return http.StatusBadRequest })
	const archives = "[archives.north]\nkind = 'folder'\npath = '%s/north'\n" +
		"[archives.south]\nkind = 'folder'\npath = '%[1]s/south'\n"
	webhooks := h.engine.Config("engine") + h.southern.Config("southern") + "archives = ['south']\n"
	h.Akin = akintest.Serve(t, fmt.Sprintf(archives, h.folders)+webhooks)
	for _, uid := range []string{h.north, h.south} {
		h.Record(uid)
		h.Run("correct", uid, knee)
	}
	h.Settle("north", 3)
	h.Settle("south", 2)
	akintest.Call[api.Record](h.Akin, "POST /instances/"+h.photograph+"/markings", akintest.JSON(t, marking))
	h.AwaitDestination("webhook/engine", func(d api.DestinationStatus) bool { return d.Failed == 3 })
	return h
}

func (h *hospital) token(name string, flags ...string) string {
	return akintest.RunJSON[struct{ Token string }](h.Akin, append([]string{"token", "create", name}, flags...)...).Token
}

func TestFailuresAndChangesStayWithinScopesAndGrants(t *testing.T) {
	h := openHospital(t)
	confined := h.token("confined", "--role", "admin", "--archive", "north")
	ask := func(route string) []byte {
		t.Helper()
		body := h.As(confined, strings.Replace(route, " ", " "+api.Prefix, 1), nil).Body
		for _, hidden := range []string{h.south, h.photograph, "southern"} {
			if bytes.Contains(body, []byte(hidden)) {
				t.Errorf("%s gives away %s", route, hidden)
			}
		}
		return body
	}

	if events := h.southern.Events(); len(events) != 1 || events[0].Data.SOPInstanceUID != h.south {
		t.Errorf("the webhook for south got %+v", events)
	}
	if seen := akintest.Decode[api.Status](t, ask("GET /status")).Destinations; len(seen) != 1 || seen[0].Failed != 1 {
		t.Errorf("got %+v", seen)
	}
	reader := h.token("reader", "--role", "reader")
	if body := h.As(reader, "GET /api/v1/status", nil).Body; bytes.Contains(body, []byte("engine")) {
		t.Errorf("a reader is told of the destinations: %s", body)
	}
	failures := akintest.Decode[api.Failures](t, ask("GET /failures")).Failures
	if len(failures) != 1 || failures[0].Subject != h.north || failures[0].Destination != "webhook/engine" {
		t.Errorf("got %+v", failures)
	}

	// The confined administrator can retry only one failure, and discard none of the others.
	h.engine.AnswerWith(nil)
	if retried := akintest.Decode[api.Count](t, ask("POST /failures/retry")); retried.Count != 1 {
		t.Errorf("got %+v", retried)
	}
	ask("POST /failures/discard?destination=webhook/engine")
	h.engine.Await(h.north, event.Corrected)
	if listed := h.Run("failures", "list"); strings.Count(listed, "400 Bad Request") != 2 {
		t.Errorf("the failures are\n%s", listed)
	}
	h.Run("failures", "discard", h.south, "--destination", "webhook/engine")
	h.Run("failures", "retry", "--destination", "webhook/engine")
	h.engine.Await(h.photograph, event.Marked)
	if status := h.AwaitDestination("webhook/engine", hasSent(2)); status.Failed != 0 {
		t.Errorf("got %+v", status)
	}

	cursor := akintest.Decode[api.ChangedImages](t, ask("GET /changes")).Cursor
	for _, name := range []string{"north/1.dcm", "south/2.dcm", "north/3.dcm"} {
		if err := os.Remove(filepath.Join(h.folders, name)); err != nil {
			t.Fatal(err)
		}
	}
	h.Settle("north", 1)
	h.Settle("south", 1)
	changes := akintest.Decode[api.ChangedImages](t, ask("GET /changes?after="+cursor)).Changes
	if len(changes) != 1 || changes[0] != (api.ChangedImage{Archive: "north", SOPInstanceUID: h.north, Removed: true}) {
		t.Errorf("got %+v", changes)
	}
	if all := akintest.Call[api.ChangedImages](h.Akin, "GET /changes?after="+cursor, nil).Changes; len(all) != 3 {
		t.Errorf("got %+v", all)
	}
}
