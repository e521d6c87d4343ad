package service

import (
	"context"
	"net"
	"net/http"
	"time"

	"example.com/akin/dimse"
	"example.com/akin/sidecar/record"
)

// commitmentProvider connects the DICOM port to the lanes, which decide on storage commitment.
type commitmentProvider struct{ *Service }

// Request implements [dimse.CommitmentProvider]. A modality whose address is configured gets its result there.
func (p commitmentProvider) Request(
	ctx context.Context, calling, address string, request dimse.Commitment,
) (sameAssociation bool, err error) {
	if err := p.parts.Audit.Check(); err != nil {
		return false, &dimse.StatusError{Status: dimse.ResourceLimitation, Comment: "the audit log cannot be written"}
	}
	host, _, _ := net.SplitHostPort(address)
	entry := &record.AuditEntry{
		At:        time.Now(),
		Caller:    calling,
		Via:       "dicom",
		Address:   host,
		Operation: "storage-commitment",
		Target:    request.TransactionUID,
		Status:    http.StatusOK,
	}
	defer p.parts.Audit.Add(entry)

	err = p.parts.Ingest.Lane(p.cfg.ArchiveOf(calling)).RequestCommitment(ctx, calling, request)
	if err != nil {
		entry.Status = http.StatusServiceUnavailable
		p.log.Warn("a request for storage commitment was refused", "calling", calling, "error", err)
	}
	return p.cfg.DICOM.Modality(calling) == nil, err
}

// Result implements [dimse.CommitmentProvider]. After a failure, the port asks again.
func (p commitmentProvider) Result(ctx context.Context, calling, transactionUID string) *dimse.Commitment {
	result, _ := p.parts.Ingest.CommitmentResult(ctx, calling, transactionUID)
	return result
}

// Delivered implements [dimse.CommitmentProvider].
func (p commitmentProvider) Delivered(ctx context.Context, calling, transactionUID string) {
	if err := p.parts.Ingest.CommitmentDelivered(ctx, calling, transactionUID); err != nil {
		p.log.Warn("noting that a modality has its result of storage commitment", "error", err)
	}
}
