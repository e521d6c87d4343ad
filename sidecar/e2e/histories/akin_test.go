package histories

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/service"
)

// installation is an Akin that runs as a process of its own, so that it can be killed.
type installation struct {
	*akintest.Akin
	t       *testing.T
	process *testrig.Process
}

func install(t *testing.T, modelPath, archiveURL string) *installation {
	config := fmt.Sprintf(`model = %q
		report_threshold = %v
		[dicom]
		listen = ''
		[archives.main]
		kind = 'orthanc'
		url = %q
		write_reports = true`, modelPath, reportThreshold, archiveURL)
	return &installation{Akin: akintest.Install(t, config+akintest.CervigramRule), t: t}
}

// start starts the server, and waits until it is ready.
func (a *installation) start() {
	// A killed server leaves its address behind, and the port may belong to another history by now.
	_ = os.Remove(filepath.Join(a.Data(), "server.json"))
	a.process = a.Spawn()
	testrig.Eventually(a.t, "Akin to be ready", func() bool {
		if a.process.Ended() {
			a.t.Fatal("akin serve did not start")
		}
		address, err := service.FindServer(a.Data())
		if err != nil {
			return false
		}
		a.URL = address.URL
		return a.Ready()
	})
	token, err := os.ReadFile(filepath.Join(a.Data(), "admin-token"))
	if err != nil {
		a.t.Fatal(err)
	}
	a.Token = strings.TrimSpace(string(token))
}

func (a *installation) kill() { a.process.Stop(os.Kill) }

func (a *installation) archiveStatus() api.ArchiveStatus {
	for _, status := range a.Status().Archives {
		if status.Name == "main" {
			return status
		}
	}
	a.t.Fatal("the status lacks the archive")
	return api.ArchiveStatus{}
}

// records returns every record by its UID. A list, unlike the opening of an image, gives Akin no cause to ask the
// archive, so looking does not mend anything.
func (a *installation) records() map[string]*api.Record {
	type page struct {
		Instances []*api.Record `json:"instances"`
	}
	records := map[string]*api.Record{}
	for _, r := range akintest.Call[page](a.Akin, "GET /instances?limit=100", nil).Instances {
		records[r.SOPInstanceUID] = r
	}
	return records
}

// push sends a file to Akin by STOW-RS, and returns the status.
func (a *installation) push(file []byte) int {
	body := fmt.Appendf(nil, "--frontier\r\nContent-Type: application/dicom\r\n\r\n%s\r\n--frontier--\r\n", file)
	const media = "multipart/related; type=application/dicom; boundary=frontier"
	return a.As(a.Token, "POST /dicom-web/studies", body, "Content-Type", media).Status
}

// These limits only end a wait that would otherwise never end.
const (
	// queueLimit is far above the 10 seconds after which NATS redelivers the event of a killed process.
	queueLimit = 90 * time.Second
	// checkLimit is how long a violation must last after the queues have emptied. It allows for background work that
	// the status does not count.
	checkLimit = 6 * time.Second
)

// await asks at growing intervals until done returns true. It returns false if the limit passes first.
func await(limit time.Duration, done func() bool) bool {
	const firstPause, longestPause = 20 * time.Millisecond, 500 * time.Millisecond
	deadline := time.Now().Add(limit)
	for pause := firstPause; !done(); pause = min(pause*3/2, longestPause) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// awaitFeed waits until Akin has polled the change feed, and has come back for more.
func (h *history) awaitFeed() {
	wanted := h.pacs.proxy.polls.Load() + 2
	if !await(queueLimit, func() bool { return h.pacs.proxy.polls.Load() >= wanted }) {
		h.t.Fatalf("stuck: Akin does not poll the archive: %+v", h.akin.archiveStatus())
	}
}

func hasNoEvents(status api.ArchiveStatus) bool {
	backfilled := status.Backfill == nil || status.Backfill.Done
	return status.Waiting == 0 && backfilled
}

// hasEmptyQueues tells whether no event, backfill or report is left. The spool may keep a clashing object for good.
func (h *history) hasEmptyQueues(status api.ArchiveStatus) bool {
	return hasNoEvents(status) && h.hasSentAllThatItMay(status)
}

// hasSentAllThatItMay tells that no report is due, or that Akin shows a pushed image which the archive does not hold.
// The reports about such an image wait until it does.
func (h *history) hasSentAllThatItMay(status api.ArchiveStatus) bool {
	if status.ReportsDue == 0 {
		return true
	}
	isOnlyPushed := func(uid string) bool { return h.holder(uid) == nil }
	return status.Spooled > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(h.akin.records())), isOnlyPushed)
}

func (h *history) awaitStatus(wanted func(api.ArchiveStatus) bool) {
	if !await(queueLimit, func() bool { return wanted(h.akin.archiveStatus()) }) {
		h.t.Fatalf("stuck: the queues do not empty: %+v", h.akin.archiveStatus())
	}
}

// catchUp lets Akin index and report what has been stored. No event tells of a deletion, so Akin may not know of those.
func (h *history) catchUp() {
	h.note("wait for the events")
	h.awaitFeed()
	await(checkLimit, func() bool {
		status := h.akin.archiveStatus()
		// An event whose image has gone is retried for seconds, and the history need not wait for that.
		return h.hasSentAllThatItMay(status) && (hasNoEvents(status) || h.showsAllImages())
	})
}

func (h *history) showsAllImages() bool { return len(h.unseenImages()) == 0 }

// unseenImages returns the objects that Akin should show, and does not yet.
func (h *history) unseenImages() []*object {
	records := h.akin.records()
	isNotShown := func(o *object) bool { return records[o.uid] == nil || !describes(records[o.uid], o) }
	return where(where(h.objects, (*object).visible), isNotShown)
}

// settle ends any outage, has Akin reconcile, and waits until its queues are empty.
func (h *history) settle() {
	h.endOutage()
	h.note("settle")
	h.awaitFeed()
	// Reconciliation asks only about indexed images, and one that has been deleted may still be on its way in.
	h.awaitStatus(hasNoEvents)
	var answer akintest.Answer
	reconciled := await(queueLimit, func() bool {
		// The archive is so small that Akin would doubt ordinary deletions.
		answer = h.akin.Try("POST /archives/main/reconciliation?trust_deletions=true", nil)
		return answer.Status == http.StatusOK
	})
	if !reconciled {
		h.t.Fatalf("stuck: reconciliation fails: %d %s", answer.Status, answer.Body)
	}
	h.awaitStatus(h.hasEmptyQueues)
	h.akinHasSeenEverything()
}

// betweenDeliveries calls a function at a moment when Akin is not between asking the archive about an image and
// sending its report. No client of an archive can close that gap, so a patient is never deleted within it.
func (h *history) betweenDeliveries(do func()) {
	// A pending report is not in the gap if Akin has made no request for this long.
	const quiet = 2 * time.Second
	proxy := h.pacs.proxy
	requests := proxy.requests.Load()
	lastRequest := time.Now()
	done := false
	attempt := func() {
		if proxy.requests.Load() != requests {
			requests = proxy.requests.Load()
			lastRequest = time.Now()
		}
		if time.Since(lastRequest) > quiet || h.akin.archiveStatus().ReportsDue == 0 {
			do()
			done = true
		}
	}
	await(queueLimit, func() bool {
		proxy.holdingRequests(attempt)
		return done
	})
	if !done {
		h.t.Fatalf("stuck: Akin never stops sending: %+v", h.akin.archiveStatus())
	}
}
