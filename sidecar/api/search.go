package api

import (
	"context"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

func (s *server) searchRoutes() {
	handle(s, withSentences((*call).similar), operation{
		id:      "similar",
		route:   "GET " + instancePath + "/similar",
		summary: "Find the cases that look like a stored image",
		role:    access.Reader,
	})
	handle(s, withSentences((*call).search), operation{
		id:       "search",
		route:    "POST " + Prefix + "/search",
		summary:  "Find the cases that look like an uploaded image, a marked region or words; nothing is stored",
		role:     access.Reader,
		consumes: uploadTypes,
	})
}

// parsedQuery is a search as the handler of a kind gets it.
type parsedQuery struct {
	// Query is what every kind has. Its filter is within what the caller may see.
	record.Query
	// parameters is the query as it was sent. Each kind parses its own part.
	parameters Query
	// marking is the one that the caller has sent or named, if any.
	marking cervigrams.MarkingChoice
}

func (c *call) parseQuery(in Query) (parsedQuery, error) {
	filter, err := c.parseFilter(in.Filters, in.Archive, "")
	if err != nil {
		return parsedQuery{}, err
	}
	box, err := parseBox(in.Box)
	if err != nil {
		return parsedQuery{}, err
	}
	query := record.Query{K: in.K, Filter: filter, OwnPatient: in.OwnPatient, OnePerPatient: in.OnePerPatient, Box: box}
	return parsedQuery{Query: query, parameters: in}, nil
}

type similarInput struct {
	UID     string `path:"sop_instance_uid" maxLength:"128"`
	HeldBy  string `query:"held_by" doc:"Chooses the query where two archives hold it"`
	Marking int64  `query:"marking" minimum:"0" doc:"The ID of a cervigram's marking; by default the caller's own, or else the newest"`
	Query
}

func (c *call) similar(ctx context.Context, in *similarInput) (*Results, error) {
	query, err := c.parseQuery(in.Query)
	if err != nil {
		return nil, err
	}
	query.marking.ID = in.Marking
	return c.searchByStored(ctx, NamedImage{UID: in.UID, Archive: in.HeldBy}, DeclaredKind{}, query)
}

type searchInput struct {
	Upload
	DeclaredKind
	Query
}

// search starts from whichever the upload has: the UID of a stored image, words, or a file.
func (c *call) search(ctx context.Context, in *searchInput) (*Results, error) {
	query, err := c.parseQuery(in.Query)
	if err != nil {
		return nil, err
	}
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	query.marking.Drawn = sent.outlines
	if sent.Image == nil && in.TakenAt != "" {
		const detail = "taken_at is the stage of an uploaded file; to choose the stages of the results, use stage"
		return nil, problemf(http.StatusBadRequest, detail)
	}

	if sent.Image == nil && in.Frame != 0 {
		const detail = "frame is that of an uploaded file; a stored image is searched by the frame that it shows"
		return nil, problemf(http.StatusBadRequest, detail)
	}

	if sent.Image == nil && sent.Words == "" {
		return c.searchByStored(ctx, NamedImage{UID: sent.UID, Archive: sent.HeldBy}, in.DeclaredKind, query)
	}
	onlyWords := sent.Image == nil && sent.UID == "" && sent.outlines == nil
	if onlyWords {
		// Words describe a lesion, so they search cervigrams.
		if err := in.requireKind(record.Cervigram); err != nil {
			return nil, err
		}
		return c.searchByWords(ctx, sent.Words, query)
	}
	img, err := c.decodeDeclared(sent, in.DeclaredKind)
	if err != nil {
		return nil, err
	}
	return c.kinds[img.Kind].searchByUpload(c, ctx, img, query)
}

func (c *call) searchByStored(
	ctx context.Context, name NamedImage, declared DeclaredKind, query parsedQuery,
) (*Results, error) {
	i, err := c.findToRead(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := declared.requireKind(i.Kind); err != nil {
		return nil, err
	}
	return c.kinds[i.Kind].searchByStored(c, ctx, i, query)
}
