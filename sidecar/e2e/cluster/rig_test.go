package cluster

import (
	"fmt"
	"log/slog"
	"net/http"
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
		clients = append(clients, fmt.Sprint("nats://127.0.0.1:", testrig.FreePort(t)))
		routes = append(routes, fmt.Sprint("127.0.0.1:", testrig.FreePort(t)))
	}
	for n := range natsServers {
		dir := t.TempDir()
		settings := fmt.Sprintf("server_name: n%d\nlisten: %q\njetstream {store_dir: %q}\n", n, strings.TrimPrefix(clients[n], "nats://"), dir)
		if natsServers > 1 {
			settings += fmt.Sprintf("cluster {name: test, listen: %q, routes: [%s]}", routes[n], `"nats://`+strings.Join(routes, `", "nats://`)+`"`)
		}
		s.natsFiles = append(s.natsFiles, testrig.WriteFile(t, dir, "nats.conf", []byte(settings)))
		s.nats = append(s.nats, akintest.SpawnNATS(t, s.natsFiles[n]))
	}
	s.natsURL = strings.Join(clients, ",")
	var err error
	if s.bus, err = bus.Open(config.NATS{URL: s.natsURL}, "", slog.New(slog.DiscardHandler)); err != nil {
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
	web, dicom := fmt.Sprint("127.0.0.1:", testrig.FreePort(s.t)), fmt.Sprint("127.0.0.1:", testrig.FreePort(s.t))
	n := &node{dicom: dicom, Akin: akintest.Install(s.t, fmt.Sprintf("%s\n[database]\nurl = %q\n[nats]\nurl = %q\n[http]\nlisten = %q\n[dicom]\nlisten = %q",
		settings, s.database.URL, s.natsURL, web, dicom))}
	n.URL, n.Token = "http://"+web, token
	return n
}

func (n *node) awaitReady(t *testing.T) {
	testrig.Eventually(t, "a node to be ready", func() bool {
		if n.process.Ended() {
			t.Fatal("a node has ended")
		}
		response, err := http.Get(n.URL + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// awaitReports waits until so many images are indexed and reported, and nothing is left in a queue.
func (n *node) awaitReports(t *testing.T, images, reports int) {
	t.Helper()
	status := n.Await("main", "the reports", func(s api.ArchiveStatus) bool {
		return s.Failed > 0 || (s.Images >= images && s.ReportsSent >= reports && s.Waiting+s.Spooled+s.ReportsDue == 0)
	})
	if status.Failed > 0 || status.Images != images || status.ReportsSent != reports {
		t.Fatalf("got %+v", status)
	}
}

func orthancArchive(url string) string {
	return fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true\n", url)
}
