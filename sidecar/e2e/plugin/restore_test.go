package plugin

import (
	"os"
	"testing"

	"example.com/akin/plugin/event"
)

func TestARestoredOrthancPublishesItsNextImages(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	events := b.read()
	dir := t.TempDir()
	backup := t.TempDir()
	pacs := startOrthanc(t, b.section(), settings{"StorageDirectory": dir, "IndexDirectory": dir})
	events.await(event.Stored, store(t, pacs, 2))
	stopCleanly(t, pacs)
	if err := os.CopyFS(backup, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	pacs.Start()
	events.await(event.Stored, store(t, pacs, 5))
	stopCleanly(t, pacs)

	pacs = startOrthanc(t, b.section(), settings{"StorageDirectory": backup, "IndexDirectory": backup})
	events.await(event.Stored, store(t, pacs, 8))
}
