package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestStatusSaysServingOnlyWhileANodeIsUp(t *testing.T) {
	s := newSite(t, 1)
	settings := orthancArchive(testrig.StartOrthanc(t, nil).URL)
	operator := s.install(settings)
	serving := func() bool { return akintest.RunJSON[api.Status](operator.Akin, "status").Serving }
	if serving() {
		t.Error("the cluster is serving before any node has started")
	}
	n := s.install(settings)
	n.process = n.Spawn()
	n.awaitReady(t)
	testrig.Eventually(t, "the node to show", serving)
	n.process.Stop(syscall.SIGKILL)
	testrig.Eventually(t, "the killed node to be missed", func() bool { return !serving() })
}

func TestStatusTellsOfAnArchiveThatAMigrationHasLeftUnconfigured(t *testing.T) {
	s := newSite(t, 1)
	old := akintest.Serve(t, "")
	if err := akintest.CStore(t, old.DICOM(), "CR1", akintest.Phantom(0, 1)); err != nil {
		t.Fatal(err)
	}
	old.Await("received", "the image", func(s api.ArchiveStatus) bool { return s.Images == 1 && s.Spooled == 0 })
	old.Run("import", testrig.WriteFile(t, t.TempDir(), "1.dcm", akintest.Encode(t, akintest.Phantom(0, 2))))
	old.Stop()
	if err := os.RemoveAll(filepath.Join(old.Data(), "received")); err != nil {
		t.Fatal(err)
	}

	operator := s.install(orthancArchive("http://" + akintest.FreeAddress(t)))
	operator.Run("migrate", "--from", old.Data())
	status := operator.Run("status")
	for _, want := range []string{`imported +files +1 `, `received +unconfigured +1 `, `received: it is not in this conf`} {
		if !regexp.MustCompile(want).MatchString(status) {
			t.Errorf("want %q in\n%s", want, status)
		}
	}
}

func TestAnAPINodeShowsTheFaultsThatAWorkerMeets(t *testing.T) {
	s := newSite(t, 1)
	settings := fmt.Sprintf("[archives.main]\nkind = 'dicomweb'\nurl = 'http://%s'\n", akintest.FreeAddress(t))
	front := s.install(settings)
	front.process = front.Spawn("--role", "api")
	front.awaitReady(t)
	front.Await("main", "the lack of a worker", func(s api.ArchiveStatus) bool { return s.Faults["worker"] != "" })

	s.install(settings).Spawn("--role", "worker")
	front.Await("main", "the worker's fault", func(s api.ArchiveStatus) bool {
		return strings.Contains(s.Faults["connection"], "start the server") && s.Faults["worker"] == ""
	})
}
