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
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/record"
)

// listenDICOM opens the DICOM port. It returns nil if this process is to have none, or if the default port is taken.
func (s *Service) listenDICOM(role Role) (net.Listener, error) {
	cfg := s.cfg.DICOM
	if cfg.Listen == "" || role == Worker {
		return nil, nil
	}
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil && cfg.Listen == config.DefaultDICOMListen {
		s.log.Warn("the default DICOM port is not available, so Akin takes no C-STORE; set dicom.listen", "error", err)
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("dicom.listen: %w", err)
	}
	if cfg.ServerTLS() != nil {
		listener = tls.NewListener(listener, cfg.ServerTLS())
	}
	s.log.Info("taking C-STORE", "address", listener.Addr().String(), "ae_title", cfg.AETitle)
	return listener, nil
}

// serveDICOM answers associations until ctx ends.
func (s *Service) serveDICOM(ctx context.Context, listener net.Listener) error {
	cfg := s.cfg.DICOM
	server := &dimse.Server{
		AETitle:         cfg.AETitle,
		MaxAssociations: cfg.MaxAssociations,
		Timeout:         cfg.Timeout.Duration,
		Log:             s.log,
		Admit:           func(calling string) bool { return s.cfg.ArchiveOf(calling) != "" },
		Store:           s.receive,
		Commitments:     commitmentProvider{s},
		Results:         s.parts.Ingest.TakeCommitmentResult,
		AdmitForResults: s.cfg.SendsCommitmentResults,
	}
	return server.Serve(ctx, listener)
}

// receive answers a C-STORE. Its entry in the audit log is written in the background,
// so that the sender waits for no second sync of the disk.
func (s *Service) receive(ctx context.Context, object *dimse.Object) error {
	archive := s.cfg.ArchiveOf(object.Sender)
	// An object that Akin has asked for by C-MOVE goes to the request that waits for it, and not to the spool.
	moved, err := s.parts.Ingest.Lane(archive).TakeMoved(object)
	if moved {
		return err
	}
	if err := s.parts.Audit.Check(); err != nil {
		return spool.Status(spool.Full("the audit log cannot be written"))
	}

	host, _, _ := net.SplitHostPort(object.Address)
	entry := &record.AuditEntry{
		At:        time.Now(),
		Caller:    object.Sender,
		Via:       "dicom",
		Address:   host,
		Operation: "c-store",
		Changes:   true,
		Status:    http.StatusOK,
		Images:    []record.AuditImage{{Archive: archive, SOPInstanceUID: object.SOPInstanceUID}},
	}
	defer s.parts.Audit.Add(entry)

	original, err := s.push(ctx, archive, object)
	if original != nil {
		entry.Images[0] = original.AuditImage()
	}
	if err != nil {
		refusal := spool.Status(err)
		entry.Status = auditStatus(refusal.Status)
		return refusal
	}
	return nil
}

// push puts the object of a C-STORE in the spool. Even with an error, it may return what it has read of the object.
func (s *Service) push(ctx context.Context, archive string, object *dimse.Object) (*record.Original, error) {
	file, err := object.File()
	if err != nil {
		return nil, err
	}
	claim := event.Instance{SOPClassUID: object.SOPClassUID, SOPInstanceUID: object.SOPInstanceUID}
	return s.parts.Ingest.Push(ctx, spool.Push{Archive: archive, File: file, Claim: claim})
}

// auditStatus returns the HTTP status that STOW-RS gives for the same refusal. The audit log knows only HTTP statuses.
func auditStatus(refusal dimse.Status) int {
	if refusal == dimse.OutOfResources {
		return http.StatusServiceUnavailable
	}
	return http.StatusConflict
}
