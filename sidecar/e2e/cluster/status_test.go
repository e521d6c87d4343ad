package cluster

import (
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
