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
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/phantom"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// smallImages returns a source of images that are quick to handle, each of another patient.
func smallImages() func(n int) dicomio.Dataset {
	var pictures []*image.Gray
	for _, kind := range phantom.Kinds {
		full, small := phantom.Draw(kind, 1), image.NewGray(image.Rect(0, 0, 64, 64))
		draw.ApproxBiLinear.Scale(small, small.Rect, full, full.Rect, draw.Src, nil)
		pictures = append(pictures, small)
	}
	return func(n int) dicomio.Dataset {
		return phantom.Wrap(pictures[n%len(pictures)], phantom.Options{PatientID: fmt.Sprint(n)})
	}
}

func TestNothingIsLostOrRepeatedWhileProcessesAreKilled(t *testing.T) {
	const count, kills = 1000, 12
	pacs, dir, natsPort := testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false}), t.TempDir(), testrig.FreePort(t)
	natsURL, dicomPort, httpPort := fmt.Sprint("nats://127.0.0.1:", natsPort), fmt.Sprint("127.0.0.1:", testrig.FreePort(t)), fmt.Sprint("127.0.0.1:", testrig.FreePort(t))
	natsConfig := testrig.WriteFile(t, dir, "nats.conf", fmt.Appendf(nil, "listen: 127.0.0.1:%d\njetstream { store_dir: %q, sync_interval: always }", natsPort, dir))
	a := akintest.Install(t, fmt.Sprintf("model = %q\nreport_threshold = 0\n[nats]\nurl = %q\n[dicom]\nlisten = %q\n[http]\nlisten = %q\n"+
		"[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true\nforward = true", akintest.PhantomModel(t), natsURL, dicomPort, httpPort, pacs.URL))
	t.Setenv("AKIN_TOKEN", "the-administrators-token-for-this-test")
	a.URL, a.Token = "http://"+httpPort, os.Getenv("AKIN_TOKEN")
	broker, akin := akintest.SpawnNATS(t, natsConfig), a.Spawn()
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

	r, next := rand.New(rand.NewPCG(6, 1000)), smallImages()
	victims := map[int]int{}
	for n, at := range r.Perm(count)[:kills] {
		victims[at] = n % 3
	}
	var (
		sent    []event.Instance
		inPACS  = map[int]string{} // Orthanc's IDs of what went there first, by their place in sent
		deleted = map[string]bool{}
		late    []event.Event // published later, in any order
	)
	for n := range count {
		img := next(n)
		if sent = append(sent, intake.Name(img)); r.IntN(5) == 0 {
			testrig.Eventually(t, "Akin to acknowledge", func() bool { return akintest.CStore(t, dicomPort, "CR1", img) == nil })
		} else {
			inPACS[n] = pacs.Store(akintest.Encode(t, img))
		}
		if old := r.IntN(n + 1); r.IntN(4) == 0 { // a repeat, or a deletion that is not one
			late = append(late, event.Event{Archive: "main", Kind: []event.Kind{event.Stored, event.Deleted}[r.IntN(2)], Instance: sent[old]})
		} else if id := inPACS[old]; id != "" && r.IntN(15) == 0 {
			pacs.Do(http.MethodDelete, "/instances/"+id, nil, nil)
			inPACS[old], deleted[sent[old].SOPInstanceUID] = "", true
			late = append(late, event.Event{Archive: "main", Kind: event.Deleted, Instance: sent[old]}, event.Event{Archive: "main", Kind: event.Stored, Instance: sent[old]})
		}
		if len(late) > 20 || n == count-1 {
			for _, i := range r.Perm(len(late)) {
				publish(late[i])
			}
			late = nil
		}
		switch victim, due := victims[n]; {
		case due && victim == 0:
			akin.Stop(os.Kill)
			akin = a.Spawn()
		case due && victim == 1:
			broker.Stop(os.Kill)
			broker = akintest.SpawnNATS(t, natsConfig)
		case due:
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
