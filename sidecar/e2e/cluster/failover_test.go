package cluster

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
)

// eventLeader returns the NATS server that leads the stream of events.
func (s *site) eventLeader() *testrig.Process {
	conn, err := nats.Connect(s.natsURL)
	if err != nil {
		s.t.Fatal(err)
	}
	defer conn.Close()
	js, _ := jetstream.New(conn)
	var leader int
	testrig.Eventually(s.t, "a leader with two replicas", func() bool {
		stream, err := js.Stream(s.t.Context(), "PACS")
		if err != nil {
			return false
		}
		_, err = fmt.Sscanf(stream.CachedInfo().Cluster.Leader, "n%d", &leader)
		return err == nil && len(stream.CachedInfo().Cluster.Replicas) == 2
	})
	return s.nats[leader]
}

func TestNothingIsLostOrRepeatedWhenAnAkinAndANATSNodeDie(t *testing.T) {
	s := newSite(t, 3)
	pacs := testrig.StartOrthanc(t, nil)
	settings := fmt.Sprintf("model = %q\nreport_threshold = 0\n%s", akintest.PhantomModel(t), orthancArchive(pacs.URL))
	engine := akintest.StartReceiver(t)
	settings += engine.Config("engine")
	var nodes []*node
	for range 3 {
		n := s.install(settings)
		n.process = n.Spawn()
		nodes = append(nodes, n)
	}
	for _, n := range nodes {
		n.awaitReady(t)
	}
	nodes[0].Await("main", "the first look at the archive", func(s api.ArchiveStatus) bool {
		return s.Backfill != nil && s.Backfill.Done
	})
	leads := func(n *node) bool { return strings.Contains(n.process.String(), "this node now polls") }
	doomed := nodes[slices.IndexFunc(nodes, leads)]
	doomedNATS := s.eventLeader()
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n == doomed })
	if slices.ContainsFunc(nodes, leads) {
		t.Fatal("two nodes poll the archive")
	}

	var images []dicomio.Dataset
	for n := range 36 {
		images = append(images, akintest.Phantom(n%4, n))
	}
	pushed, stored := images[:4], images[4:]
	store := func(images []dicomio.Dataset) {
		for _, image := range images {
			pacs.Store(akintest.Encode(t, image))
		}
	}
	store(stored[:8])
	testrig.Eventually(t, "a first report", func() bool { return len(pacs.Reports()) > 0 })
	for _, image := range pushed {
		testrig.Eventually(t, "a push to be taken", func() bool {
			return akintest.CStore(t, doomed.dicom, "CR1", image) == nil
		})
	}
	store(stored[8:20])
	doomed.process.Stop(os.Kill)
	doomedNATS.Stop(os.Kill)
	store(stored[20:])

	// Only the dead node was ever given these images.
	for _, image := range pushed {
		nodes[0].Record(akintest.UID(image))
	}
	store(pushed)
	nodes[1].awaitReports(t, len(images), len(images))
	reports := map[string]int{}
	for _, file := range pacs.Reports() {
		reports[akintest.ReportedImage(akintest.Parse(t, file))]++
	}
	for n, image := range images {
		uid := akintest.UID(image)
		if reports[uid] != 1 {
			t.Errorf("image %d has %d reports", n, reports[uid])
		}
		testrig.Eventually(t, "a working copy", func() bool {
			return nodes[n%2].Try("GET /instances/"+uid+"/thumbnail", nil).Status == http.StatusOK
		})
	}
	consumer := akintest.StartConsumer(t, s.natsURL)
	corrected := akintest.UID(images[0])
	nodes[0].Run("correct", corrected, "1111-120-942-700")
	for _, inbox := range []*akintest.Inbox{&engine.Inbox, &consumer.Inbox} {
		inbox.Await(corrected, event.Tagged, event.Corrected)
		for _, image := range images[1:] {
			inbox.Await(akintest.UID(image), event.Tagged)
		}
	}
	route := "GET /instances/" + akintest.UID(pushed[0]) + "/similar?k=50"
	similar := akintest.Call[api.Results](nodes[0].Akin, route, nil).Results
	if len(similar) != len(images)-1 {
		t.Errorf("%d images are similar", len(similar))
	}
}
