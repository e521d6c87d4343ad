package push

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// stow pushes files by STOW-RS. The path follows /dicom-web/studies.
func stow(a *akintest.Akin, token, path string, files ...[]byte) akintest.Answer {
	var body []byte
	for _, file := range files {
		body = fmt.Appendf(body, "--frontier\r\nContent-Type: application/dicom\r\n\r\n%s\r\n", file)
	}
	body = append(body, "--frontier--\r\n"...)
	const media = "multipart/related; type=application/dicom; boundary=frontier"
	return a.As(token, "POST /dicom-web/studies"+path, body, "Content-Type", media)
}

func awaitSpool(t *testing.T, a *akintest.Akin, want int) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprint(want, " files in the spool"), func() bool {
		files, _ := filepath.Glob(filepath.Join(a.Data(), "spool", "*", "*"))
		return len(files) == want
	})
}

func TestAcknowledgedObjectSurvivesAnOutageOfNATSAndSIGKILL(t *testing.T) {
	natsPort := testrig.FreePort(t)
	address := akintest.FreeAddress(t)
	a := akintest.Install(t, fmt.Sprintf(`[nats]
		url = 'nats://127.0.0.1:%d'
		[dicom]
		listen = '%s'
		queue = 3`, natsPort, address))
	doomed := a.Spawn()
	testrig.AwaitPort(t, address)
	images := []dicomio.Dataset{
		akintest.Phantom(0, 1),
		akintest.Phantom(1, 2),
		akintest.Phantom(2, 3),
		akintest.Phantom(0, 4),
	}
	for n, image := range images {
		err := akintest.CStore(t, address, "CR1", image)
		refusal, refused := errors.AsType[*dimse.StatusError](err)
		queueIsFull := refused && refusal.Status == dimse.OutOfResources
		if (n < 3 && err != nil) || (n == 3 && !queueIsFull) {
			t.Fatalf("image %d: %v", n, err)
		}
	}
	doomed.Stop(os.Kill)

	options := &server.Options{Host: "127.0.0.1", Port: natsPort, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}
	broker, err := server.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	defer broker.Shutdown()
	a.Start()
	defer a.Stop()
	a.Settle("received", 3)
	if err := akintest.CStore(t, address, "CR1", images[3]); err != nil {
		t.Fatal(err)
	}
	awaitSpool(t, a, 0)
	// The built-in archive has the images, byte for byte.
	for _, image := range images {
		study := filepath.Join(a.Data(), "received", image.Text(tag.StudyInstanceUID))
		kept, _ := os.ReadFile(filepath.Join(study, akintest.UID(image)+".dcm"))
		a.Record(akintest.UID(image))
		if !bytes.Equal(kept, akintest.Encode(t, image)) {
			t.Errorf("%s is not kept as it came", akintest.UID(image))
		}
	}
}

func TestPushGoesOnlyToTheSendersArchive(t *testing.T) {
	a := akintest.Serve(t, fmt.Sprintf(`[archives.east]
		kind = 'folder'
		path = '%s'
		senders = ['CR1']
		[archives.west]
		kind = 'folder'
		path = '%s'`, t.TempDir(), t.TempDir()))
	token := func(role string) string {
		return strings.TrimSpace(a.Run("token", "create", role, "--role", role, "--archive", "west"))
	}
	reader, annotator := token("reader"), token("annotator")
	east, west := akintest.Phantom(0, 1), akintest.Phantom(1, 2)
	err := akintest.CStore(t, a.DICOM(), "CR2", east)
	if _, rejected := errors.AsType[*dimse.RejectError](err); !rejected {
		t.Error("a sender without an archive was let in")
	}
	if err := akintest.CStore(t, a.DICOM(), "CR1", east); err != nil {
		t.Fatal(err)
	}
	file := akintest.Encode(t, west)
	junk := []byte("junk")
	for name, c := range map[string]struct {
		token, path string
		files       [][]byte
		want        int
	}{
		"no token":        {"", "", [][]byte{file}, http.StatusUnauthorized},
		"reader":          {reader, "", [][]byte{file}, http.StatusForbidden},
		"out of scope":    {annotator, "?archive=east", [][]byte{file}, http.StatusForbidden},
		"ambiguous":       {a.Token, "", [][]byte{file}, http.StatusBadRequest},
		"no parts":        {annotator, "", nil, http.StatusBadRequest},
		"another study":   {annotator, "/1.2.3", [][]byte{file}, http.StatusConflict},
		"junk":            {annotator, "", [][]byte{junk}, http.StatusConflict},
		"junk, then good": {annotator, "", [][]byte{junk, file}, http.StatusAccepted},
		"good":            {annotator, "/" + west.Text(tag.StudyInstanceUID), [][]byte{file}, http.StatusOK},
	} {
		answer := stow(a, c.token, c.path, c.files...)
		if answer.Status != c.want {
			t.Errorf("%s: got %d %s", name, answer.Status, answer.Body)
		} else if c.want/100 == 2 {
			receipt := akintest.Decode[dicomweb.Attributes](t, answer.Body)
			if stored := receipt[dicomweb.Key(tag.ReferencedSOPSequence)].Value; len(stored) != 1 {
				t.Errorf("%s: the receipt is %s", name, answer.Body)
			}
		}
	}
	path := testrig.WriteFile(t, t.TempDir(), "image.dcm", file)
	testrig.Run(t, "curl", "--fail", "--silent", "--noproxy", "*",
		"-H", "Authorization: Bearer "+annotator,
		"-H", `Content-Type: multipart/related; type="application/dicom"`,
		"-F", "file=@"+path+";type=application/dicom",
		a.URL+"/dicom-web/studies",
	)
	got := [2]string{a.Record(akintest.UID(east)).Archive, a.Record(akintest.UID(west)).Archive}
	if got != [2]string{"east", "west"} {
		t.Errorf("the images are in %q", got)
	}
	awaitSpool(t, a, 2)
}

func TestChosenPortThatIsTakenStopsTheStart(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	a := akintest.Install(t, fmt.Sprintf("[dicom]\nlisten = '%s'", taken.Addr()))
	if result := a.Command("serve"); result.Code == 0 || !strings.Contains(result.Stderr, "dicom.listen") {
		t.Errorf("got %+v", result)
	}
}

func TestTakenDefaultPortDoesNotStopTheStart(t *testing.T) {
	taken, err := net.Listen("tcp", config.DefaultDICOMListen)
	if err != nil {
		t.Skip("another program has the default port, and may let go of it")
	}
	defer taken.Close()
	a := akintest.Serve(t, "[dicom]")
	if !strings.Contains(a.Log.String(), "the default DICOM port is not available") {
		t.Error("the log does not tell of it")
	}
}

func TestDIMSEArchiveIsFollowedAndReportsWaitForTheirImage(t *testing.T) {
	model := akintest.PhantomModel(t)
	for retrieve, identity := range map[string]*testrig.Identity{"get": nil, "move": testrig.NewIdentity(t)} {
		t.Run(retrieve, func(t *testing.T) {
			port, akinPort := testrig.FreePort(t), testrig.FreePort(t)
			scheme := "dicom"
			tlsSettings := ""
			if identity != nil {
				scheme = "dicoms"
				const format = "tls_certificate = '%s'\ntls_key = '%s'\ntls_ca = '%[1]s'"
				tlsSettings = fmt.Sprintf(format, identity.Certificate, identity.Key)
			}
			pacs := testrig.StartOrthanc(t, testrig.OrthancNode(port, akinPort, identity))
			old, late, pushed := akintest.Phantom(0, 1), akintest.Phantom(0, 1), akintest.Phantom(1, 2)
			late.Copy(old, tag.StudyInstanceUID, tag.SeriesInstanceUID)
			pacs.Store(akintest.Encode(t, old))
			a := akintest.Serve(t, fmt.Sprintf(`model = '%s'
				report_threshold = 0
				[dicom]
				listen = '127.0.0.1:%d'
				%s
				[archives.main]
				kind = 'dimse'
				url = '%s://127.0.0.1:%d'
				ae_title = 'ORTHANC'
				retrieve = '%s'
				poll_every = '200ms'
				write_reports = true
				%[3]s`, model, akinPort, tlsSettings, scheme, port, retrieve))
			a.Settle("main", 1)
			pacs.Store(akintest.Encode(t, late))
			if answer := stow(a, a.Token, "", akintest.Encode(t, pushed)); answer.Status != http.StatusOK {
				t.Fatalf("%d %s", answer.Status, answer.Body)
			}
			a.Await("main", "one report sent and one waiting", func(s api.ArchiveStatus) bool {
				return s.Images == 3 && s.ReportsSent == 1 && s.ReportsDue == 1
			})
			a.Stop()
			reports := pacs.Reports()
			if len(reports) != 1 || akintest.ReportedImage(akintest.Parse(t, reports[0])) != akintest.UID(late) {
				t.Fatalf("%d reports, want one on the late image", len(reports))
			}
			awaitSpool(t, a, 1)

			pacs.Store(akintest.Encode(t, pushed))
			a.Start()
			awaitSpool(t, a, 0)
			if status := a.Settle("main", 3); len(pacs.Reports()) != 2 || status.Failed != 0 {
				t.Errorf("%d reports, want 2; %+v", len(pacs.Reports()), status)
			}
		})
	}
}

func TestPushesAreAuditedAndDoNotNameAForgottenPatient(t *testing.T) {
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = '%s'", t.TempDir()))
	image, unusable, forgotten := akintest.Phantom(0, 1), akintest.Phantom(0, 2), akintest.Phantom(0, 3)
	unusable.Delete(tag.SeriesInstanceUID)
	erasure := akintest.RunJSON[api.Erasure](a, "forget", forgotten.Text(tag.PatientID), "--issuer", "main", "--yes")
	for _, object := range []dicomio.Dataset{image, unusable, forgotten} {
		_ = akintest.CStore(t, a.DICOM(), "CR1", object)
	}
	var got []string
	for _, e := range slices.Backward(akintest.Call[api.AuditLog](a, "GET /audit-log?caller=CR1", nil).Entries) {
		request := fmt.Sprintf("%s %s %s %d", e.Via, e.Address, e.Operation, e.Status)
		logged := e.Images[0]
		got = append(got, fmt.Sprintf("%s %s %s %s", request, logged.Archive, logged.PatientID, logged.SOPInstanceUID))
	}
	want := []string{
		"dicom 127.0.0.1 c-store 200 main " + image.Text(tag.PatientID) + " " + akintest.UID(image),
		"dicom 127.0.0.1 c-store 409 main  " + akintest.UID(unusable),
		"dicom 127.0.0.1 c-store 409 main " + erasure.Pseudonym + " " + akintest.UID(forgotten),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	stow(a, a.Token, "", akintest.Encode(t, forgotten))
	if log := a.Run("audit-log", "--format", "json"); strings.Contains(log, forgotten.Text(tag.PatientID)) {
		t.Errorf("the audit log names the forgotten patient:\n%s", log)
	}
}

func TestDoctorFailsADIMSEArchiveThatEchoesButRefusesQueries(t *testing.T) {
	port := testrig.FreePort(t)
	testrig.StartOrthanc(t, testrig.OrthancNode(port, testrig.FreePort(t), nil))
	for title, want := range map[string]string{"AKIN": "archive main,ok", "STRANGER": "archive main,FAILED"} {
		a := akintest.Install(t, fmt.Sprintf(`[dicom]
			listen = '127.0.0.1:0'
			ae_title = '%s'
			[archives.main]
			kind = 'dimse'
			url = 'dicom://127.0.0.1:%d'
			ae_title = 'ORTHANC'`, title, port))
		if got := a.Command("doctor", "--format", "csv").Stdout; !strings.Contains(got, want) {
			t.Errorf("as %s, want %s in\n%s", title, want, got)
		}
	}
}
