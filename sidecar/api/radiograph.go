package api

import (
	"net/http"

	"example.com/akin/sidecar/radiographs"
)

// radiographHandler returns what the API does with radiographs.
func radiographHandler() kindHandler {
	return kindHandler{
		addRoutes:      (*server).radiographRoutes,
		completeRecord: (*call).completeRadiographRecord,
		searchByStored: (*call).searchByStoredRadiograph,
		searchByUpload: (*call).searchByUploadedRadiograph,
		errorStatuses: []errorStatus{
			{radiographs.ErrNotRadiograph, http.StatusConflict},
		},
	}
}

func (s *server) radiographRoutes() {
	s.correctionRoutes()
	s.modelRoutes()
	s.priorRoutes()
	s.tagReportRoutes()
	s.teachRoutes()
	s.termRoutes()
}
