package commitment

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// askAsModality has pynetdicom ask about some references, each CLASS/UID, and checks the lines of the result.
func askAsModality(t *testing.T, a *akintest.Akin, references []string, want ...string) {
	t.Helper()
	arguments := append([]string{"testdata/modality.py", a.DICOM()}, references...)
	got := strings.TrimSpace(testrig.Run(t, testrig.Python(t, "pynetdicom"), arguments...))
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant %q", got, want)
	}
}

func reference(image dicomio.Dataset) string { return classOf(image) + "/" + akintest.UID(image) }

func TestAModalityGetsItsResultOnTheSameAssociation(t *testing.T) {
	t.Parallel()
	const ctImage = "1.2.840.10008.5.1.4.1.1.2"
	a := akintest.Serve(t, "")
	image, ofOtherClass, unused := akintest.Phantom(0, 1), akintest.Phantom(1, 2), akintest.Phantom(2, 3)
	unused.Set(tag.SOPClassUID, ctImage)
	for _, object := range []dicomio.Dataset{image, ofOtherClass, unused} {
		push(t, a, object)
	}
	references := []string{
		reference(image),
		reference(unused),
		ctImage + "/" + akintest.UID(ofOtherClass),
		ctImage + "/1.2.3",
	}
	askAsModality(t, a, references,
		"event 2",
		akintest.UID(image)+" committed",
		akintest.UID(unused)+" committed",
		akintest.UID(ofOtherClass)+" 0119",
		"1.2.3 0112",
	)
}

func TestAkinCommitsOnlyToWhatItsArchiveCommitsTo(t *testing.T) {
	t.Parallel()
	archive := startPeerArchive(t, "commit")
	a := archive.serve()
	image := akintest.Phantom(0, 1)
	push(t, a, image)
	askAsModality(t, a, []string{reference(image)}, "event 1", akintest.UID(image)+" committed")
	archive.answer("fail")
	askAsModality(t, a, []string{reference(image)}, "event 2", akintest.UID(image)+" 0110")
}

func TestOrthancGetsItsResultOnANewAssociationAfterARestart(t *testing.T) {
	t.Parallel()
	akinPort, modalityPort := testrig.FreePort(t), testrig.FreePort(t)
	modality := testrig.StartOrthanc(t, testrig.OrthancNode(modalityPort, akinPort, nil))
	folder := t.TempDir()
	settings := fmt.Sprintf(`[dicom]
		listen = '127.0.0.1:%d'
		[[dicom.modalities]]
		ae_title = 'ORTHANC'
		url = 'dicom://127.0.0.1:%d'
		[archives.main]
		kind = 'folder'
		path = %q
		`, akinPort, modalityPort, folder)
	a := akintest.Serve(t, settings)

	id := modality.Store(akintest.Encode(t, akintest.Phantom(0, 1)))
	var sent struct{ StorageCommitmentTransactionUID string }
	request := akintest.JSON(t, map[string]any{"Resources": []string{id}, "StorageCommitment": true})
	modality.Do(http.MethodPost, "/modalities/akin/store", request, &sent)
	status := func() string {
		var result struct{ Status string }
		modality.Do(http.MethodGet, "/storage-commitment/"+sent.StorageCommitmentTransactionUID, nil, &result)
		return result.Status
	}
	// The image is indexed, but only the spool has it.
	testrig.Eventually(t, "the image", func() bool { return a.Status().Images == 1 })
	a.Stop()
	if status() != "Pending" {
		t.Fatalf("the result is %s while the archive lacks the image", status())
	}

	a.Configure(settings + "forward = true")
	a.Start()
	testrig.Eventually(t, "the result", func() bool { return status() != "Pending" })
	if status() != "Success" {
		t.Errorf("the result is %s", status())
	}
}

func TestWhatNeverReachesTheArchiveFailsAndAResultWaitsForAnAddress(t *testing.T) {
	t.Parallel()
	settings := fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\n", t.TempDir())
	a := akintest.Serve(t, settings)
	image := akintest.Phantom(0, 1)
	push(t, a, image)
	dialer := dimse.Dialer{Address: a.DICOM(), CalledAE: "AKIN", CallingAE: "CR1"}
	association, err := dialer.Dial(t.Context(), dimse.Proposal{SOPClassUID: dimse.StorageCommitment})
	if err != nil {
		t.Fatal(err)
	}
	asked := dimse.Reference{SOPClassUID: classOf(image), SOPInstanceUID: akintest.UID(image)}
	request := dimse.Commitment{TransactionUID: "1.2", Referenced: []dimse.Reference{asked}}
	if err := association.RequestCommitment(t.Context(), request, nil); err != nil {
		t.Fatal(err)
	}
	association.Close()
	a.Stop()
	editDatabase(t, a, `UPDATE commitments_owed SET received_at = received_at - 2 * 3600 * 1000`)
	a.Start()
	awaitFault(a, "storage commitment for CR1", "dicom.modalities")
	a.Stop()

	results := make(chan dimse.Commitment, 1)
	address := listenForResults(t, func(_ context.Context, result dimse.Commitment) error {
		results <- result
		return nil
	})
	editDatabase(t, a, `UPDATE commitments_owed SET due_at = 0`)
	a.Configure(settings + fmt.Sprintf(`[dicom]
		listen = '127.0.0.1:0'
		modalities = [{ae_title = 'CR1', url = 'dicom://%s'}]`, address))
	a.Start()
	testrig.Eventually(t, "the result", func() bool { return len(results) > 0 })
	if result := <-results; len(result.Referenced) != 0 || len(result.Failed) != 1 || spooled(a) != 1 {
		t.Errorf("got %+v, with %d objects in the spool", result, spooled(a))
	}
}

// listenForResults serves as the modality CR1, and returns its address.
func listenForResults(t *testing.T, take dimse.ResultFunc) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &dimse.Server{AETitle: "CR1", Results: take}
	go func() { _ = server.Serve(t.Context(), listener) }()
	return listener.Addr().String()
}
