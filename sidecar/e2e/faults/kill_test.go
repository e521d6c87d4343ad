package faults

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// smallImages returns a source of images that are quick to handle, each of another patient.
func smallImages() func(n int) dicomio.Dataset {
	var pictures []*image.Gray
	for _, kind := range phantom.Kinds {
		full := phantom.Draw(kind, 1)
		small := image.NewGray(image.Rect(0, 0, 64, 64))
		draw.ApproxBiLinear.Scale(small, small.Rect, full, full.Rect, draw.Src, nil)
		pictures = append(pictures, small)
	}
	return func(n int) dicomio.Dataset {
		return phantom.Wrap(pictures[n%len(pictures)], phantom.Options{PatientID: fmt.Sprint(n)})
	}
}

func TestNothingIsLostOrRepeatedWhileProcessesAreKilled(t *testing.T) {
	const count, kills = 1000, 12
	pacs := testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false})
	natsAddress := akintest.FreeAddress(t)
	natsURL := "nats://" + natsAddress
	dicomPort := akintest.FreeAddress(t)
	httpPort := akintest.FreeAddress(t)

	dir := t.TempDir()
	natsSettings := fmt.Appendf(nil, "listen: %s\njetstream { store_dir: %q, sync_interval: always }", natsAddress, dir)
	natsConfig := testrig.WriteFile(t, dir, "nats.conf", natsSettings)
	a := akintest.Install(t, fmt.Sprintf(`model = %q
		report_threshold = 0
		[nats]
		url = %q
		[dicom]
		listen = %q
		[http]
		listen = %q
		[archives.main]
		kind = 'orthanc'
		url = %q
		write_reports = true
		forward = true`, akintest.PhantomModel(t), natsURL, dicomPort, httpPort, pacs.URL))
	a.URL = "http://" + httpPort
	a.Token = "the-administrators-token-for-this-test"
	t.Setenv("AKIN_TOKEN", a.Token)
	broker := akintest.SpawnNATS(t, natsConfig)
	akin := a.Spawn()
	awaitReady := func() {
		testrig.AwaitPort(t, httpPort)
		testrig.Eventually(t, "Akin", func() bool { return a.As("", "GET /readyz", nil).Status == http.StatusOK })
	}
	awaitReady()

	conn, err := nats.Connect(natsURL, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	publish := func(e event.Event) {
		subject, body := e.Marshal()
		testrig.Eventually(t, "NATS to take an event", func() bool {
			answer, err := conn.Request(subject, body, time.Second)
			return err == nil && !bytes.Contains(answer.Data, []byte("error"))
		})
	}

	random := rand.New(rand.NewPCG(6, 1000))
	next := smallImages()
	// victims tells which process is killed after which image.
	victims := map[int]string{}
	for n, at := range random.Perm(count)[:kills] {
		victims[at] = []string{"akin", "nats", "orthanc"}[n%3]
	}
	var (
		sent []event.Instance
		// inPACS has Orthanc's IDs of the images that went there first, by their index in sent.
		inPACS  = map[int]string{}
		deleted = map[string]bool{}
		// late has events that will be published later, in any order.
		late []event.Event
	)
	publishLater := func(kind event.Kind, instance event.Instance) {
		late = append(late, event.Event{Archive: "main", Kind: kind, Instance: instance})
	}
	for n := range count {
		img := next(n)
		sent = append(sent, intake.Name(img))
		if random.IntN(5) == 0 {
			testrig.Eventually(t, "Akin to acknowledge", func() bool {
				return akintest.CStore(t, dicomPort, "CR1", img) == nil
			})
		} else {
			inPACS[n] = pacs.Store(akintest.Encode(t, img))
		}

		old := random.IntN(n + 1)
		switch {
		case random.IntN(4) == 0:
			// An event is repeated, or tells of a deletion that did not happen.
			kind := []event.Kind{event.Stored, event.Deleted}[random.IntN(2)]
			publishLater(kind, sent[old])
		case inPACS[old] != "" && random.IntN(15) == 0:
			// An image is really deleted, and the event of its storage is repeated too.
			pacs.Do(http.MethodDelete, "/instances/"+inPACS[old], nil, nil)
			delete(inPACS, old)
			deleted[sent[old].SOPInstanceUID] = true
			publishLater(event.Deleted, sent[old])
			publishLater(event.Stored, sent[old])
		}
		if len(late) > 20 || n == count-1 {
			for _, i := range random.Perm(len(late)) {
				publish(late[i])
			}
			late = nil
		}

		switch victims[n] {
		case "akin":
			akin.Stop(os.Kill)
			akin = a.Spawn()
		case "nats":
			broker.Stop(os.Kill)
			broker = akintest.SpawnNATS(t, natsConfig)
		case "orthanc":
			pacs.Stop(os.Kill)
			pacs.Start()
		}
	}

	awaitReady()
	a.Await("main", "the spool to empty", func(s api.ArchiveStatus) bool { return s.Spooled == 0 })
	a.Await("main", "NATS", func(s api.ArchiveStatus) bool { return len(s.Faults) == 0 })
	a.Settle("main", count-len(deleted))
	reports := map[string]int{}
	for _, file := range pacs.Reports() {
		reports[akintest.ReportedImage(akintest.Parse(t, file))]++
	}
	for _, instance := range sent {
		uid := instance.SOPInstanceUID
		indexed := a.Try("GET /instances/"+uid, nil).Status == http.StatusOK
		if indexed == deleted[uid] || reports[uid] > 1 || (indexed && reports[uid] == 0) {
			t.Errorf("%s: deleted %v, indexed %v, %d reports", uid, deleted[uid], indexed, reports[uid])
		}
	}
	if len(deleted) < 10 {
		t.Errorf("only %d deletions were tried", len(deleted))
	}
	if code := akin.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("told to stop, Akin exits with %d", code)
	}
}
