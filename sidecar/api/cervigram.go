package api

import (
	"net/http"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/ingest/intake"
)

// cervigramHandler returns what the API does with cervigrams.
func cervigramHandler() kindHandler {
	return kindHandler{
		addRoutes:      (*server).cervigramRoutes,
		completeRecord: (*call).completeCervigramRecord,
		searchByStored: (*call).searchByStoredCervigram,
		searchByUpload: (*call).searchByUploadedCervigram,
		claim:          intake.IsCervigram,
		grant:          access.Cervigrams,
		errorStatuses: []errorStatus{
			{cervigram.ErrMarking, http.StatusUnprocessableEntity},
			{cervigram.ErrQuery, http.StatusBadRequest},
			{cervigrams.ErrNotAuthor, http.StatusForbidden},
			{cervigrams.ErrNotCervigram, http.StatusConflict},
		},
	}
}

func (s *server) cervigramRoutes() {
	s.markingRoutes()
	s.draftRoutes()
	s.proposalRoutes()
	s.stageRoutes()
	s.frameRoutes()
	s.cervigramFindingsRoutes()
	s.visitRoutes()
}
