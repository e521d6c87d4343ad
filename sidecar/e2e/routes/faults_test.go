package routes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/api"
)

var imageCount = flag.Int("images", 48, "how many images go through the test of kills and outages")

var frontalChestPattern = irma.MustParseCode("****-1**-5**-***")

// hospital is Akin as a process, with a working route, webhook and stream, and a route and a webhook that never answer.
type hospital struct {
	*akintest.Akin
	t       *testing.T
	process *testrig.Process
	pacs    *testrig.Orthanc
	scp     *storescp.Server
	webhook *webhook
	broker  *broker

	// stored has the UIDs of the images in Orthanc.
	stored []string
	kills  int
}

func openHospital(t *testing.T) *hospital {
	h := &hospital{
		t:       t,
		pacs:    testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false}),
		scp:     storescp.Start(t),
		webhook: startWebhook(t),
		broker:  startBroker(t),
	}
	web := akintest.FreeAddress(t)
	routes := chestRoute("dead", "dicom://"+startSilentPeer(t)) + chestRoute("ai", h.scp.URL)
	h.Akin = akintest.Install(t, withModel(t)+orthancArchive(h.pacs)+routes+fmt.Sprintf(`
		[[webhooks]]
		name = 'dead'
		url = 'http://%s/akin'
		secret = %q
		[[webhooks]]
		name = 'engine'
		url = 'http://%s/akin'
		secret = %[2]q
		[nats]
		url = %[4]q
		[http]
		listen = %[5]q`, startSilentPeer(t), webhookSecret, h.webhook.address, h.broker.url, web))
	h.URL = "http://" + web
	h.Token = "the-administrators-token-for-this-test"
	t.Setenv("AKIN_TOKEN", h.Token)
	h.process = h.Spawn()
	testrig.Eventually(t, "Akin to be ready", h.Ready)
	h.Settle("main", 0)
	return h
}

// fault stops a part of the hospital, and starts it again.
type fault struct{ begin, end func() }

func (h *hospital) faults() []fault {
	akin := fault{begin: h.killAkinAtWork, end: func() { h.process = h.Spawn() }}
	return []fault{
		akin,
		{begin: func() { h.scp.Stop(os.Kill) }, end: h.scp.Start},
		{begin: h.webhook.stop, end: h.webhook.start},
		akin,
		{begin: h.broker.stop, end: h.broker.start},
	}
}

// killAkinAtWork kills Akin a moment after it has sent a result, when it has more to send.
func (h *hospital) killAkinAtWork() {
	var uids []string
	for n := range 4 {
		uids = append(uids, h.store(n%2*hand))
	}
	testrig.Eventually(h.t, "Akin to be at work", func() bool {
		return slices.ContainsFunc(uids, func(uid string) bool { return h.webhook.about(uid) != nil })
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
	h.awaitAllTagged()

	// A correction while both are down comes after the tag, and routes what now matches.
	h.scp.Stop(os.Kill)
	h.webhook.stop()
	corrected := h.store(hand)
	h.Record(corrected)
	h.Run("correct", corrected, "chest pa")
	h.process.Stop(os.Kill)
	h.kills++
	h.process = h.Spawn()
	h.scp.Start()
	h.webhook.start()
	testrig.Eventually(t, "Akin to be ready", h.Ready)
	h.awaitAllTagged()
	testrig.Eventually(t, "the correction", func() bool {
		h.broker.consume()
		return endsInCorrection(h.webhook.about(corrected)) && endsInCorrection(h.broker.about(corrected))
	})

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

func endsInCorrection(events []result) bool {
	return len(events) > 1 && events[len(events)-1].Type == "akin.instance.corrected"
}

// awaitAllTagged waits until the webhook and the stream have the tag of every image as its first event.
func (h *hospital) awaitAllTagged() {
	for _, uid := range h.stored {
		testrig.Eventually(h.t, "the events of "+uid, func() bool {
			if h.broker.about(uid) == nil {
				h.broker.consume()
			}
			return h.webhook.about(uid) != nil && h.broker.about(uid) != nil
		})
		for _, first := range []result{h.webhook.about(uid)[0], h.broker.about(uid)[0]} {
			if first.Type != "akin.instance.tagged" {
				h.t.Errorf("the first event of %s is %+v", uid, first)
			}
		}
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
