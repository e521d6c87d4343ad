package results

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
)

const knee = "1111-120-942-700"

func TestMain(m *testing.M) { akintest.Main(m) }

func isFailing(d api.DestinationStatus) bool { return d.Fault != "" }

func hasSent(n int) func(api.DestinationStatus) bool {
	return func(d api.DestinationStatus) bool { return d.Sent == n && d.Pending == 0 && d.Fault == "" }
}

func besideOrthanc(t *testing.T, pacs *testrig.Orthanc) string {
	return fmt.Sprintf("model = %q\n[archives.main]\nkind = 'orthanc'\nurl = %q\n", akintest.PhantomModel(t), pacs.URL)
}

func TestAConsumerAndAWebhookHearTheSameOfEveryChange(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	old := akintest.Phantom(1, 1)
	pacs.Store(akintest.Encode(t, old))
	engine, dead := akintest.StartReceiver(t), akintest.StartReceiver(t)
	dead.Stop()
	address := akintest.FreeAddress(t)
	embedded := fmt.Sprintf("[nats]\nlisten = %q\ncredentials = 'user:secret'\n", address)
	a := akintest.Serve(t, besideOrthanc(t, pacs)+embedded+engine.Config("engine")+dead.Config("dead"))
	consumer := akintest.StartConsumer(t, "nats://user:secret@"+address)
	a.Settle("main", 1)

	chest := akintest.Phantom(0, 2)
	uid := akintest.UID(chest)
	orthancID := pacs.Store(akintest.Encode(t, chest))
	record := a.Record(uid)
	a.Run("correct", uid, knee)
	pacs.Do("DELETE", "/instances/"+orthancID, nil, nil)

	photograph, marking := akintest.Cervigram(3)
	pacs.Store(akintest.Encode(t, photograph))
	a.Record(akintest.UID(photograph))
	pacs.Store(akintest.MarkingReport(t, photograph, "Okafor^J", marking, nil))

	var bodies [][]string
	expectAll := func(inbox *akintest.Inbox) {
		backfilled := inbox.Await(akintest.UID(old), event.Tagged)
		events := inbox.Await(uid, event.Tagged, event.Corrected, event.Withdrawn)
		marked := inbox.Await(akintest.UID(photograph), event.Marked)
		tagged := events[0].Data
		namesImage := tagged.StudyInstanceUID == record.StudyInstanceUID &&
			tagged.SeriesInstanceUID == record.SeriesInstanceUID
		if !namesImage || tagged.Archive != "main" || tagged.Code != record.Code || tagged.Meaning != record.Meaning {
			t.Errorf("got %+v for %+v", tagged, record.Summary)
		}
		if !tagged.Live || backfilled[0].Data.Live {
			t.Errorf("only the new image is live, but got %+v", inbox.Events())
		}
		if events[1].Data.Code != knee || marked[0].Data.Code != irma.Unknown.String() {
			t.Errorf("got %+v", inbox.Events())
		}
		var all []string
		for _, e := range slices.Concat(backfilled, events, marked) {
			all = append(all, e.Body)
		}
		bodies = append(bodies, all)
	}
	expectAll(&consumer.Inbox)
	expectAll(&engine.Inbox)
	t.Log(bodies[0][1])

	a.AwaitDestination("webhook/dead", func(d api.DestinationStatus) bool { return isFailing(d) && d.Pending == 5 })
	metrics := string(a.As("", "GET /metrics", nil).Body)
	for _, want := range []string{
		`akin_deliveries_pending{destination="webhook/dead"} 5`,
		`akin_destination_failing{destination="webhook/dead"} 1`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if status := a.Run("status"); !strings.Contains(status, "webhook/dead: the webhook does not answer") {
		t.Errorf("the status is\n%s", status)
	}
	dead.Start()
	expectAll(&dead.Inbox)
	a.AwaitDestination("webhook/dead", hasSent(5))

	if !slices.Equal(bodies[0], bodies[1]) || !slices.Equal(bodies[0], bodies[2]) {
		t.Errorf("the destinations got other bodies: %q", bodies)
	}
	for _, private := range []string{record.Patient.ID, "Synthetic", "Okafor", "127.0.0.1"} {
		if strings.Contains(strings.Join(bodies[0], ""), private) {
			t.Errorf("an event holds %s", private)
		}
	}
	if status := a.Settle("main", 2); status.Failed != 0 {
		t.Errorf("got %+v", status)
	}
}

func TestNoEventIsLostThroughAKillAndAnOutageOfNATS(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	outside := akintest.StartNATS(t)
	engine := akintest.StartReceiver(t)
	consumer := akintest.StartConsumer(t, outside.URL)
	a := akintest.Install(t, besideOrthanc(t, pacs)+outside.Config()+engine.Config("engine"))

	// Akin dies while it waits for the answer to its first event.
	arrived := make(chan akintest.Event, 1)
	killed := make(chan struct{})
	engine.AnswerWith(func(e akintest.Event, _ http.Header) int {
		engine.AnswerWith(nil)
		arrived <- e
		<-killed
		return http.StatusOK
	})
	process := a.Spawn()
	image := akintest.Phantom(0, 1)
	uid := akintest.UID(image)
	pacs.Store(akintest.Encode(t, image))
	testrig.Eventually(t, "the first event", func() bool { return len(arrived) > 0 })
	process.Stop(os.Kill)
	close(killed)
	a.Start()
	testrig.Eventually(t, "the event to come again, with its ID", func() bool { return engine.Repeats() > 0 })
	consumer.Await(uid, event.Tagged)

	outside.Kill()
	a.Run("correct", uid, knee)
	engine.Await(uid, event.Tagged, event.Corrected)
	testrig.Eventually(t, "the outage to be logged", func() bool {
		return strings.Contains(a.Log.String(), "the destination is failing")
	})
	outside.Start()
	consumer.Await(uid, event.Tagged, event.Corrected)
}
