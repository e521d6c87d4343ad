package api

import (
	"testing"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func TestEveryKindHasAWholeHandler(t *testing.T) {
	handlers := kindHandlers()
	for _, kind := range record.Kinds {
		handler := handlers[kind]
		if handler.addRoutes == nil || handler.completeRecord == nil {
			t.Errorf("%s has no routes or no record", kind)
		}
		if handler.searchByStored == nil || handler.searchByUpload == nil {
			t.Errorf("%s lacks a search", kind)
		}
	}
}

func TestEveryKindNamesTheGrantThatOpensIt(t *testing.T) {
	for kind, handler := range kindHandlers() {
		needsGrant := !access.Rights{}.SeesKind(kind)
		if needsGrant != (handler.grant != "") {
			t.Errorf("%s names the grant %q, but that it needs one is %v", kind, handler.grant, needsGrant)
		}
		granted := access.Rights{Grants: onlyOrAll(handler.grant)}
		if !granted.SeesKind(kind) {
			t.Errorf("the grant %q does not open %s", handler.grant, kind)
		}
	}
}
