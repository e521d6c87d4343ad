package dimse

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"example.com/akin/dicomio"
)

const testClass = "1.2.840.10008.5.1.4.1.1.1"

// script is a peer that sends the bytes it is told to, and checks what comes back.
type script struct {
	t *testing.T
	net.Conn
}

func (s script) send(pdus ...[]byte) { _, _ = s.Write(slices.Concat(pdus...)) }

// expect reads a PDU of a type, whose body must start with prefix.
func (s script) expect(kind byte, prefix ...byte) []byte {
	s.t.Helper()
	header := make([]byte, headerSize)
	_, err := io.ReadFull(s, header)
	body := make([]byte, binary.BigEndian.Uint32(header[2:]))
	_, more := io.ReadFull(s, body)
	if err != nil || more != nil || header[0] != kind || !bytes.HasPrefix(body, prefix) {
		s.t.Errorf("got PDU %02X % .16X (%v), want %02X % X", header[0], body, err, kind, prefix)
	}
	return body
}

func (s script) expectStatus(want Status) {
	s.t.Helper()
	c, err := parseCommand(s.expect(pduData)[headerSize:])
	if err != nil || c.status() != want {
		s.t.Errorf("got status %v (%v), want %v", c.status(), err, want)
	}
}

func (s script) expectClosed() {
	s.t.Helper()
	if rest, _ := io.ReadAll(s); len(rest) > 0 {
		s.t.Errorf("got % X, want the connection closed", rest)
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serve returns a function that connects a new script to the server.
func serve(t *testing.T, server *Server) func() script {
	listener := listen(t)
	server.AETitle = "SCP"
	go func() { _ = server.Serve(t.Context(), listener) }()
	return func() script {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return script{t, conn}
	}
}

func associatePDU(kind byte, called, calling string) []byte {
	n := negotiation{called: called, calling: calling, contexts: []presentation{
		{id: 1, Proposal: Proposal{SOPClassUID: testClass, TransferSyntaxes: []string{dicomio.ImplicitLittleEndian}}},
	}}
	return n.encode(kind)
}

// pdv returns a PDV. Control is 1 or 3 for a command and 0 or 2 for a data set; the higher value marks the last fragment.
func pdv(id, control byte, fragment []byte) []byte {
	length := binary.BigEndian.AppendUint32(nil, uint32(len(fragment)+2))
	return slices.Concat(length, []byte{id, control}, fragment)
}

func dataPDU(pdvs ...[]byte) []byte { return pdu(pduData, slices.Concat(pdvs...)...) }

func storeCommand(uid string) []byte {
	return command{
		commandField:     encodeUint16(cStore),
		messageID:        encodeUint16(7),
		dataSetType:      encodeUint16(dataSetFollows),
		affectedClass:    padded(testClass, 0),
		affectedInstance: padded(uid, 0),
	}.encode()
}

var (
	requestPDU = associatePDU(pduAssociateRQ, "SCP", "SCU")
	acceptPDU  = associatePDU(pduAssociateAC, "SCP", "SCU")
	rejectPDU  = pdu(pduAssociateRJ, 0, 1, 1, 7)
	releasePDU = pdu(pduReleaseRQ, 0, 0, 0, 0)
	repliedPDU = pdu(pduReleaseRP, 0, 0, 0, 0)
	abortPDU   = pdu(pduAbort, 0, 0, 2, 6)
	storePDU   = dataPDU(pdv(1, 3, storeCommand("1.2.3")))
)

func discardObject(_ context.Context, o *Object) error {
	_, err := io.Copy(io.Discard, o.Data)
	return err
}

func TestServerAnswersEachPDUInEachStateAsTheTableSays(t *testing.T) {
	userAbort := pdu(pduAbort, 0, 0, 0, 0)
	unexpected := pdu(pduAbort, 0, 0, 2, 2)
	invalid := pdu(pduAbort, 0, 0, 2, 1)
	otherVersion := slices.Clone(requestPDU)
	otherVersion[7] = 2
	afterRelease := slices.Concat(releasePDU, storePDU, requestPDU)
	for name, c := range map[string]struct {
		before     []byte
		send, want []byte // a nil want is a silent close
	}{
		"Sta2 AC":               {nil, acceptPDU, userAbort},
		"Sta2 RJ":               {nil, rejectPDU, userAbort},
		"Sta2 P-DATA":           {nil, storePDU, userAbort},
		"Sta2 release":          {nil, releasePDU, userAbort},
		"Sta2 abort":            {nil, abortPDU, nil},
		"Sta2 HTTP":             {nil, []byte("GET / HTTP/1.0\r\n\r\n"), userAbort},
		"Sta2 4 GiB request":    {nil, []byte{1, 0, 255, 255, 255, 255}, userAbort},
		"Sta2 ARTIM":            {nil, requestPDU[:20], nil},
		"Sta3 called title":     {nil, associatePDU(pduAssociateRQ, "OTHER", "SCU"), rejectPDU},
		"Sta3 calling title":    {nil, associatePDU(pduAssociateRQ, "SCP", "STRANGER"), pdu(pduAssociateRJ, 0, 1, 1, 3)},
		"Sta3 version":          {nil, otherVersion, pdu(pduAssociateRJ, 0, 1, 2, 2)},
		"Sta6 RQ":               {requestPDU, requestPDU, unexpected},
		"Sta6 AC":               {requestPDU, acceptPDU, unexpected},
		"Sta6 release reply":    {requestPDU, repliedPDU, unexpected},
		"Sta6 release":          {requestPDU, releasePDU, repliedPDU},
		"Sta6 abort":            {requestPDU, abortPDU, nil},
		"Sta6 unknown PDU":      {requestPDU, pdu(9), invalid},
		"Sta6 unknown context":  {requestPDU, dataPDU(pdv(3, 3, nil)), invalid},
		"Sta6 overlong PDV":     {requestPDU, pdu(pduData, 0, 0, 1, 0, 1, 3), invalid},
		"Sta6 data first":       {requestPDU, dataPDU(pdv(1, 2, nil)), userAbort},
		"Sta6 endless command":  {requestPDU, dataPDU(pdv(1, 1, make([]byte, maxCommand+2))), userAbort},
		"Sta6 silence":          {requestPDU, nil, userAbort},
		"Sta13 P-DATA, then RQ": {requestPDU, afterRelease, slices.Concat(repliedPDU, unexpected)},
	} {
		t.Run(name, func(t *testing.T) {
			server := &Server{Store: discardObject, Admit: func(calling string) bool { return calling == "SCU" }}
			if name == "Sta2 ARTIM" || name == "Sta6 silence" {
				server.Timeout = 500 * time.Millisecond
			}
			peer := serve(t, server)()
			if c.before != nil {
				peer.send(c.before)
				peer.expect(pduAssociateAC)
			}
			peer.send(c.send)
			if server.Timeout == 0 {
				_ = peer.Conn.(*net.TCPConn).CloseWrite()
			}
			if got, _ := io.ReadAll(peer); !bytes.Equal(got, c.want) {
				t.Errorf("got % X, want % X", got, c.want)
			}
		})
	}
}

func TestObjectCutShortIsNeverTakenForWhole(t *testing.T) {
	for name, ending := range map[string][]byte{
		"close":        nil,
		"abort":        abortPDU,
		"release":      releasePDU,
		"next command": storePDU,
	} {
		result := make(chan error, 1)
		peer := serve(t, &Server{Store: func(ctx context.Context, o *Object) error {
			result <- discardObject(ctx, o)
			return nil
		}})()
		peer.send(requestPDU, storePDU, dataPDU(pdv(1, 0, []byte("half"))), ending)
		peer.expect(pduAssociateAC)
		peer.Close()
		if err := <-result; err == nil {
			t.Errorf("%s: the object seemed whole", name)
		}
	}
}

func TestRefusalLeavesTheAssociationUsable(t *testing.T) {
	peer := serve(t, &Server{Store: func(_ context.Context, o *Object) error {
		switch o.SOPInstanceUID {
		case "1":
			return &StatusError{Status: OutOfResources}
		case "2":
			return errors.New("unforeseen")
		}
		if data, err := io.ReadAll(o.Data); err != nil || string(data) != "abcd" {
			t.Errorf("got %q, %v", data, err)
		}
		return nil
	}})()
	peer.send(requestPDU)
	peer.expect(pduAssociateAC)
	for uid, want := range map[string]Status{
		"1":    OutOfResources,
		"2":    ProcessingFailure,
		"../3": InvalidInstance,
		"4":    Success,
	} {
		c := storeCommand(uid)
		// The command and the data set both come in fragments, one of which is empty.
		peer.send(
			dataPDU(pdv(1, 1, c[:10])),
			dataPDU(pdv(1, 3, c[10:]), pdv(1, 0, []byte("ab")), pdv(1, 0, nil)),
			dataPDU(pdv(1, 2, []byte("cd"))),
		)
		peer.expectStatus(want)
	}
}

func TestAssociationsBeyondTheLimitWaitAndNoneLeaks(t *testing.T) {
	connect := serve(t, &Server{MaxAssociations: 1})
	first, second := connect(), connect()
	first.send(requestPDU)
	first.expect(pduAssociateAC)
	second.send(requestPDU)
	second.expect(pduAssociateRJ, 0, 2, 3, 2)
	first.send(abortPDU)
	first.expectClosed()
	// The place is given back a moment after the close, so try until an association is accepted.
	kind := []byte{0}
	for kind[0] != pduAssociateAC {
		next := connect()
		next.send(requestPDU)
		if _, err := next.Read(kind); err != nil {
			t.Fatal(err)
		}
	}
}

// dial connects an association to a script.
func dial(t *testing.T, play func(script)) (*Association, error) {
	listener := listen(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		peer := script{t, conn}
		peer.expect(pduAssociateRQ)
		play(peer)
	}()
	t.Cleanup(func() { <-done })
	dialer := Dialer{Address: listener.Addr().String(), CalledAE: "SCP", CallingAE: "SCU"}
	return dialer.Dial(t.Context(), Proposal{SOPClassUID: testClass})
}

func TestDialTellsWhyItFailed(t *testing.T) {
	otherSyntaxPDU := bytes.Replace(acceptPDU, []byte(dicomio.ImplicitLittleEndian), []byte("1.2.840.10008.1.9"), 1)
	for _, c := range []struct {
		answer []byte
		want   any
	}{
		{rejectPDU, new(*RejectError)},
		{abortPDU, new(*AbortError)},
		{storePDU, new(ProtocolError)},
		{otherSyntaxPDU, new(ProtocolError)},
	} {
		_, err := dial(t, func(s script) { s.send(c.answer) })
		if !errors.As(err, c.want) {
			t.Errorf("got %v, want a %T", err, c.want)
		}
	}
}

func TestReleaseCollisionEndsCleanly(t *testing.T) {
	a, err := dial(t, func(s script) {
		s.send(acceptPDU)
		s.expect(pduReleaseRQ)
		s.send(storePDU, releasePDU)
		s.expect(pduReleaseRP)
		s.send(repliedPDU)
		s.expectClosed()
	})
	if err != nil || a.Close() != nil {
		t.Fatal(err, a.Err())
	}
}

func TestCancelledStoreKeepsToThePeersLengthAndAborts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a, err := dial(t, func(s script) {
		usualLength := item(itemMaxLength, []byte{0, 4, 0, 0})
		tinyLength := item(itemMaxLength, []byte{0, 0, 0, 33})
		s.send(bytes.Replace(acceptPDU, usualLength, tinyLength, 1))
		// Read up to the last fragment of the data set. The sixth byte of a PDV is its control byte.
		body := make([]byte, headerSize)
		for body[5] != lastBit {
			body = s.expect(pduData)
			if len(body) > 33 || len(body)%2 == 1 {
				t.Errorf("a PDU has %d bytes", len(body))
			}
		}
		cancel()
		s.expect(pduAbort)
	})
	if err == nil {
		err = a.Store(ctx, &Object{SOPClassUID: testClass, SOPInstanceUID: "1", Data: bytes.NewReader(make([]byte, 260))})
	}
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

// replay is a connection that reads fixed bytes and swallows what is written.
type replay struct {
	net.Conn
	from io.Reader
}

func (r replay) Read(p []byte) (int, error) { return r.from.Read(p) }
func (replay) Write(p []byte) (int, error)  { return len(p), nil }
func (replay) SetDeadline(time.Time) error  { return nil }
func (replay) RemoteAddr() net.Addr         { return &net.TCPAddr{} }
func (replay) Close() error                 { return nil }

// FuzzPDU plays any bytes to a server and to a client. Both must end, in Sta1.
func FuzzPDU(f *testing.F) {
	match := command{
		commandField: encodeUint16(cFind | responseBit),
		respondedTo:  encodeUint16(1),
		dataSetType:  encodeUint16(dataSetFollows),
		statusCode:   encodeUint16(uint16(pendingMatch)),
	}
	f.Add(slices.Concat(requestPDU, storePDU, dataPDU(pdv(1, 2, []byte("data"))), releasePDU))
	f.Add(slices.Concat(acceptPDU, dataPDU(pdv(1, 3, match.encode()), pdv(1, 2, storeCommand("1"))), repliedPDU))
	f.Add(slices.Concat(rejectPDU, abortPDU))
	f.Fuzz(func(t *testing.T, stream []byte) {
		server := newLink(replay{from: bytes.NewReader(stream)}, 0)
		_ = (&Server{AETitle: "SCP", Store: discardObject}).associate(t.Context(), server, make(chan struct{}, 1))
		server.awaitClose()

		client := &Association{link: newLink(replay{from: bytes.NewReader(stream)}, 0)}
		find := Proposal{SOPClassUID: StudyRootFind, TransferSyntaxes: []string{dicomio.ImplicitLittleEndian}}
		if client.negotiate(&negotiation{contexts: []presentation{{id: 1, Proposal: find}}}) == nil {
			_ = client.Find(t.Context(), Query{Level: Study}, func(dicomio.Dataset) bool { return true })
			_ = client.Close()
		}
		if server.state != sta1 || client.link.state != sta1 {
			t.Errorf("the server is in Sta%d and the client in Sta%d", server.state+1, client.link.state+1)
		}
		_, _ = toImplicit(bytes.NewReader(stream))
	})
}
