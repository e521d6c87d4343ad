package erasure_test

import (
	"log/slog"
	"path/filepath"

	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/erasure"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/store/ledger"
)

// forget erases the patient who has an ID.
func forget(s *sitetest.Site, patientID string) {
	s.Helper()
	log := slog.New(slog.DiscardHandler)
	auditLog := audit.Open(s.Store, audit.Settings{}, log)
	eraser := erasure.New(erasure.Parts{
		Config: s.Config, Catalogue: s.Catalogue, Ingest: s.Ingest, Learner: s.Learner, Audit: auditLog,
		Store: s.Store, Ledger: ledger.File(filepath.Join(s.Config.Data, ledger.FileName)), Log: log,
	})
	_, err := eraser.Forget(s.Context(), erasure.Request{PatientID: patientID, Confirm: true})
	s.Must(auditLog.Close())
	s.Must(err)
}
