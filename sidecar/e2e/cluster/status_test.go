package cluster

import (
	"fmt"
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
