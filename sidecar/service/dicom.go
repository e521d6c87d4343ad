package service

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"

	"example.com/akin/dimse"
	"example.com/akin/sidecar/config"
)

// listenDICOM opens the DICOM port. The listener is nil where Akin goes without one.
func (s *Service) listenDICOM() (net.Listener, error) {
	cfg := s.cfg.DICOM
	if cfg.Listen == "" || s.Role == Worker {
		return nil, nil
	}
	listener, err := net.Listen("tcp", cfg.Listen)
	switch {
	case err != nil && cfg.Listen == config.DefaultDICOMListen:
		s.Log.Warn("the default DICOM port is not available, so Akin takes no C-STORE; set dicom.listen", "error", err)
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("dicom.listen: %w", err)
	case cfg.ServerTLS() != nil:
		listener = tls.NewListener(listener, cfg.ServerTLS())
	}
	s.Log.Info("taking C-STORE", "address", listener.Addr().String(), "ae_title", cfg.AETitle)
	return listener, nil
}

func (s *Service) serveDICOM(ctx context.Context, listener net.Listener) error {
	cfg := s.cfg.DICOM
	server := &dimse.Server{
		AETitle: cfg.AETitle, MaxAssociations: cfg.MaxAssociations, Timeout: cfg.Timeout.Duration, Log: s.Log,
		Admit: func(calling string) bool { return s.cfg.ArchiveOf(calling) != "" },
		Store: s.Pipeline.Receive,
	}
	return server.Serve(ctx, listener)
}
