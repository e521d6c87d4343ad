package service

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"

	"example.com/akin/sidecar/bus"
)

// Started tells how to reach a service that has begun to work.
type Started struct {
	URL, Token string
}

// Serve works in a role until ctx ends, and then stops in good order. It calls started once, when it is ready.
func (s *Service) Serve(ctx context.Context, role Role, started func(Started)) error {
	token, tokenSource, err := s.parts.Gate.AdmitAdministrator(filepath.Join(s.cfg.Data, tokenFile))
	if err != nil {
		return err
	}
	httpListener, address, err := s.listenHTTP()
	if err != nil {
		return err
	}
	defer httpListener.Close()
	dicomListener, err := s.listenDICOM(role)
	if err != nil {
		return err
	}
	if dicomListener != nil {
		defer dicomListener.Close()
	}
	hl7Listener, err := s.listenHL7(role)
	if err != nil {
		return err
	}
	if hl7Listener != nil {
		defer hl7Listener.Close()
	}

	s.events = s.storage.cluster
	if !s.storage.shared() {
		s.events, err = bus.Open(s.cfg.NATS, filepath.Join(s.cfg.Data, streamFolder), s.log)
		if err != nil {
			return err
		}
		defer s.events.Close()
		s.parts.Ingest.Connect(s.events)
	}
	if err := address.write(s.cfg.Data); err != nil {
		return err
	}
	defer os.Remove(filepath.Join(s.cfg.Data, addressFile))

	ready := func() {
		s.started.Store(true)
		tagging, _ := s.parts.Learner.Explain(ctx)
		s.log.Info("serving", "url", address.URL, "token", tokenSource, "archives", len(s.cfg.Archives), "tagging", tagging)
		started(Started{URL: address.URL, Token: token})
	}
	return s.runParts(ctx, role, listeners{http: httpListener, dicom: dicomListener, hl7: hl7Listener}, ready)
}

// listeners are the open ports. Those for DICOM and HL7 are nil if this process has no such port.
type listeners struct{ http, dicom, hl7 net.Listener }

// runParts serves the ports and does the background work until ctx ends. The first part that fails stops the others.
func (s *Service) runParts(ctx context.Context, role Role, ports listeners, ready func()) error {
	ctx, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	running.Go(func() { s.storage.db.Locks().Announce(ctx, servingName) })
	running.Go(func() { stop(s.serveHTTP(ctx, ports.http, role)) })
	if ports.dicom != nil {
		running.Go(func() { stop(s.serveDICOM(ctx, ports.dicom)) })
	}
	if ports.hl7 != nil {
		running.Go(func() { stop(s.serveHL7(ctx, ports.hl7)) })
	}
	running.Go(func() { stop(s.runBackground(ctx, role, ready)) })
	running.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// runBackground loads the indexes, and then does the role's background work until ctx ends.
func (s *Service) runBackground(ctx context.Context, role Role, ready func()) error {
	if err := s.parts.Radiographs.LoadIndex(ctx); err != nil {
		return err
	}
	// The stream of events must exist before anyone publishes to it.
	if err := s.checkNATS(ctx); err != nil {
		s.log.Warn("NATS is not usable yet; Akin keeps trying", "error", err)
	}
	s.prepareResults(ctx)
	if err := s.parts.Router.Remember(ctx); err != nil {
		s.log.Warn("noting the rules of the routes for later commands", "error", err)
	}

	var running sync.WaitGroup
	defer running.Wait()
	if s.storage.shared() {
		running.Go(func() { s.parts.Learner.Follow(ctx) })
	}
	if role != Worker {
		// If this fails, the first search tries again.
		running.Go(func() { _ = s.parts.Cervigrams.LoadIndex(ctx) })
	}
	if !s.storage.shared() {
		loadWords := s.repeat("reading the commonest words of reports", commonWordsEvery, s.storage.db.LoadCommonWords)
		running.Go(func() { loadWords(ctx) })
	}
	if role == API {
		ready()
	} else {
		s.work(ctx, ready)
	}
	<-ctx.Done()
	return nil
}

// checkNATS makes the streams that are missing. That needs all their servers, so it is not left until one may be down.
func (s *Service) checkNATS(ctx context.Context) error {
	if err := s.events.Check(ctx); err != nil {
		return err
	}
	if cluster := s.storage.cluster; cluster != nil {
		return errors.Join(cluster.Blobs.Check(ctx), cluster.Spool.Check(ctx))
	}
	return nil
}

// ready returns why the server cannot work, or nil. It does not ask the archives, since one that is down must not take
// search down with it.
func (s *Service) ready(ctx context.Context) error {
	switch {
	case !s.started.Load():
		return errors.New("starting")
	case s.storage.db.Ping(ctx) != nil:
		return errors.New("the database does not answer")
	case s.checkNATS(ctx) != nil:
		return errors.New("NATS does not answer")
	}
	return nil
}
