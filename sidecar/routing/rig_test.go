package routing_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/routing"
)

// These are places in phantom.Kinds.
const (
	frontalChest = 0
	lateralChest = 1
	hand         = 2
)

var (
	chestCode = irma.MustParseCode("1113-110-500-000")
	handCode  = irma.MustParseCode("1111-110-414-700")
	listed    = catalogue.Origin{Archive: sitetest.ArchiveName, Listed: true}
	quiet     = slog.New(slog.DiscardHandler)
)

// site has a route for frontal chests to a server that takes STOW-RS.
type site struct {
	*sitetest.Site
	router *routing.Router
	route  *routing.Route
	audit  *audit.Log

	// images counts those that the site has made, so that each has a picture and a UID of its own.
	images int
	// clock is how far the queue's time is ahead. Each round moves it past any back-off.
	clock time.Duration

	mu       sync.Mutex
	received []*dicomio.Object
	// status, if it is not 0, is the server's answer.
	status int
}

// newSite returns a site without a model. The function adjust, which may be nil, changes the route's settings.
func newSite(t *testing.T, adjust func(*config.Route)) *site {
	s := &site{Site: sitetest.New(t)}
	server := httptest.NewServer(http.HandlerFunc(s.receive))
	t.Cleanup(server.Close)
	route := &config.Route{Name: "ai", Shows: "chest frontal", URL: server.URL, Threshold: new(0.8)}
	if adjust != nil {
		adjust(route)
	}
	routed := config.Default()
	routed.Archives = map[string]*config.Archive{sitetest.ArchiveName: {Kind: config.Folder, Path: t.TempDir()}}
	routed.Routes = []*config.Route{route}
	s.Must(routed.Complete("."))
	s.Config.Routes = routed.Routes

	s.audit = audit.Open(s.Store, audit.Settings{}, quiet)
	t.Cleanup(func() { s.audit.Close() })
	s.router = routing.Register(routing.Parts{
		Config: s.Config, Catalogue: s.Catalogue, Radiographs: s.Radiographs, Ingest: s.Ingest, Outbox: s.Outbox,
		Cohorts: cohorts.New(cohorts.Parts{Cervigrams: s.Cervigrams, Store: s.Store}),
		Audit:   s.audit, Store: s.Store, Log: quiet,
	})
	s.route = s.router.Route("ai")
	return s
}

// newTrainedSite returns a site that has backfilled chests and hands, and has a model that is not approved.
func newTrainedSite(t *testing.T, adjust func(*config.Route)) *site {
	s := newSite(t, adjust)
	for range 12 {
		for _, kind := range []int{frontalChest, lateralChest, hand} {
			s.AddFrom(s.image(kind, sitetest.Image{}), listed)
		}
	}
	s.train()
	return s
}

// sharedModel is trained by the first test that needs it.
var sharedModel struct {
	sync.Mutex
	model *radiographs.Model
}

// newTaggingSite returns an empty site with the model of a [newTrainedSite], which is quicker than training one.
func newTaggingSite(t *testing.T, adjust func(*config.Route)) *site {
	sharedModel.Lock()
	defer sharedModel.Unlock()
	if sharedModel.model == nil {
		sharedModel.model = newTrainedSite(t, nil).Radiographs.Model()
	}
	s := newSite(t, adjust)
	s.Radiographs.SetModel(sharedModel.model)
	return s
}

func (s *site) train() {
	model, err := s.Learner.Train(s.Context())
	s.Must(err)
	if !model.Active {
		s.Fatalf("the model was %s", model.Check.Verdict)
	}
	_, err = s.Catalogue.RefreshOutdated(s.Context())
	s.Must(err)
}

func (s *site) receive(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status != 0 {
		w.WriteHeader(s.status)
		return
	}
	object, err := firstObjectIn(r)
	if err != nil {
		s.Error(err)
		return
	}
	s.received = append(s.received, object)
}

func firstObjectIn(r *http.Request) (*dicomio.Object, error) {
	parts, _, err := dicomweb.Parts(r.Header.Get("Content-Type"), r.Body)
	if err != nil {
		return nil, err
	}
	part, err := parts.NextRawPart()
	if err != nil {
		return nil, err
	}
	file, err := io.ReadAll(part)
	if err != nil {
		return nil, err
	}
	return dicomio.Parse(file)
}

func (s *site) answerWith(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

// image returns a new radiograph. It has a patient and a study of its own, unless they are given.
func (s *site) image(kind int, img sitetest.Image) dicomio.Dataset {
	s.images++
	img.Anatomy = kind
	img.Seed = uint64(s.images)
	if img.UID == "" {
		img.UID = fmt.Sprint("4.", s.images)
	}
	if img.Patient == "" {
		img.Patient = fmt.Sprint("patient ", s.images)
	}
	if img.Study == "" {
		img.Study = fmt.Sprint("3.", s.images)
	}
	return img.Radiograph()
}

// arrive adds a new radiograph as its event would.
func (s *site) arrive(kind int) *record.Instance { return s.Add(s.image(kind, sitetest.Image{})) }

func (s *site) correct(i *record.Instance, code irma.Code) *record.Instance {
	s.Helper()
	return s.Changed(s.Radiographs.Correct(s.Context(), i, code, record.Editor{Name: "ann"}))
}

// deliver works off the route's queue, and returns what the server has received since the last call.
func (s *site) deliver() []*dicomio.Object {
	s.Helper()
	s.clock += time.Hour
	s.Must(s.Outbox.DeliverDue(s.Context(), s.route, time.Now().Add(s.clock), quiet))
	s.mu.Lock()
	defer s.mu.Unlock()
	received := s.received
	s.received = nil
	return received
}

// expectSent checks that working off the queue sends just these images, each once.
func (s *site) expectSent(when string, images ...*record.Instance) {
	s.Helper()
	var got, want []string
	for _, object := range s.deliver() {
		got = append(got, object.Text(tag.SOPInstanceUID))
	}
	for _, i := range images {
		want = append(want, i.SOPInstanceUID)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		s.Errorf("%s: sent %q, want %q", when, got, want)
	}
}

func (s *site) failures() []*record.Delivery {
	failed, err := s.Store.FailedDeliveries(s.Context(), record.DeliverySelection{}, 100)
	s.Must(err)
	return failed
}

// fault returns what the status shows as the route's fault.
func (s *site) fault() string {
	queues, err := s.Outbox.Queues(s.Context(), record.DeliverySelection{})
	s.Must(err)
	return queues[0].Fault
}

func (s *site) expectEmptyQueue() {
	s.Helper()
	pending, err := s.Store.HasPendingDeliveries(s.Context(), s.route.Name())
	s.Must(err)
	if failed := s.failures(); pending || len(failed) > 0 {
		s.Errorf("something is pending (%t), or %d deliveries have failed", pending, len(failed))
	}
}
