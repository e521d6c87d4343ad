package service

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// shutdownGrace is how long requests may take to finish once the service is told to stop.
const shutdownGrace = 10 * time.Second

func (s *Service) listenHTTP() (net.Listener, Address, error) {
	listener, err := net.Listen("tcp", s.cfg.HTTP.Listen)
	if err != nil {
		return nil, Address{}, fmt.Errorf("http.listen: %w", err)
	}
	settings := s.cfg.HTTP.ServerTLS()
	address := newAddress(listener.Addr(), settings, s.LocalToken())
	if settings != nil {
		listener = tls.NewListener(listener, settings)
	}
	return listener, address, nil
}

// serveHTTP answers requests until ctx ends, and then lets those that are under way finish.
func (s *Service) serveHTTP(ctx context.Context, listener net.Listener, role Role) error {
	server := &http.Server{
		Handler:           role.restrict(s.Handler),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	return err
}
