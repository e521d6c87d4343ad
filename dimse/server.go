package dimse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/akin/dicomio"
)

const (
	defaultMaxAssociations = 64
	// spareConnections may be open beyond the associations: those that are negotiating, or being rejected.
	spareConnections = 64
)

// Server provides verification, storage of every SOP class, and storage commitment.
// For TLS, give it a listener from crypto/tls.
type Server struct {
	// AETitle is the title by which peers must call the server.
	AETitle string
	// Admit reports whether a calling AE title may associate. Nil admits all.
	Admit func(calling string) bool
	// Store takes the objects, from many goroutines at once. Nil leaves only verification.
	Store StoreFunc
	// Commitments takes the requests for storage commitment. It may be nil.
	Commitments CommitmentProvider
	// Results takes the results of storage commitment that providers send on associations of their own. It may be nil.
	Results ResultFunc
	// AdmitForResults reports whether a title that Admit refuses may still associate, to send nothing but results.
	// Nil admits none.
	AdmitForResults func(calling string) bool
	// MaxAssociations is the number beyond which peers are told to try later; 0 is 64.
	MaxAssociations int
	// Timeout is how long a peer may be silent before it is aborted; 0 is two minutes.
	Timeout time.Duration
	// Log receives a warning for each association that is rejected or ends badly. It may be nil.
	Log *slog.Logger
}

// Serve accepts associations until ctx ends or the listener is closed. It then
// aborts those that are open, and returns once every call of Store has returned.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if !ValidAETitle(s.AETitle) {
		return fmt.Errorf("%q is no AE title", s.AETitle)
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	// Both channels are semaphores.
	associations := make(chan struct{}, cmp.Or(s.MaxAssociations, defaultMaxAssociations))
	connections := make(chan struct{}, cap(associations)+spareConnections)
	for {
		select {
		case connections <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		conn, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			if errors.Is(err, net.ErrClosed) {
				return err
			}
			<-connections
			time.Sleep(100 * time.Millisecond) // out of file descriptors, most likely
			continue
		}
		running.Go(func() {
			defer func() { <-connections }()
			l := newLink(conn, s.Timeout)
			err := s.associate(ctx, l, associations)
			s.logFailure(ctx, l, err)
			l.awaitClose()
		})
	}
}

// logFailure logs why an association ended, unless that is ordinary: a release, the server's
// shutdown, or a health check that connects and leaves without a word.
func (s *Server) logFailure(ctx context.Context, l *link, err error) {
	portCheck := l.peer == nil && errors.Is(err, io.ErrUnexpectedEOF)
	if s.Log == nil || ctx.Err() != nil || errors.Is(err, errReleased) || portCheck {
		return
	}
	peer := cmp.Or(l.peer, &negotiation{})
	address := l.wire.RemoteAddr().String()
	s.Log.Warn("a DICOM association failed",
		"address", address, "calling", peer.calling, "called", peer.called, "error", err)
}

// associate runs one association to its end. While it is established, it holds a place in the semaphore.
func (s *Server) associate(ctx context.Context, l *link, places chan struct{}) error {
	_ = l.fire(evt5, nil) // this sends nothing, so it cannot fail
	stop := l.watch(ctx)
	err := l.await()
	stop()
	if err != nil {
		return err
	}
	// The request stopped the ARTIM timer, which lifted any deadline that the end of ctx had set. So watch afresh.
	stop = l.watch(ctx)
	defer stop()
	reject := func(r RejectError) error {
		if err := l.fire(evt8, pdu(pduAssociateRJ, 0, r.Result, r.Source, r.Reason)); err != nil {
			return err
		}
		return &r
	}
	request := l.peer
	offered := s.servicesFor(request.calling)
	switch {
	case request.version&1 == 0:
		return reject(rejectVersion)
	case request.application != applicationContext:
		return reject(rejectContext)
	case request.called != s.AETitle:
		return reject(rejectCalled)
	case !ValidAETitle(request.calling) || offered == nil:
		return reject(rejectCalling)
	}
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	default:
		return reject(rejectBusy)
	}
	answer := &negotiation{called: l.peer.called, calling: l.peer.calling}
	for _, proposed := range l.peer.contexts {
		c := offered.choose(proposed)
		answer.contexts = append(answer.contexts, c)
		if c.result == accepted {
			l.contexts = append(l.contexts, c)
		}
		if c.result == accepted && c.SOPClassUID == StorageCommitment {
			// A provider that brings a result asks for that role, and needs to be granted it (PS3.7 D.3.3.4).
			answer.commitmentRoles = request.commitmentRoles
		}
	}
	err = l.fire(evt7, answer.encode(pduAssociateAC))
	owed := &owedResults{provider: offered.commitments, link: l}
	for err == nil {
		err = offered.serveRequest(ctx, l, owed)
	}
	return err
}

// services are what a server offers one caller, besides verification. Each may be nil.
type services struct {
	store       StoreFunc
	commitments CommitmentProvider
	results     ResultFunc
}

// servicesFor returns nil for a calling AE title that may not associate.
func (s *Server) servicesFor(calling string) *services {
	switch {
	case s.Admit == nil || s.Admit(calling):
		return &services{store: s.Store, commitments: s.Commitments, results: s.Results}
	case s.AdmitForResults != nil && s.AdmitForResults(calling):
		return &services{results: s.Results}
	}
	return nil
}

// serveRequest receives and answers one request. It returns an error only if the association is over.
func (s *services) serveRequest(ctx context.Context, l *link, owed *owedResults) error {
	if err := owed.sendWhileIdle(ctx); err != nil {
		return err
	}
	m, err := l.receive()
	if err != nil {
		return err
	}
	field := m.number(commandField)
	switch {
	case field == cEcho:
		return l.answer(m, Success, "")
	case field == cStore:
		return l.serveStore(ctx, m, l.peer.calling, s.store)
	case field == nAction && s.commitments != nil:
		return owed.serveAction(ctx, m)
	case field == nEventReport && s.results != nil:
		return l.serveResult(ctx, m, s.results)
	case owed.isAcknowledgement(m):
		return owed.takeAcknowledgement(ctx, m)
	case field == cCancel:
		return m.data.discard()
	case field&responseBit != 0:
		return l.abort(violation("a response came to no request"))
	}
	return l.answer(m, UnrecognizedOperation, "")
}

// These are prefixes of UIDs.
const (
	standardPrefix         = "1.2.840.10008."
	compressedSyntaxPrefix = standardPrefix + "1.2.4."     // the JPEG and MPEG families
	storageClassPrefix     = standardPrefix + "5.1.4.1.1." // PS3.4 table B.5-1
)

// choose answers a proposed context. It follows the sender's order, which usually
// starts with how the object is stored, but prefers explicit VR among the plain syntaxes.
func (s *services) choose(c presentation) presentation {
	offered := c.TransferSyntaxes
	isCommitment := c.SOPClassUID == StorageCommitment
	if isCommitment {
		offered = slices.DeleteFunc(slices.Clone(offered), func(syntax string) bool {
			return syntax != dicomio.ImplicitLittleEndian && syntax != dicomio.ExplicitLittleEndian
		})
	}
	known := dicomio.TransferSyntaxes()
	at := slices.IndexFunc(offered, func(syntax string) bool { return slices.Contains(known, syntax) })
	if at < 0 { // video and the like can be kept without being decoded
		at = slices.IndexFunc(offered, func(syntax string) bool {
			return strings.HasPrefix(syntax, compressedSyntaxPrefix) && dicomio.ValidUID(syntax)
		})
	}
	syntax := dicomio.ImplicitLittleEndian // a refusal must carry a transfer syntax too, which the peer ignores
	canStore := s.store != nil && isStorage(c.SOPClassUID)
	canCommit := isCommitment && (s.commitments != nil || s.results != nil)
	switch {
	case c.SOPClassUID != Verification && !canStore && !canCommit:
		c.result = classUnsupported
	case at < 0:
		c.result = syntaxesUnsupported
	default:
		c.result = accepted
		syntax = offered[at]
		otherPlainSyntax := syntax == dicomio.ImplicitLittleEndian || syntax == dicomio.ExplicitBigEndian
		if otherPlainSyntax && slices.Contains(offered, dicomio.ExplicitLittleEndian) {
			syntax = dicomio.ExplicitLittleEndian
		}
	}
	c.TransferSyntaxes = []string{syntax}
	return c
}

// isStorage reports whether a SOP class is one of storage. Any private class is taken to be one.
func isStorage(class string) bool {
	isPrivate := !strings.HasPrefix(class, standardPrefix)
	return dicomio.ValidUID(class) && (isPrivate || strings.HasPrefix(class, storageClassPrefix))
}
