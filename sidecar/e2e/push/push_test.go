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
	"example.com/akin/sidecar/erasure"
)

func TestMain(m *testing.M) { akintest.Main(m) }

func stow(a *akintest.Akin, token, path string, files ...[]byte) akintest.Answer {
	var body []byte
	for _, file := range files {
		body = fmt.Appendf(body, "--frontier\r\nContent-Type: application/dicom\r\n\r\n%s\r\n", file)
	}
	return a.As(token, "POST /dicom-web/studies"+path, append(body, "--frontier--\r\n"...), "Content-Type", "multipart/related; type=application/dicom; boundary=frontier")
}

func awaitSpool(t *testing.T, a *akintest.Akin, want int) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprint(want, " files in the spool"), func() bool {
		files, _ := filepath.Glob(filepath.Join(a.Data(), "spool", "*", "*"))
		return len(files) == want
	})
}

func TestAcknowledgedObjectSurvivesAnOutageOfNATSAndSIGKILL(t *testing.T) {
	natsPort, address := testrig.FreePort(t), fmt.Sprint("127.0.0.1:", testrig.FreePort(t))
	a := akintest.Install(t, fmt.Sprintf("[nats]\nurl = 'nats://127.0.0.1:%d'\n[dicom]\nlisten = '%s'\nqueue = 3", natsPort, address))
	doomed := a.Spawn()
	testrig.AwaitPort(t, address)
	images := []dicomio.Dataset{akintest.Phantom(0, 1), akintest.Phantom(1, 2), akintest.Phantom(2, 3), akintest.Phantom(0, 4)}
	for n, image := range images {
		err := akintest.CStore(t, address, "CR1", image)
		if refusal, ok := errors.AsType[*dimse.StatusError](err); (n < 3 && err != nil) || (n == 3 && (!ok || refusal.Status != dimse.OutOfResources)) {
			t.Fatalf("image %d: %v", n, err)
		}
	}
	doomed.Stop(os.Kill)

	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: natsPort, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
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
	for _, image := range images { // the built-in archive has them, byte for byte
		kept, _ := os.ReadFile(filepath.Join(a.Data(), "received", image.Text(tag.StudyInstanceUID), akintest.UID(image)+".dcm"))
		if a.Record(akintest.UID(image)); !bytes.Equal(kept, akintest.Encode(t, image)) {
			t.Errorf("%s is not kept as it came", akintest.UID(image))
		}
	}
}

func TestPushGoesOnlyToTheSendersArchive(t *testing.T) {
	a := akintest.Serve(t, fmt.Sprintf("[archives.east]\nkind = 'folder'\npath = '%s'\nsenders = ['CR1']\n[archives.west]\nkind = 'folder'\npath = '%s'", t.TempDir(), t.TempDir()))
	token := func(role string) string {
		return strings.TrimSpace(a.Run("token", "create", role, "--role", role, "--archive", "west"))
	}
	reader, annotator := token("reader"), token("annotator")
	east, west := akintest.Phantom(0, 1), akintest.Phantom(1, 2)
	if _, rejected := errors.AsType[*dimse.RejectError](akintest.CStore(t, a.DICOM(), "CR2", east)); !rejected {
		t.Error("a sender without an archive was let in")
	}
	if err := akintest.CStore(t, a.DICOM(), "CR1", east); err != nil {
		t.Fatal(err)
	}
	file, junk := akintest.Encode(t, west), []byte("junk")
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
		} else if c.want/100 == 2 && len(akintest.Decode[dicomweb.Attributes](t, answer.Body)[dicomweb.Key(tag.ReferencedSOPSequence)].Value) != 1 {
			t.Errorf("%s: the receipt is %s", name, answer.Body)
		}
	}
	testrig.Run(t, "curl", "--fail", "--silent", "--noproxy", "*", "-H", "Authorization: Bearer "+annotator, "-H", `Content-Type: multipart/related; type="application/dicom"`,
		"-F", "file=@"+testrig.WriteFile(t, t.TempDir(), "image.dcm", file)+";type=application/dicom", a.URL+"/dicom-web/studies")
	if got := [2]string{a.Record(akintest.UID(east)).Archive, a.Record(akintest.UID(west)).Archive}; got != [2]string{"east", "west"} {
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
	if result := akintest.Install(t, fmt.Sprintf("[dicom]\nlisten = '%s'", taken.Addr())).Command("serve"); result.Code == 0 || !strings.Contains(result.Stderr, "dicom.listen") {
		t.Errorf("got %+v", result)
	}
}

func TestTakenDefaultPortDoesNotStopTheStart(t *testing.T) {
	taken, err := net.Listen("tcp", config.DefaultDICOMListen)
	if err != nil {
		t.Skip("another program has the default port, and may let go of it")
	}
	defer taken.Close()
	if a := akintest.Serve(t, "[dicom]"); !strings.Contains(a.Log.String(), "the default DICOM port is not available") {
		t.Error("the log does not tell of it")
	}
}

func TestDIMSEArchiveIsFollowedAndReportsWaitForTheirImage(t *testing.T) {
	model := akintest.PhantomModel(t)
	for retrieve, identity := range map[string]*testrig.Identity{"get": nil, "move": testrig.NewIdentity(t)} {
		t.Run(retrieve, func(t *testing.T) {
			port, akinPort, scheme, secure := testrig.FreePort(t), testrig.FreePort(t), "dicom", ""
			if identity != nil {
				scheme, secure = "dicoms", fmt.Sprintf("tls_certificate = '%s'\ntls_key = '%s'\ntls_ca = '%[1]s'", identity.Certificate, identity.Key)
			}
			pacs := testrig.StartOrthanc(t, testrig.OrthancNode(port, akinPort, identity))
			old, late, pushed := akintest.Phantom(0, 1), akintest.Phantom(0, 1), akintest.Phantom(1, 2)
			late.Copy(old, tag.StudyInstanceUID, tag.SeriesInstanceUID)
			pacs.Store(akintest.Encode(t, old))
			a := akintest.Serve(t, fmt.Sprintf("model = '%s'\nreport_threshold = 0\n[dicom]\nlisten = '127.0.0.1:%d'\n%s\n"+
				"[archives.main]\nkind = 'dimse'\nurl = '%s://127.0.0.1:%d'\nae_title = 'ORTHANC'\nretrieve = '%s'\npoll_every = '200ms'\nwrite_reports = true\n%[3]s",
				model, akinPort, secure, scheme, port, retrieve))
			a.Settle("main", 1)
			pacs.Store(akintest.Encode(t, late))
			if answer := stow(a, a.Token, "", akintest.Encode(t, pushed)); answer.Status != http.StatusOK {
				t.Fatalf("%d %s", answer.Status, answer.Body)
			}
			a.Await("main", "one report sent and one waiting", func(s api.ArchiveStatus) bool { return s.Images == 3 && s.ReportsSent == 1 && s.ReportsDue == 1 })
			a.Stop()
			if reports := pacs.Reports(); len(reports) != 1 || akintest.ReportedImage(akintest.Parse(t, reports[0])) != akintest.UID(late) {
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
	pseudonym := akintest.Decode[erasure.Erasure](t, a.Run("forget", forgotten.Text(tag.PatientID), "--issuer", "main", "--yes", "--format", "json")).Pseudonym
	for _, object := range []dicomio.Dataset{image, unusable, forgotten} {
		_ = akintest.CStore(t, a.DICOM(), "CR1", object)
	}
	var got []string
	for _, e := range slices.Backward(akintest.Call[api.AuditLog](a, "GET /audit-log?caller=CR1", nil).Entries) {
		got = append(got, fmt.Sprintf("%s %s %s %d %s %s %s", e.Via, e.Address, e.Operation, e.Status, e.Images[0].Archive, e.Images[0].PatientID, e.Images[0].SOPInstanceUID))
	}
	if want := []string{
		"dicom 127.0.0.1 c-store 200 main " + image.Text(tag.PatientID) + " " + akintest.UID(image),
		"dicom 127.0.0.1 c-store 409 main  " + akintest.UID(unusable),
		"dicom 127.0.0.1 c-store 200 main " + pseudonym + " " + akintest.UID(forgotten),
	}; !slices.Equal(got, want) {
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
		a := akintest.Install(t, fmt.Sprintf("[dicom]\nlisten = '127.0.0.1:0'\nae_title = '%s'\n"+
			"[archives.main]\nkind = 'dimse'\nurl = 'dicom://127.0.0.1:%d'\nae_title = 'ORTHANC'", title, port))
		if got := a.Command("doctor", "--format", "csv").Stdout; !strings.Contains(got, want) {
			t.Errorf("as %s, want %s in\n%s", title, want, got)
		}
	}
}
