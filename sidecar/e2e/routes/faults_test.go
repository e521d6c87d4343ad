package routes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
)

var imageCount = flag.Int("images", 48, "how many images go through the test of kills and outages")

var frontalChestPattern = irma.MustParseCode("****-1**-5**-***")

// hospital is Akin as a process, with a working route, webhook and stream, and a route and a webhook that never answer.
type hospital struct {
	*akintest.Akin
	t        *testing.T
	process  *testrig.Process
	pacs     *testrig.Orthanc
	scp      *storescp.Server
	webhook  *akintest.Receiver
	nats     *akintest.NATS
	consumer *akintest.Consumer

	// stored has the UIDs of the images in Orthanc.
	stored []string
	kills  int
}

func openHospital(t *testing.T) *hospital {
	h := &hospital{
		t:       t,
		pacs:    testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false}),
		scp:     storescp.Start(t),
		webhook: akintest.StartReceiver(t),
		nats:    akintest.StartNATS(t),
	}
	h.consumer = akintest.StartConsumer(t, h.nats.URL)
	web := akintest.FreeAddress(t)
	routes := chestRoute("dead", "dicom://"+startSilentPeer(t)) + chestRoute("ai", h.scp.URL)
	const deadWebhook = "[[webhooks]]\nname = 'dead'\nurl = 'http://%s/akin'\nsecret = %q\n"
	webhooks := fmt.Sprintf(deadWebhook, startSilentPeer(t), h.webhook.Secret) + h.webhook.Config("engine")
	ports := h.nats.Config() + fmt.Sprintf("[http]\nlisten = %q\n", web)
	h.Akin = akintest.Install(t, withModel(t)+orthancArchive(h.pacs)+routes+webhooks+ports)
	h.URL = "http://" + web
	h.Token = "the-administrators-token-for-this-test"
	t.Setenv("AKIN_TOKEN", h.Token)
	h.process = h.Spawn()
	testrig.Eventually(t, "Akin to be ready", h.Ready)
	h.Settle("main", 0)
	return h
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

// fault stops a part of the hospital, and starts it again.
type fault struct{ begin, end func() }

func (h *hospital) faults() []fault {
	akin := fault{begin: h.killAkinAtWork, end: func() { h.process = h.Spawn() }}
	return []fault{
		akin,
		{begin: func() { h.scp.Stop(os.Kill) }, end: h.scp.Start},
		{begin: h.webhook.Stop, end: h.webhook.Start},
		akin,
		{begin: h.nats.Kill, end: h.nats.Start},
	}
}

// killAkinAtWork kills Akin a moment after it has sent a result, when it has more to send.
func (h *hospital) killAkinAtWork() {
	var uids []string
	for n := range 4 {
		uids = append(uids, h.store(n%2*hand))
	}
	testrig.Eventually(h.t, "Akin to be at work", func() bool {
		return slices.ContainsFunc(uids, func(uid string) bool { return len(h.webhook.About(uid)) > 0 })
	})
	time.Sleep(rand.N(20 * time.Millisecond))
	h.process.Stop(os.Kill)
	h.kills++
}

func (h *hospital) store(kind int) string {
	uid := store(h.t, h.pacs, akintest.Phantom(kind, len(h.stored)))
	h.stored = append(h.stored, uid)
	return uid
}

func TestEveryEventAndEachMatchingImageArriveThroughKillsAndOutages(t *testing.T) {
	h := openHospital(t)
	// Each fault lasts for half of a phase. There is one round of them, and another for each 300 images.
	faults := slices.Repeat(h.faults(), 1+*imageCount/300)
	storeUpTo := func(halfPhases int) {
		for len(h.stored) < *imageCount*halfPhases/(2*len(faults)) {
			h.store(rand.N(4))
		}
	}
	for n, f := range faults {
		storeUpTo(2*n + 1)
		f.begin()
		storeUpTo(2*n + 2)
		time.Sleep(time.Second)
		f.end()
	}
	testrig.Eventually(t, "Akin to be ready", h.Ready)
	h.awaitTagged()

	// A correction while both are down comes after the tag, and routes what now matches.
	h.scp.Stop(os.Kill)
	h.webhook.Stop()
	corrected := h.store(hand)
	h.Record(corrected)
	h.Run("correct", corrected, "chest pa")
	h.process.Stop(os.Kill)
	h.kills++
	h.process = h.Spawn()
	h.scp.Start()
	h.webhook.Start()
	testrig.Eventually(t, "Akin to be ready", h.Ready)
	h.webhook.Await(corrected, event.Tagged, event.Corrected)
	h.consumer.Await(corrected, event.Tagged, event.Corrected)

	if status := awaitEmpty(t, h.Akin, "route/ai"); status.Failed > 0 {
		t.Errorf("the route has %+v", status)
	}
	matching := h.checkRouted()
	if dead := destination(h.Akin, "route/dead"); dead.Pending != matching {
		t.Errorf("of %d images, the dead route has %+v", matching, dead)
	}
	if dead := destination(h.Akin, "webhook/dead"); dead.Pending < len(h.stored) {
		t.Errorf("of %d images, the dead webhook has %+v", len(h.stored), dead)
	}
}

// awaitTagged waits until the webhook and the consumer have each had one event about every image, which is its tag.
func (h *hospital) awaitTagged() {
	for _, uid := range h.stored {
		h.webhook.Await(uid, event.Tagged)
		h.consumer.Await(uid, event.Tagged)
	}
}

// checkRouted checks that storescp has the images whose tag is a frontal chest and no other, and returns their number.
func (h *hospital) checkRouted() (matching int) {
	received := h.scp.Received()
	repeats := 0
	for _, uid := range h.stored {
		answer := h.Try("GET /instances/"+uid, nil)
		if answer.Status != http.StatusOK {
			h.t.Fatalf("%s: %d %s", uid, answer.Status, answer.Body)
		}
		found := akintest.Decode[api.Record](h.t, answer.Body)
		matches := irma.MustParseCode(found.Code).Matches(frontalChestPattern)
		copies := len(received[uid])
		if matches != (copies > 0) {
			h.t.Errorf("%s is %s, and storescp has %d copies", uid, found.Code, copies)
		}
		if matches {
			matching++
			repeats += max(0, copies-1)
		}
	}
	// A kill of either side between the send and the answer's record repeats that one image.
	if len(received) != matching || matching < len(h.stored)/10 || repeats > 2*h.kills {
		h.t.Errorf("storescp has %d images and %d repeats, and %d images match", len(received), repeats, matching)
	}
	h.t.Logf("%d images, %d kills of Akin: %d routed, %d of them twice", len(h.stored), h.kills, matching, repeats)
	return matching
}
