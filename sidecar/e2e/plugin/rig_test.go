package plugin

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
)

type settings = map[string]any

// startOrthanc starts Orthanc with the plugin and its section. more adds to Orthanc's own settings.
func startOrthanc(t *testing.T, section any, more settings) *testrig.Orthanc {
	t.Helper()
	all := settings{
		"Plugins":         []string{testrig.DICOMwebPlugin, testrig.BuildPlugin(t)},
		"Akin":            section,
		"SyncStorageArea": false,
	}
	maps.Copy(all, more)
	return testrig.StartOrthanc(t, all)
}

func awaitLog(t *testing.T, pacs *testrig.Orthanc, text string) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprintf("%q in Orthanc's log", text), func() bool {
		return strings.Contains(pacs.String(), text)
	})
}

// store stores so many small objects in one new series, and returns the events due for them.
func store(t *testing.T, pacs *testrig.Orthanc, count int) (stored []event.Instance) {
	t.Helper()
	const secondaryCapture = "1.2.840.10008.5.1.4.1.1.7"
	i := event.Instance{
		StudyInstanceUID:  dicomio.NewUID(),
		SeriesInstanceUID: dicomio.NewUID(),
		SOPClassUID:       secondaryCapture,
	}
	var ds dicomio.Dataset
	ds.Set(tag.PatientID, "P")
	ds.Set(tag.SOPClassUID, i.SOPClassUID)
	ds.Set(tag.StudyInstanceUID, i.StudyInstanceUID)
	ds.Set(tag.SeriesInstanceUID, i.SeriesInstanceUID)
	for range count {
		i.SOPInstanceUID = dicomio.NewUID()
		ds.Set(tag.SOPInstanceUID, i.SOPInstanceUID)
		i.ArchiveID = pacs.Store(akintest.Encode(t, ds))
		stored = append(stored, i)
	}
	return stored
}

// deleteStudy deletes the study that an instance is in.
func deleteStudy(pacs *testrig.Orthanc, instance event.Instance) {
	var study struct{ ID string }
	pacs.Do(http.MethodGet, "/instances/"+instance.ArchiveID+"/study", nil, &study)
	pacs.Do(http.MethodDelete, "/studies/"+study.ID, nil, nil)
}

// broker is a NATS server that keeps its port and its streams across a restart.
type broker struct {
	t       *testing.T
	options server.Options
	server  *server.Server
}

// newBroker returns a broker that has not been started.
func newBroker(t *testing.T) *broker {
	b := &broker{t: t, options: server.Options{
		Host:      "127.0.0.1",
		Port:      testrig.FreePort(t),
		JetStream: true,
		StoreDir:  t.TempDir(),
		NoSigs:    true,
	}}
	t.Cleanup(b.stop)
	return b
}

func (b *broker) url() string { return fmt.Sprint("nats://127.0.0.1:", b.options.Port) }

func (b *broker) section() settings { return settings{"Archive": "main", "NatsUrl": b.url()} }

func (b *broker) start() *broker {
	b.t.Helper()
	var err error
	b.server, err = server.NewServer(b.options.Clone())
	if err != nil {
		b.t.Fatal(err)
	}
	b.server.Start()
	testrig.Eventually(b.t, "NATS", func() bool { return b.server.ReadyForConnections(time.Second) })
	return b
}

func (b *broker) stop() {
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
}

// reader reads a stream from its start.
type reader struct {
	t      *testing.T
	stream jetstream.Stream
	events []event.Event
}

// read returns a reader of the stream of events. It creates the stream, unless that is there.
func (b *broker) read() *reader {
	b.t.Helper()
	credentials := nats.UserInfo(b.options.Username, b.options.Password)
	conn, err := nats.Connect("", nats.InProcessServer(b.server), credentials, nats.NoReconnect())
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(conn.Close)
	js, _ := jetstream.New(conn) // Only an option can make it fail.
	config := jetstream.StreamConfig{Name: "PACS", Subjects: []string{event.Subject("*", event.Any)}}
	stream, err := js.CreateStream(b.t.Context(), config)
	if err != nil {
		b.t.Fatal(err)
	}
	return &reader{t: b.t, stream: stream}
}

// await waits for an event about each instance, and returns all of that kind so far, repeats included.
func (r *reader) await(kind event.Kind, instances []event.Instance) (all []event.Instance) {
	r.t.Helper()
	testrig.Eventually(r.t, fmt.Sprint(len(instances), " events of kind ", kind), func() bool {
		r.catchUp()
		seen := map[string]bool{}
		all = nil
		for _, e := range r.events {
			if e.Kind == kind {
				all = append(all, e.Instance)
				seen[e.ArchiveID] = true
			}
		}
		for _, instance := range instances {
			if !seen[instance.ArchiveID] {
				return false
			}
		}
		return true
	})
	return all
}

func (r *reader) catchUp() {
	for {
		message, err := r.stream.GetMsg(r.t.Context(), uint64(len(r.events)+1))
		if err != nil {
			return
		}
		e, err := event.Parse(message.Subject, message.Data)
		if err != nil || e.Archive != "main" {
			r.t.Fatalf("%s %s: %v", message.Subject, message.Data, err)
		}
		r.events = append(r.events, e)
	}
}
