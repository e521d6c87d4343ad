package api

import (
	"context"
	"errors"
	"net/http"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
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

// changeCervigram applies a change to the image that is named, and returns its new record.
func (c *call) changeCervigram(
	ctx context.Context, in NamedImage, change func(*record.Instance) (*record.Instance, error),
) (*Record, error) {
	i, err := c.findToChange(ctx, in)
	if err != nil {
		return nil, err
	}
	changed, err := change(i)
	if err != nil {
		return nil, err
	}
	out, err := c.presentFullRecord(ctx, changed)
	if errors.Is(err, record.ErrNotFound) {
		return nil, catalogue.ErrSavedButGone
	}
	return out, err
}
