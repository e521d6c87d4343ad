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

const capture = "1.2.840.10008.5.1.4.1.1.7"

// meeting is our server and an image, and the port on which another implementation is to listen.
type meeting struct {
	*testing.T
	identity       *testrig.Identity // nil without TLS
	ours, theirs   int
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

func newMeeting(t *testing.T, identity *testrig.Identity) *meeting {
	var ds, item dicomio.Dataset
	pixels := make([]byte, 600*600) // more than one PDU of any peer's
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	item.Set(tag.CodeValue, "NESTED")
	for attribute, value := range map[tag.Tag]any{
		tag.SOPClassUID: capture, tag.SOPInstanceUID: "1.2.3.3", tag.SeriesInstanceUID: "1.2.3.2", tag.StudyInstanceUID: "1.2.3.1",
		tag.PatientID: "P1", tag.PatientName: "Müller^Jörg", tag.Modality: "OT", tag.ProcedureCodeSequence: item,
		tag.Rows: 600, tag.Columns: 600, tag.BitsAllocated: 8, tag.PixelData: pixels,
	} {
		ds.Set(attribute, value)
	}
	m := &meeting{T: t, identity: identity, theirs: testrig.FreePort(t), receivedImages: make(chan *dicomio.Object, 8)}
	m.file = must[[]byte](t)(dicomio.Encode(ds))
	m.image = must[*dicomio.Object](t)(dicomio.Parse(m.file))
	m.path = testrig.WriteFile(t, t.TempDir(), "image.dcm", m.file)
	listener := must[net.Listener](t)(net.Listen("tcp", "127.0.0.1:0"))
	m.ours = listener.Addr().(*net.TCPAddr).Port
	if identity != nil {
		listener = tls.NewListener(listener, identity.TLS)
	}
	go func() { _ = (&dimse.Server{AETitle: "AKIN", Store: m.take}).Serve(t.Context(), listener) }()
	return m
}

func withAndWithoutTLS(t *testing.T, test func(*meeting)) {
	t.Run("plain", func(t *testing.T) { test(newMeeting(t, nil)) })
	t.Run("TLS", func(t *testing.T) { test(newMeeting(t, testrig.NewIdentity(t))) })
}

func (m *meeting) take(_ context.Context, object *dimse.Object) error {
	data, err := dicomio.ReadAll(object.Data)
	if err != nil {
		return err
	}
	parsed, err := dicomio.ParseDataset(data, object.TransferSyntax)
	m.receivedImages <- parsed
	return err
}

func (m *meeting) checkSame(got *dicomio.Object) {
	m.Helper()
	if got == nil || !bytes.Equal(got.Bytes(tag.PixelData), m.image.Bytes(tag.PixelData)) ||
		got.Text(tag.PatientName) != "Müller^Jörg" || got.Item(tag.ProcedureCodeSequence).Text(tag.CodeValue) != "NESTED" {
		m.Fatal("the image has changed on its way")
	}
}

func (m *meeting) checkReceived() {
	m.Helper()
	if len(m.receivedImages) != 1 {
		m.Fatalf("%d images came, want 1", len(m.receivedImages))
	}
	m.checkSame(<-m.receivedImages)
}

func (m *meeting) ok(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *meeting) dial(called string, proposals ...dimse.Proposal) *dimse.Association {
	m.Helper()
	dialer := dimse.Dialer{Address: fmt.Sprint("127.0.0.1:", m.theirs), CalledAE: called, CallingAE: "AKIN"}
	if m.identity != nil {
		dialer.TLS = m.identity.TLS
	}
	testrig.AwaitPort(m, dialer.Address)
	return must[*dimse.Association](m.T)(dialer.Dial(m.Context(), proposals...))
}

var plainSyntaxes = []string{dicomio.ExplicitLittleEndian, dicomio.ImplicitLittleEndian}

func (m *meeting) echoAndStore(called string) {
	a := m.dial(called, dimse.Proposal{SOPClassUID: dimse.Verification}, dimse.Proposal{SOPClassUID: capture, TransferSyntaxes: plainSyntaxes})
	m.ok(a.Echo(m.Context()))
	m.ok(a.Store(m.Context(), &dimse.Object{
		SOPClassUID: capture, SOPInstanceUID: "1.2.3.3", TransferSyntax: m.image.TransferSyntax, Data: bytes.NewReader(m.image.Body),
	}))
	m.ok(a.Close())
}

func (m *meeting) queryAndRetrieve(called string) {
	a := m.dial(called, dimse.Proposal{SOPClassUID: dimse.StudyRootFind}, dimse.Proposal{SOPClassUID: dimse.StudyRootGet},
		dimse.Proposal{SOPClassUID: dimse.StudyRootMove}, dimse.Proposal{SOPClassUID: capture, TransferSyntaxes: plainSyntaxes, Receive: true})
	for _, goOn := range []bool{false, true} { // a cancelled query must leave the association usable
		var studies []string
		m.ok(a.Find(m.Context(), dimse.Query{Level: dimse.Study, Keys: map[tag.Tag]string{tag.PatientID: "P*", tag.StudyInstanceUID: ""}},
			func(match dicomio.Dataset) bool {
				studies = append(studies, match.Text(tag.StudyInstanceUID))
				return goOn
			}))
		if len(studies) != 1 || studies[0] != "1.2.3.1" {
			m.Fatalf("found %q", studies)
		}
	}
	one := dimse.Query{Level: dimse.Image, Keys: map[tag.Tag]string{
		tag.StudyInstanceUID: "1.2.3.1", tag.SeriesInstanceUID: "1.2.3.2", tag.SOPInstanceUID: "1.2.3.3",
	}}
	got := must[int](m.T)(a.Get(m.Context(), one, m.take))
	m.checkReceived()
	moved := must[int](m.T)(a.Move(m.Context(), one, "AKIN"))
	m.checkReceived()
	m.ok(a.Close())
	if got != 1 || moved != 1 {
		m.Errorf("the peer counted %d and %d sub-operations", got, moved)
	}
}

func TestDCMTKBothWays(t *testing.T) {
	withAndWithoutTLS(t, func(m *meeting) {
		var secure []string
		if m.identity != nil {
			secure = []string{"+tls", m.identity.Key, m.identity.Certificate, "+cf", m.identity.Certificate}
		}
		toUs := append([]string{"-aec", "AKIN", "127.0.0.1", strconv.Itoa(m.ours)}, secure...)
		testrig.Run(m, "echoscu", toUs...)
		for _, syntax := range []string{"-x=", "-xi", "-xb", "-xd"} {
			testrig.Run(m, "storescu", append(toUs, syntax, m.path)...)
			m.checkReceived()
		}
		dir := m.TempDir() // +xi: it takes implicit VR only, so that the image is converted
		testrig.Start(m, nil, testrig.Tool(m, "storescp"), append(secure, "+xi", "-pdu", "4096", "-od", dir, strconv.Itoa(m.theirs))...)
		m.echoAndStore("PEER")
		m.checkSame(must[*dicomio.Object](m.T)(dicomio.ReadFile(filepath.Join(dir, "SC.1.2.3.3"))))
	})
}

// The dcmqrscp of DCMTK 3.6.7 has no TLS.
func TestDCMTKAsArchive(t *testing.T) {
	m := newMeeting(t, nil)
	dir := t.TempDir()
	settings := fmt.Sprintf("NetworkTCPPort = %d\nMaxPDUSize = 16384\nMaxAssociations = 16\n"+
		"HostTable BEGIN\nakin = (AKIN, 127.0.0.1, %d)\nHostTable END\nVendorTable BEGIN\nVendorTable END\n"+
		"AETable BEGIN\nPEER %s RW (10, 64mb) ANY\nAETable END\n", m.theirs, m.ours, dir)
	testrig.Start(t, nil, testrig.Tool(t, "dcmqrscp"), "-c", testrig.WriteFile(t, dir, "settings", []byte(settings)))
	m.echoAndStore("PEER")
	m.queryAndRetrieve("PEER")
}

func TestPynetdicomBothWays(t *testing.T) {
	python := testrig.Python(t, "pynetdicom")
	withAndWithoutTLS(t, func(m *meeting) {
		args := []string{"testdata/peer.py", strconv.Itoa(m.theirs), strconv.Itoa(m.ours), m.path}
		if m.identity != nil {
			args = append(args, m.identity.Certificate, m.identity.Key)
		}
		testrig.Start(m, nil, python, args...)
		m.echoAndStore("PEER")
		m.checkReceived()
		m.queryAndRetrieve("PEER")
	})
}

func TestOrthancBothWays(t *testing.T) {
	withAndWithoutTLS(t, func(m *meeting) {
		orthanc := testrig.StartOrthanc(m, testrig.OrthancNode(m.theirs, m.ours, m.identity))
		m.echoAndStore("ORTHANC")
		m.queryAndRetrieve("ORTHANC")
		orthanc.Do(http.MethodPost, "/modalities/akin/echo", []byte("{}"), nil)
		orthanc.Do(http.MethodPost, "/modalities/akin/store", []byte(orthanc.Store(m.file)), nil)
		m.checkReceived()
	})
}
