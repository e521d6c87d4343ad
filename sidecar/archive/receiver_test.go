package archive

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/config"
)

// radiographIn returns a new radiograph, and its file as a program of dcmtk converts it.
func radiographIn(t *testing.T, program string, options ...string) (dicomio.Dataset, []byte) {
	ds := phantom.Wrap(phantom.Draw(phantom.Kinds[0], 1), phantom.Options{PatientName: "Müller^Ann", BitsStored: 12})
	plain, err := dicomio.Encode(ds)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	output := filepath.Join(dir, "converted.dcm")
	testrig.Run(t, program, append(options, testrig.WriteFile(t, dir, "plain.dcm", plain), output)...)
	file, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return ds, file
}

func receiverAt(url string) Receiver {
	return OpenReceiver(&config.Route{URL: url, AETitle: "AI", CallingAE: "AKIN"})
}

func storeIn(t *testing.T, receiver Receiver, file []byte) {
	t.Helper()
	if err := receiver.Store(t.Context(), file); err != nil {
		t.Fatal(err)
	}
}

func TestAReceiverThatAcceptsTheTransferSyntaxGetsTheVeryBytes(t *testing.T) {
	scp := storescp.Start(t, "--accept-all")
	receiver := receiverAt(scp.URL)
	for _, program := range []string{"dcmconv", "dcmcjpls", "dcmcjpeg", "dcmcrle"} {
		ds, file := radiographIn(t, program)
		storeIn(t, receiver, file)
		if !bytes.HasSuffix(file, scp.Await(ds.Text(tag.SOPInstanceUID)).Body) {
			t.Errorf("%s: the object has changed", program)
		}
	}
}

func TestAReceiverThatDoesNotAcceptTheTransferSyntaxGetsTheSamePixelsUncompressed(t *testing.T) {
	for _, accepted := range []string{"--prefer-uncompr", "--implicit"} {
		scp := storescp.Start(t, accepted)
		receiver := receiverAt(scp.URL)
		for _, command := range [][]string{{"dcmcjpls"}, {"dcmcjpeg"}, {"dcmconv", "+td"}, {"dcmconv", "+tb"}} {
			ds, file := radiographIn(t, command[0], command[1:]...)
			storeIn(t, receiver, file)
			got := scp.Await(ds.Text(tag.SOPInstanceUID))
			if !bytes.Equal(got.Bytes(tag.PixelData), ds.Bytes(tag.PixelData)) || got.Text(tag.PatientName) != "Müller^Ann" {
				t.Errorf("%s, %s: the pixels or the name have changed", accepted, command)
			}
		}
	}
}

func TestAnObjectThatCannotBeSentFailsAtOnceWithTheRemedy(t *testing.T) {
	receiver := receiverAt(storescp.Start(t).URL)
	ds, plain := radiographIn(t, "dcmconv")
	const jpegXL = "1.2.840.10008.1.2.4.110"
	undecodable, _ := dicomio.EncodeCompressed(ds, jpegXL, []byte("\xFF\x0A no decoder here"))
	ds.Set(tag.SOPClassUID, "1.2.3.4")
	unknownClass, _ := dicomio.Encode(ds)

	for remedy, file := range map[string][]byte{
		"let the destination accept that transfer syntax": undecodable,
		"let it store that SOP class":                     unknownClass,
	} {
		err := receiver.Store(t.Context(), file)
		if err == nil || RetryLimit(err) != 1 || !strings.Contains(err.Error(), remedy) {
			t.Errorf("got %v, want %q", err, remedy)
		}
	}
	storeIn(t, receiver, plain)
}

func TestObjectsShareAnAssociationAndALostOneIsReplaced(t *testing.T) {
	scp := storescp.Start(t)
	receiver := newDIMSEReceiver(&config.Route{URL: scp.URL, AETitle: "AI", CallingAE: "AKIN"})
	_, file := radiographIn(t, "dcmconv")
	storeIn(t, receiver, file)
	// Without the timer, a slow machine cannot make the association idle for too long.
	receiver.idleTimer.Stop()
	first := receiver.idle.Load()
	storeIn(t, receiver, file)
	receiver.idleTimer.Stop()
	if receiver.idle.Load() != first {
		t.Error("the second object had an association of its own")
	}

	scp.Stop(os.Kill)
	scp.Start()
	storeIn(t, receiver, file)
	scp.Stop(os.Kill)
	if err := receiver.Store(t.Context(), file); !isOutage(err) {
		t.Errorf("with nobody there, got %v", err)
	}
}

func TestADICOMwebReceiverThatRefusesTheTransferSyntaxGetsTheObjectUncompressed(t *testing.T) {
	var stored atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Header.Get("Authorization") != "Bearer s3":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case bytes.Contains(body, []byte(dicomio.JPEGLSLossless)):
			w.WriteHeader(http.StatusUnsupportedMediaType)
		default:
			stored.Add(1)
		}
	}))
	defer server.Close()
	receiver := OpenReceiver(&config.Route{URL: server.URL, Credentials: config.Credentials{Token: "s3"}})
	_, file := radiographIn(t, "dcmcjpls")
	storeIn(t, receiver, file)
	detail, err := receiver.Check(t.Context())
	if stored.Load() != 1 || err != nil || !strings.Contains(detail, "not to a search") {
		t.Errorf("%d objects are stored, and the check says %q, %v", stored.Load(), detail, err)
	}
}

func TestAReceiverIsReachedOverTLS(t *testing.T) {
	identity := testrig.NewIdentity(t)
	scp := storescp.Start(t, "+tls", identity.Key, identity.Certificate, "+cf", identity.Certificate)
	cfg := config.Default()
	cfg.Routes = []*config.Route{{
		Name:    "ai",
		Manual:  true,
		URL:     strings.Replace(scp.URL, "dicom:", "dicoms:", 1),
		AETitle: "AI",
		TLS:     config.TLS{Certificate: identity.Certificate, Key: identity.Key, CA: identity.Certificate},
	}}
	if err := cfg.Complete(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	ds, file := radiographIn(t, "dcmconv")
	storeIn(t, OpenReceiver(cfg.Routes[0]), file)
	scp.Await(ds.Text(tag.SOPInstanceUID))
}
