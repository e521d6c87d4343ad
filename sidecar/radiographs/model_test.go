package radiographs_test

import (
	"errors"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

func TestAReportIsNotLostToAnApprovalThatANodeFollowsMeanwhile(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(sitetest.Image{UID: "1.2"}.Radiograph())
	i.Tagging = &record.Tagging{Model: "site-1", Confidence: 1}
	node := radiographs.Register(radiographs.Parts{
		Catalogue: s.Catalogue, Store: s.Store, Outbox: s.Outbox, Hierarchy: irma.Builtin(), SharedModels: true,
	})

	// The report is held back, as this node has yet to learn of the approval. It does so before the commit.
	node.SetModel(&radiographs.Model{Name: "site-1"})
	update, err := node.Describe(t.Context(), catalogue.Incoming{Record: i, Request: catalogue.Request{Reports: true}})
	s.Must(err)
	node.SetModel(&radiographs.Model{Name: "site-1", Approved: true})

	err = s.Store.Update(t.Context(), func(tx *store.Tx) error {
		s.Must(tx.SaveModel(t.Context(), &record.Model{Version: 1, Active: true, Approved: true}))
		return update.Save(t.Context(), tx)
	})
	if _, mustRetry := errors.AsType[record.Conflict](err); !mustRetry {
		t.Errorf("got %v, want a conflict", err)
	}
}
