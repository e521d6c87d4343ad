package api

import (
	"context"
	"net/http"

	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

// Compared says what a search for cervigrams started from.
type Compared struct {
	By      string   `json:"by" enum:"region,case,words,look"`
	Stage   string   `json:"stage"`
	Marking *Marking `json:"marking,omitempty"`
}

func (c *call) searchByStoredCervigram(ctx context.Context, i *record.Instance, query parsedQuery) (*Results, error) {
	ownName, err := c.ownAuthorName()
	if err != nil {
		return nil, err
	}
	choice := query.marking
	choice.Author = ownName
	example, err := c.Cervigrams.StoredExample(ctx, i, choice)
	if err != nil {
		return nil, err
	}
	return c.searchCervigrams(ctx, example, query)
}

func (c *call) searchByUploadedCervigram(ctx context.Context, img *record.Image, query parsedQuery) (*Results, error) {
	example, err := c.Cervigrams.UploadedExample(img, query.marking.Drawn)
	if err != nil {
		return nil, err
	}
	return c.searchCervigrams(ctx, example, query)
}

// searchByWords finds the cervigrams that fit a description such as "acetowhite at 3 o'clock".
func (c *call) searchByWords(ctx context.Context, words string, query parsedQuery) (*Results, error) {
	return c.searchCervigrams(ctx, &cervigrams.Example{Words: words}, query)
}

func (c *call) searchCervigrams(ctx context.Context, example *cervigrams.Example, query parsedQuery) (*Results, error) {
	if err := c.authorizeKind(record.Cervigram); err != nil {
		return nil, err
	}
	if query.Box != nil {
		return nil, problemf(http.StatusBadRequest, "a box is for radiographs; search a cervigram by a marked region")
	}
	if query.parameters.asksForRelevance() {
		return nil, problemf(http.StatusBadRequest, "like, more and less are for radiographs")
	}
	matches, by, err := c.findCervigrams(ctx, example, query)
	if err != nil {
		return nil, err
	}

	compared := &Compared{By: string(by), Stage: example.Stage.String()}
	if example.Marking != nil && by != cervigrams.ByLook {
		compared.Marking, err = c.presentMarking(example.Marking)
		if err != nil {
			return nil, err
		}
	}
	out := &Results{Results: []Result{}, Query: compared}
	for _, match := range matches {
		result, err := c.presentCervigramMatch(match, by)
		if err != nil {
			return nil, err
		}
		out.Results = append(out.Results, result)
	}
	if len(matches) == 0 {
		out.WhyEmpty, err = c.explainEmpty(ctx, example, by, query.parameters)
	}
	return out, err
}

func (c *call) findCervigrams(
	ctx context.Context, example *cervigrams.Example, query parsedQuery,
) ([]cervigrams.Match, cervigrams.By, error) {
	cervigramQuery, err := query.parameters.CervigramQuery.parse(query.Query)
	if err != nil {
		return nil, "", err
	}
	return c.Cervigrams.Search(ctx, example, cervigramQuery)
}

func (c *call) presentCervigramMatch(match cervigrams.Match, by cervigrams.By) (result Result, err error) {
	result = Result{Summary: c.presentSummary(match.Image), Distance: match.Distance, Matches: match.Matches}
	if by != cervigrams.ByLook {
		result.Cues = &match.Cues
	}

	// The result shows the marking that matched. In a search by look none did, and it shows them all.
	var shown []*record.Marking
	for _, marking := range match.Markings {
		if match.ID == 0 || marking.ID == match.ID {
			shown = append(shown, marking)
		}
	}
	result.Cervigram, err = c.presentCervigram(match.Case, shown)
	return result, err
}
