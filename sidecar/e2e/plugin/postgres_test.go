package plugin

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/api"
)

// storeAtOnce has several writers store so many objects each, and returns those that Orthanc took.
// It refuses some, when their transactions conflict too often.
func storeAtOnce(t *testing.T, pacs *testrig.Orthanc, writers, each int) (stored []event.Instance) {
	var mu sync.Mutex
	var running sync.WaitGroup
	for writer := range writers {
		var files [][]byte
		for range each {
			var ds dicomio.Dataset
			ds.Set(tag.PatientID, fmt.Sprint(writer))
			ds.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.2") // CT, which Akin skips without a fetch
			ds.Set(tag.StudyInstanceUID, fmt.Sprint("1.", writer))
			ds.Set(tag.SeriesInstanceUID, fmt.Sprint("2.", writer))
			ds.Set(tag.SOPInstanceUID, dicomio.NewUID())
			files = append(files, akintest.Encode(t, ds))
		}
		running.Go(func() {
			for _, file := range files {
				status, answer, _ := pacs.Try(http.MethodPost, "/instances", file)
				if status != http.StatusOK {
					continue
				}
				mu.Lock()
				stored = append(stored, event.Instance{ArchiveID: akintest.Decode[struct{ ID string }](t, answer).ID})
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return stored
}

// delayNextChange keeps the change that tells of Orthanc's next instance out of the log, as if it had yet to commit.
// The function that it returns puts it there, under the number that it was given.
func delayNextChange(t *testing.T, database *testrig.Postgres) (commit func()) {
	connection, err := pgx.Connect(t.Context(), database.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close(context.Background()) })
	execute := func(statements string) {
		if _, err := connection.Exec(t.Context(), statements); err != nil {
			t.Fatal(err)
		}
	}
	// The change of type 2 is NewInstance.
	execute(`CREATE TABLE delayed (LIKE changes);
		CREATE FUNCTION delay() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF EXISTS (SELECT 1 FROM delayed) THEN RETURN NEW; END IF;
			INSERT INTO delayed SELECT NEW.*;
			RETURN NULL;
		END $$;
		CREATE TRIGGER delay BEFORE INSERT ON changes FOR EACH ROW WHEN (NEW.changetype = 2) EXECUTE FUNCTION delay()`)
	return func() { execute(`INSERT INTO changes SELECT * FROM delayed`) }
}

func TestNeitherPluginNorPollerLosesAChangeOnPostgreSQL(t *testing.T) {
	t.Parallel()
	database := testrig.StartPostgres(t)
	nats := newBroker(t).start()
	published := nats.read()
	onPostgres := testrig.OrthancOnPostgres(t, database)
	onPostgres["Plugins"] = []string{testrig.DICOMwebPlugin, testrig.PostgresIndexPlugin, testrig.BuildPlugin(t)}
	pacs := startOrthanc(t, nats.section(), onPostgres)
	poller := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nexisting = 'ignore'", pacs.URL))
	var stored []event.Instance
	expect := func(more []event.Instance) {
		t.Helper()
		stored = append(stored, more...)
		published.await(event.Stored, stored)
		poller.Await("main", fmt.Sprint(len(stored), " events"), func(s api.ArchiveStatus) bool {
			return s.Skipped == len(stored)
		})
	}

	expect(storeAtOnce(t, pacs, 6, 8))

	commit := delayNextChange(t, database)
	late := storeAtOnce(t, pacs, 1, 1)
	expect(storeAtOnce(t, pacs, 1, 1))
	commit()
	expect(late)
}
