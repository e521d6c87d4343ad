package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/akin/sidecar/bus"
)

// shutdownGrace is how long requests may take to finish once the service is told to stop.
const shutdownGrace = 10 * time.Second

// Started tells how to reach a service that has begun to work.
type Started struct {
	URL, Token string
}

// Serve works until ctx ends, and then stops in good order. It calls started once, when it is ready.
func (s *Service) Serve(ctx context.Context, started func(Started)) error {
	token, where, err := s.Gate.AdmitAdministrator(filepath.Join(s.cfg.Data, tokenFile))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.cfg.HTTP.Listen)
	if err != nil {
		return fmt.Errorf("http.listen: %w", err)
	}
	defer listener.Close()
	address := newAddress(listener.Addr(), s.cfg.HTTP.ServerTLS(), s.Gate.Local)
	if settings := s.cfg.HTTP.ServerTLS(); settings != nil {
		listener = tls.NewListener(listener, settings)
	}
	dicomListener, err := s.listenDICOM()
	if err != nil {
		return err
	}
	if dicomListener != nil {
		defer dicomListener.Close()
	}
	if s.shared == nil {
		if s.Pipeline.Bus, err = bus.Open(s.cfg.NATS, filepath.Join(s.cfg.Data, streamFolder), s.Log); err != nil {
			return err
		}
		defer s.Pipeline.Bus.Close()
	}
	if err := address.write(s.cfg.Data); err != nil {
		return err
	}
	defer os.Remove(filepath.Join(s.cfg.Data, addressFile))

	ctx, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	server := &http.Server{
		Handler: s.Role.handler(s.Handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	running.Go(func() { stop(server.Serve(listener)) })
	if dicomListener != nil {
		running.Go(func() { stop(s.serveDICOM(ctx, dicomListener)) })
	}
	if s.shared != nil {
		running.Go(func() { s.Learner.Follow(ctx) })
	}
	if s.Role != API {
		running.Go(func() { s.Learner.Run(ctx) })
	}
	running.Go(func() {
		if err := s.Catalogue.Store.LoadIndex(ctx); err != nil {
			stop(err)
			return
		}
		if err := s.checkNATS(ctx); err != nil { // the stream must exist before anyone publishes
			s.Log.Warn("NATS is not usable yet; Akin keeps trying", "error", err)
		}
		ready := func() {
			s.started.Store(true)
			tagging, _ := s.Learner.Explain(ctx)
			s.Log.Info("serving", "url", address.URL, "token", where, "archives", len(s.cfg.Archives), "tagging", tagging)
			started(Started{address.URL, token})
		}
		if s.Role == API {
			ready()
		} else {
			s.Pipeline.Run(ctx, ready)
		}
	})

	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	running.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// checkNATS makes the streams that are missing. That takes all their servers, so it is not left until one may be down.
func (s *Service) checkNATS(ctx context.Context) error {
	if err := s.Pipeline.Bus.Check(ctx); err != nil || s.shared == nil {
		return err
	}
	return errors.Join(s.shared.Blobs.Check(ctx), s.shared.Spool.Check(ctx))
}

// ready does not ask the archives: one that is down must not take search with it.
func (s *Service) ready(ctx context.Context) error {
	if !s.started.Load() {
		return errors.New("starting")
	}
	if s.Catalogue.Store.Ping(ctx) != nil {
		return errors.New("the database does not answer")
	}
	if s.checkNATS(ctx) != nil {
		return errors.New("NATS does not answer")
	}
	return nil
}
