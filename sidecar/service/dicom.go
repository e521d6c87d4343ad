package service

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/receive"
	"example.com/akin/sidecar/store"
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
		Store: s.receive,
	}
	return server.Serve(ctx, listener)
}

// receive answers a C-STORE. Its entry in the audit log is written in the background,
// so that the sender waits for no second sync of the disk.
func (s *Service) receive(ctx context.Context, object *dimse.Object) error {
	archive := s.cfg.ArchiveOf(object.Sender)
	if moved, err := s.Pipeline.Lane(archive).Moved(object); moved {
		return err
	}
	if s.Audit.Check() != nil {
		return receive.Status(receive.Full("the audit log cannot be written"))
	}
	host, _, _ := net.SplitHostPort(object.Address)
	entry := &store.AuditEntry{
		At: time.Now(), Caller: object.Sender, Via: "dicom", Address: host, Operation: "c-store", Changes: true, Status: http.StatusOK,
		Images: []store.AuditImage{{Archive: archive, SOPInstanceUID: object.SOPInstanceUID}},
	}
	defer s.Audit.Add(entry)
	var original *store.Original
	file, err := object.File()
	if err == nil {
		claim := event.Instance{SOPClassUID: object.SOPClassUID, SOPInstanceUID: object.SOPInstanceUID}
		original, err = s.Pipeline.Spool.Take(ctx, receive.Push{Archive: archive, File: file, Claim: claim})
	}
	if original != nil {
		entry.Images[0] = original.AuditImage()
	}
	if err == nil {
		return nil
	}
	refusal := receive.Status(err)
	entry.Status = http.StatusConflict // as STOW-RS has it, since a status of 0 means an unknown end
	if refusal.Status == dimse.OutOfResources {
		entry.Status = http.StatusServiceUnavailable
	}
	return refusal
}
