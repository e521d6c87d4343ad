package service

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/akin/sidecar/config"
)

func TestAStudyThatCannotBeListedIsAFaultUntilAReconciliationListsIt(t *testing.T) {
	var mended atomic.Bool
	pacs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/studies":
			fmt.Fprint(w, `[{"0020000D": {"Value": ["1.2"]}, "00080020": {"Value": ["20240131"]}}]`)
		case mended.Load():
			w.WriteHeader(http.StatusNoContent)
		default:
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer pacs.Close()
	cfg := config.Default()
	cfg.Data = t.TempDir()
	cfg.Encoder = config.NoEncoder
	cfg.Archives = map[string]*config.Archive{"main": {Kind: config.DICOMweb, URL: pacs.URL}}
	if err := cfg.Complete("."); err != nil {
		t.Fatal(err)
	}

	// Each step has a service of its own, as after a restart or on another node.
	inService := func(step func(*Service)) {
		s, err := open(t, cfg)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		step(s)
	}
	reconcile := func() (err error) {
		inService(func(s *Service) { _, err = s.parts.Ingest.Lane("main").Reconciler.Reconcile(t.Context(), false) })
		return err
	}
	fault := func() string {
		var faults map[string]string
		inService(func(s *Service) { faults, _ = s.archiveFaults(t.Context(), s.parts.Ingest.Lane("main").Link) })
		return faults["reconciliation"]
	}

	if err := reconcile(); err == nil {
		t.Error("a reconciliation that could not list a study has succeeded")
	}
	if got := fault(); !strings.Contains(got, "could not be listed") {
		t.Errorf("the fault is %q", got)
	}
	mended.Store(true)
	if err := reconcile(); err != nil || fault() != "" {
		t.Errorf("once the study can be listed: %v, with the fault %q", err, fault())
	}
}
