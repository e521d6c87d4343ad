package routes

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// heard collects result events. It shares no code with what sends them.
type heard struct {
	t  *testing.T
	mu sync.Mutex
	// byUID has the events about each image, in the order of their arrival.
	byUID map[string][]result
}

type result struct {
	Type string `json:"type"`
	Data struct {
		UID  string `json:"sop_instance_uid"`
		Code string `json:"code"`
	} `json:"data"`
}

func (h *heard) add(body []byte) {
	var r result
	if err := json.Unmarshal(body, &r); err != nil {
		h.t.Errorf("%v in %s", err, body)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byUID == nil {
		h.byUID = map[string][]result{}
	}
	h.byUID[r.Data.UID] = append(h.byUID[r.Data.UID], r)
}

// about returns the events about an image.
func (h *heard) about(uid string) []result {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.byUID[uid])
}

const webhookKey = "the key of the webhook in this test"

var webhookSecret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(webhookKey))

// webhook is a receiver that checks signatures, and can be stopped and started at one address.
type webhook struct {
	heard
	address string
	server  *http.Server
}

func startWebhook(t *testing.T) *webhook {
	w := &webhook{heard: heard{t: t}, address: akintest.FreeAddress(t)}
	w.start()
	t.Cleanup(w.stop)
	return w
}

func (w *webhook) start() {
	listener, err := net.Listen("tcp", w.address)
	if err != nil {
		w.t.Fatal(err)
	}
	server := &http.Server{Handler: w}
	w.server = server
	go func() { _ = server.Serve(listener) }()
}

func (w *webhook) stop() { _ = w.server.Close() }

func (w *webhook) ServeHTTP(answer http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		answer.WriteHeader(http.StatusBadRequest)
		return
	}
	mac := hmac.New(sha256.New, []byte(webhookKey))
	fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("webhook-id"), r.Header.Get("webhook-timestamp"), body)
	signature := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	if !slices.Contains(strings.Fields(r.Header.Get("webhook-signature")), signature) {
		w.t.Errorf("a wrong signature on %s", body)
		answer.WriteHeader(http.StatusUnauthorized)
		return
	}
	w.add(body)
}

// broker is an outside NATS server, with a consumer of the results.
type broker struct {
	heard
	url     string
	config  string
	process *testrig.Process
	js      jetstream.JetStream
	// next is the sequence number of the first message that has not been read.
	next uint64
}

func startBroker(t *testing.T) *broker {
	address := akintest.FreeAddress(t)
	dir := t.TempDir()
	settings := fmt.Appendf(nil, "listen: %s\njetstream { store_dir: %q, sync_interval: always }", address, dir)
	b := &broker{heard: heard{t: t}, url: "nats://" + address, next: 1}
	b.config = testrig.WriteFile(t, dir, "nats.conf", settings)
	b.start()
	testrig.AwaitPort(t, address)
	conn, err := nats.Connect(b.url, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	b.js, _ = jetstream.New(conn)
	return b
}

func (b *broker) start() { b.process = akintest.SpawnNATS(b.t, b.config) }

func (b *broker) stop() { b.process.Stop(os.Kill) }

// consume reads the results that the stream has gained. If NATS does not answer, a later call reads them.
func (b *broker) consume() {
	ctx := b.t.Context()
	name, err := b.js.StreamNameBySubject(ctx, "akin.main.instance.tagged")
	if err != nil {
		return
	}
	stream, err := b.js.Stream(ctx, name)
	if err != nil {
		return
	}
	for {
		message, err := stream.GetMsg(ctx, b.next, jetstream.WithGetMsgSubject("akin.main.instance.*"))
		if err != nil {
			return
		}
		b.add(message.Data)
		b.next = message.Sequence + 1
	}
}

// startSilentPeer returns an address that takes connections and never answers.
func startSilentPeer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}
