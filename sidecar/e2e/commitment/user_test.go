package commitment

import (
	"errors"
	"strings"
	"testing"

	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

const commitmentFault = "storage commitment"

func TestAnOriginalStaysUntilOrthancsResultReachesAkin(t *testing.T) {
	t.Parallel()
	knownPort, archivePort := testrig.FreePort(t), testrig.FreePort(t)
	orthanc := testrig.StartOrthanc(t, testrig.OrthancNode(archivePort, knownPort, nil))
	settings := "commitment_wait = '1s'\nwrite_reports = true"
	model := "model = '" + akintest.PhantomModel(t) + "'\nreport_threshold = 0\n"
	// Orthanc sends its results to a port on which Akin does not listen.
	a := akintest.Serve(t, model+configuration(testrig.FreePort(t), archivePort, "ORTHANC")+settings)
	push(t, a, akintest.Phantom(0, 1))
	awaitFault(a, commitmentFault, "no result has come")
	testrig.Eventually(t, "the report, which does not wait for commitment", func() bool {
		return len(orthanc.Reports()) == 1
	})
	if spooled(a) != 1 {
		t.Fatal("the original was released without commitment")
	}

	a.Stop()
	a.Configure(model + configuration(knownPort, archivePort, "ORTHANC") + settings)
	a.Start()
	awaitRelease(t, a)
	a.Await("main", "the fault to end", func(s api.ArchiveStatus) bool { return len(s.Faults) == 0 && s.Spooled == 0 })

	// The archive's title is let in for its results, and for nothing else.
	err := akintest.CStore(t, a.DICOM(), "ORTHANC", akintest.Phantom(1, 2))
	if !errors.Is(err, dimse.ErrNotAccepted) {
		t.Errorf("a C-STORE from the archive: %v", err)
	}
}

func TestAFailedCommitmentKeepsTheOriginalAndSendsItAgain(t *testing.T) {
	t.Parallel()
	archive := startPeerArchive(t, "fail")
	a := archive.serve()
	push(t, a, akintest.Phantom(0, 1))
	awaitFault(a, commitmentFault, "0110")
	testrig.Eventually(t, "a second C-STORE", func() bool { return strings.Count(archive.String(), "stored") > 1 })
	if spooled(a) != 1 {
		t.Fatal("the original was released without commitment")
	}
	archive.answer("commit")
	awaitRelease(t, a)
}

func TestAnArchiveThatNeverAnswersIsWaitedForHoweverLongThatTakes(t *testing.T) {
	t.Parallel()
	archive := startPeerArchive(t, "silent")
	a := archive.serve()
	push(t, a, akintest.Phantom(0, 1))
	awaitFault(a, commitmentFault, "no result has come")
	a.Stop()
	requests := func() int { return strings.Count(archive.String(), "asked") }
	before := requests()
	editDatabase(t, a, `UPDATE commitments_asked SET asked_at = 0`)
	editDatabase(t, a, `UPDATE originals SET received_at = 0, due_at = 0, commitment_due = FALSE`)
	a.Start()
	testrig.Eventually(t, "another request", func() bool { return requests() > before || spooled(a) == 0 })
	if spooled(a) != 1 {
		t.Fatal("the original was released without commitment")
	}
	awaitFault(a, commitmentFault, `commitment = "off"`)
}

func TestAnArchiveWithoutTheServiceHoldsNothingUpUnlessItIsRequired(t *testing.T) {
	t.Parallel()
	settings := configuration(testrig.FreePort(t), startPeerArchive(t, "unsupported").port, "PEER")
	a := akintest.Serve(t, settings+"commitment = 'required'")
	push(t, a, akintest.Phantom(0, 1))
	awaitFault(a, "asking for storage commitment", "does not accept")
	a.Stop()
	if spooled(a) != 1 {
		t.Fatal("the original was released without commitment")
	}
	a.Configure(settings)
	a.Start()
	awaitRelease(t, a)
}
