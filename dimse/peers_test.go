package dimse_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
)

const capture = "1.2.840.10008.5.1.4.1.1.7" // Secondary Capture Image Storage

// A peerTest is a test against another implementation. It has our server, an image to exchange,
// and the port on which the peer is to listen.
type peerTest struct {
	*testing.T
	identity       *testrig.Identity // nil without TLS
	ours, theirs   int               // the two ports
	image          *dicomio.Object
	path           string
	file           []byte
	receivedImages chan *dicomio.Object
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newPeerTest(t *testing.T, identity *testrig.Identity) *peerTest {
	var ds, item dicomio.Dataset
	pixels := make([]byte, 600*600) // more than one PDU of any peer's
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	item.Set(tag.CodeValue, "NESTED")
	for attribute, value := range map[tag.Tag]any{
		tag.SOPClassUID:           capture,
		tag.SOPInstanceUID:        "1.2.3.3",
		tag.SeriesInstanceUID:     "1.2.3.2",
		tag.StudyInstanceUID:      "1.2.3.1",
		tag.PatientID:             "P1",
		tag.PatientName:           "Müller^Jörg",
		tag.Modality:              "OT",
		tag.ProcedureCodeSequence: item,
		tag.Rows:                  600,
		tag.Columns:               600,
		tag.BitsAllocated:         8,
		tag.PixelData:             pixels,
	} {
		ds.Set(attribute, value)
	}
	p := &peerTest{T: t, identity: identity, theirs: testrig.FreePort(t), receivedImages: make(chan *dicomio.Object, 8)}
	p.file = must[[]byte](t)(dicomio.Encode(ds))
	p.image = must[*dicomio.Object](t)(dicomio.Parse(p.file))
	p.path = testrig.WriteFile(t, t.TempDir(), "image.dcm", p.file)
	listener := must[net.Listener](t)(net.Listen("tcp", "127.0.0.1:0"))
	p.ours = listener.Addr().(*net.TCPAddr).Port
	if identity != nil {
		listener = tls.NewListener(listener, identity.TLS)
	}
	server := &dimse.Server{AETitle: "AKIN", Store: p.take}
	go func() { _ = server.Serve(t.Context(), listener) }()
	return p
}

func withAndWithoutTLS(t *testing.T, test func(*peerTest)) {
	t.Run("plain", func(t *testing.T) { test(newPeerTest(t, nil)) })
	t.Run("TLS", func(t *testing.T) { test(newPeerTest(t, testrig.NewIdentity(t))) })
}

func (p *peerTest) take(_ context.Context, object *dimse.Object) error {
	data, err := dicomio.ReadAll(object.Data)
	if err != nil {
		return err
	}
	parsed, err := dicomio.ParseDataset(data, object.TransferSyntax)
	p.receivedImages <- parsed
	return err
}

func (p *peerTest) checkSame(got *dicomio.Object) {
	p.Helper()
	same := got != nil &&
		bytes.Equal(got.Bytes(tag.PixelData), p.image.Bytes(tag.PixelData)) &&
		got.Text(tag.PatientName) == "Müller^Jörg" &&
		got.Item(tag.ProcedureCodeSequence).Text(tag.CodeValue) == "NESTED"
	if !same {
		p.Fatal("the image has changed on its way")
	}
}

func (p *peerTest) checkReceived() {
	p.Helper()
	if len(p.receivedImages) != 1 {
		p.Fatalf("%d images came, want 1", len(p.receivedImages))
	}
	p.checkSame(<-p.receivedImages)
}

func (p *peerTest) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *peerTest) dial(called string, proposals ...dimse.Proposal) *dimse.Association {
	p.Helper()
	dialer := dimse.Dialer{Address: fmt.Sprint("127.0.0.1:", p.theirs), CalledAE: called, CallingAE: "AKIN"}
	if p.identity != nil {
		dialer.TLS = p.identity.TLS
	}
	testrig.AwaitPort(p, dialer.Address)
	return must[*dimse.Association](p.T)(dialer.Dial(p.Context(), proposals...))
}

var plainSyntaxes = []string{dicomio.ExplicitLittleEndian, dicomio.ImplicitLittleEndian}

func (p *peerTest) echoAndStore(called string) {
	a := p.dial(
		called,
		dimse.Proposal{SOPClassUID: dimse.Verification},
		dimse.Proposal{SOPClassUID: capture, TransferSyntaxes: plainSyntaxes},
	)
	p.ok(a.Echo(p.Context()))
	p.ok(a.Store(p.Context(), &dimse.Object{
		SOPClassUID:    capture,
		SOPInstanceUID: "1.2.3.3",
		TransferSyntax: p.image.TransferSyntax,
		Data:           bytes.NewReader(p.image.Body),
	}))
	p.ok(a.Close())
}

func (p *peerTest) queryAndRetrieve(called string) {
	a := p.dial(called,
		dimse.Proposal{SOPClassUID: dimse.StudyRootFind},
		dimse.Proposal{SOPClassUID: dimse.StudyRootGet},
		dimse.Proposal{SOPClassUID: dimse.StudyRootMove},
		dimse.Proposal{SOPClassUID: capture, TransferSyntaxes: plainSyntaxes, Receive: true},
	)
	byPatient := dimse.Query{Level: dimse.Study, Keys: map[tag.Tag]string{tag.PatientID: "P*", tag.StudyInstanceUID: ""}}
	for _, goOn := range []bool{false, true} { // a cancelled query must leave the association usable
		var studies []string
		p.ok(a.Find(p.Context(), byPatient, func(match dicomio.Dataset) bool {
			studies = append(studies, match.Text(tag.StudyInstanceUID))
			return goOn
		}))
		if len(studies) != 1 || studies[0] != "1.2.3.1" {
			p.Fatalf("found %q", studies)
		}
	}
	one := dimse.Query{Level: dimse.Image, Keys: map[tag.Tag]string{
		tag.StudyInstanceUID: "1.2.3.1", tag.SeriesInstanceUID: "1.2.3.2", tag.SOPInstanceUID: "1.2.3.3",
	}}
	got := must[int](p.T)(a.Get(p.Context(), one, p.take))
	p.checkReceived()
	moved := must[int](p.T)(a.Move(p.Context(), one, "AKIN"))
	p.checkReceived()
	p.ok(a.Close())
	if got != 1 || moved != 1 {
		p.Errorf("the peer counted %d and %d sub-operations", got, moved)
	}
}

func TestDCMTKBothWays(t *testing.T) {
	withAndWithoutTLS(t, func(p *peerTest) {
		var secure []string
		if p.identity != nil {
			secure = []string{"+tls", p.identity.Key, p.identity.Certificate, "+cf", p.identity.Certificate}
		}
		toUs := append([]string{"-aec", "AKIN", "127.0.0.1", strconv.Itoa(p.ours)}, secure...)
		testrig.Run(p, "echoscu", toUs...)
		for _, syntax := range []string{"-x=", "-xi", "-xb", "-xd"} {
			testrig.Run(p, "storescu", append(toUs, syntax, p.path)...)
			p.checkReceived()
		}
		dir := p.TempDir()
		// With +xi the peer takes only implicit VR, so that the image has to be converted.
		args := append(secure, "+xi", "-pdu", "4096", "-od", dir, strconv.Itoa(p.theirs))
		testrig.Start(p, nil, testrig.Tool(p, "storescp"), args...)
		p.echoAndStore("PEER")
		p.checkSame(must[*dicomio.Object](p.T)(dicomio.ReadFile(filepath.Join(dir, "SC.1.2.3.3"))))
	})
}

// The dcmqrscp of DCMTK 3.6.7 has no TLS.
func TestDCMTKAsArchive(t *testing.T) {
	p := newPeerTest(t, nil)
	dir := t.TempDir()
	settings := fmt.Sprintf("NetworkTCPPort = %d\nMaxPDUSize = 16384\nMaxAssociations = 16\n"+
		"HostTable BEGIN\nakin = (AKIN, 127.0.0.1, %d)\nHostTable END\nVendorTable BEGIN\nVendorTable END\n"+
		"AETable BEGIN\nPEER %s RW (10, 64mb) ANY\nAETable END\n", p.theirs, p.ours, dir)
	testrig.Start(t, nil, testrig.Tool(t, "dcmqrscp"), "-c", testrig.WriteFile(t, dir, "settings", []byte(settings)))
	p.echoAndStore("PEER")
	p.queryAndRetrieve("PEER")
}

func TestPynetdicomBothWays(t *testing.T) {
	python := testrig.Python(t, "pynetdicom")
	withAndWithoutTLS(t, func(p *peerTest) {
		args := []string{"testdata/peer.py", strconv.Itoa(p.theirs), strconv.Itoa(p.ours), p.path}
		if p.identity != nil {
			args = append(args, p.identity.Certificate, p.identity.Key)
		}
		testrig.Start(p, nil, python, args...)
		p.echoAndStore("PEER")
		p.checkReceived()
		p.queryAndRetrieve("PEER")
	})
}

func TestOrthancBothWays(t *testing.T) {
	withAndWithoutTLS(t, func(p *peerTest) {
		orthanc := testrig.StartOrthanc(p, testrig.OrthancNode(p.theirs, p.ours, p.identity))
		p.echoAndStore("ORTHANC")
		p.queryAndRetrieve("ORTHANC")
		orthanc.Do(http.MethodPost, "/modalities/akin/echo", []byte("{}"), nil)
		orthanc.Do(http.MethodPost, "/modalities/akin/store", []byte(orthanc.Store(p.file)), nil)
		p.checkReceived()
	})
}
