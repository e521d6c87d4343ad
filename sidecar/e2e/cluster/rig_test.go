package cluster

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
)

const token = "the-token-of-the-whole-cluster"

func TestMain(m *testing.M) { akintest.Main(m) }

// site is what the nodes of a cluster share.
type site struct {
	t         *testing.T
	database  *testrig.Postgres
	nats      []*testrig.Process
	natsFiles []string
	natsURL   string
	bus       *bus.Bus
}

func newSite(t *testing.T, natsServers int) *site {
	t.Setenv("AKIN_TOKEN", token)
	s := &site{t: t, database: testrig.StartPostgres(t)}
	var clients, routes []string
	for range natsServers {
		clients = append(clients, "nats://"+akintest.FreeAddress(t))
		routes = append(routes, akintest.FreeAddress(t))
	}
	for n := range natsServers {
		dir := t.TempDir()
		listen := strings.TrimPrefix(clients[n], "nats://")
		settings := fmt.Sprintf("server_name: n%d\nlisten: %q\njetstream {store_dir: %q}\n", n, listen, dir)
		if natsServers > 1 {
			routeList := `"nats://` + strings.Join(routes, `", "nats://`) + `"`
			settings += fmt.Sprintf("cluster {name: test, listen: %q, routes: [%s]}", routes[n], routeList)
		}
		s.natsFiles = append(s.natsFiles, testrig.WriteFile(t, dir, "nats.conf", []byte(settings)))
		s.nats = append(s.nats, akintest.SpawnNATS(t, s.natsFiles[n]))
	}
	s.natsURL = strings.Join(clients, ",")
	var err error
	s.bus, err = bus.Open(config.NATS{URL: s.natsURL}, "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.bus.Close)
	testrig.Eventually(t, "NATS to start", func() bool { return s.bus.Ping(t.Context()) == nil })
	return s
}

// node is one installation of the cluster.
type node struct {
	*akintest.Akin
	process *testrig.Process
	dicom   string
}

func (s *site) install(settings string) *node {
	web, dicom := akintest.FreeAddress(s.t), akintest.FreeAddress(s.t)
	a := akintest.Install(s.t, fmt.Sprintf(`%s
		[database]
		url = %q
		[nats]
		url = %q
		[http]
		listen = %q
		[dicom]
		listen = %q`, settings, s.database.URL, s.natsURL, web, dicom))
	a.URL = "http://" + web
	a.Token = token
	return &node{Akin: a, dicom: dicom}
}

func (n *node) awaitReady(t *testing.T) {
	testrig.Eventually(t, "a node to be ready", func() bool {
		if n.process.Ended() {
			t.Fatal("a node has ended")
		}
		return n.Ready()
	})
}

// awaitReports waits until so many images are indexed and reported, and nothing is left in a queue.
func (n *node) awaitReports(t *testing.T, images, reports int) {
	t.Helper()
	status := n.Await("main", "the reports", func(s api.ArchiveStatus) bool {
		drained := s.Waiting+s.Spooled+s.ReportsDue == 0
		return s.Failed > 0 || (s.Images >= images && s.ReportsSent >= reports && drained)
	})
	if status.Failed > 0 || status.Images != images || status.ReportsSent != reports {
		t.Fatalf("got %+v", status)
	}
}

func orthancArchive(url string) string {
	return fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true\n", url)
}
