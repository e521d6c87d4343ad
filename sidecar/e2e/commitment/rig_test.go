package commitment

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// configuration has Akin on a port, forwarding what CR1 pushes to a DIMSE archive. More lines of that table may follow.
func configuration(akinPort, archivePort int, archiveTitle string) string {
	return fmt.Sprintf(`[dicom]
		listen = '127.0.0.1:%d'
		callers = ['CR1']
		[archives.main]
		kind = 'dimse'
		url = 'dicom://127.0.0.1:%d'
		ae_title = %q
		poll_every = '0'
		existing = 'ignore'
		forward = true
		`, akinPort, archivePort, archiveTitle)
}

// peerArchive is pynetdicom as an archive.
type peerArchive struct {
	*testrig.Process
	t        *testing.T
	port     int
	modeFile string
}

func startPeerArchive(t *testing.T, mode string) *peerArchive {
	p := &peerArchive{t: t, port: testrig.FreePort(t), modeFile: filepath.Join(t.TempDir(), "mode")}
	p.answer(mode)
	python := testrig.Python(t, "pynetdicom")
	p.Process = testrig.Start(t, nil, python, "testdata/archive.py", fmt.Sprint(p.port), p.modeFile)
	testrig.AwaitPort(t, fmt.Sprint("127.0.0.1:", p.port))
	return p
}

// answer sets how the archive answers the next requests: "commit", "fail" or "silent".
func (p *peerArchive) answer(mode string) {
	if err := os.WriteFile(p.modeFile, []byte(mode), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// serve starts Akin beside the archive. It asks again after a second.
func (p *peerArchive) serve() *akintest.Akin {
	return akintest.Serve(p.t, configuration(testrig.FreePort(p.t), p.port, "PEER")+"commitment_wait = '1s'")
}

func push(t *testing.T, a *akintest.Akin, image dicomio.Dataset) {
	t.Helper()
	if err := akintest.CStore(t, a.DICOM(), "CR1", image); err != nil {
		t.Fatal(err)
	}
}

func spooled(a *akintest.Akin) int {
	files, _ := filepath.Glob(filepath.Join(a.Data(), "spool", "*", "*"))
	return len(files)
}

func awaitRelease(t *testing.T, a *akintest.Akin) {
	t.Helper()
	testrig.Eventually(t, "the spool to be empty", func() bool { return spooled(a) == 0 })
}

func awaitFault(a *akintest.Akin, activity, words string) {
	a.Await("main", "the fault "+words, func(s api.ArchiveStatus) bool {
		return strings.Contains(s.Faults[activity], words)
	})
}

// editDatabase runs a statement in the database of a server that has stopped, to let time pass.
func editDatabase(t *testing.T, a *akintest.Akin, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(a.Data(), "akin.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statement); err != nil {
		t.Fatal(err)
	}
}

func classOf(image dicomio.Dataset) string { return image.Text(tag.SOPClassUID) }
