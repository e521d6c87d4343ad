package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

func (s *server) draftRoutes() {
	const drafts = instancePath + "/drafts"
	handle(s, (*call).listDrafts, operation{
		id:      "list-drafts",
		route:   "GET " + drafts,
		summary: "List the caller's unsaved drawings on a cervigram, newest first",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).changeDrafts, operation{
		id:      "change-drafts",
		route:   "POST " + drafts,
		summary: "Keep an unsaved drawing for the caller, in place of earlier ones; it is neither searched nor reported",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
}

// DraftKeys is what a page needs to keep a caller's drafts apart from those of the browser's other users.
type DraftKeys struct {
	Owner string `json:"owner" doc:"Stands for the caller in a change of drafts"`
	Key   string `json:"key" doc:"An AES-256 key in hexadecimal, for what the browser itself keeps. Never store it."`
}

// Drafts are the caller's unsaved drawings on one picture.
type Drafts struct {
	Drafts []Draft `json:"drafts"`
}

// Draft is a marking that is still being drawn. Its outlines are not checked.
type Draft struct {
	ID          string       `json:"id" pattern:"^[\\w-]{1,64}$" doc:"A new one for each change, chosen by the caller"`
	At          time.Time    `json:"at,omitzero" required:"false" doc:"When Akin stored it. It is ignored in a request."`
	Outlines    Outlines     `json:"marking"`
	OpenOutline [][2]float64 `json:"open_outline,omitempty" doc:"The corners of an outline that is not closed yet"`
	Tool        string       `json:"tool,omitempty" enum:"lesion,hole,cervix" doc:"What the open outline is to become"`
	Version     string       `json:"version,omitempty" maxLength:"100" doc:"Of the record from which the drawing began"`
	Author      string       `json:"author,omitempty" doc:"Of the stored marking from which it began"`
	ObjectUID   string       `json:"object_uid,omitempty" maxLength:"128" doc:"Of that marking"`
}

// DraftChange is one step of the caller's drafts. It is safe to send again.
type DraftChange struct {
	Owner    string   `json:"owner,omitempty" doc:"From GET /session. If the caller is someone else, as after a login in another tab, the answer is 403."`
	Replaces []string `json:"replaces,omitempty" maxItems:"10000" doc:"The IDs of the drafts to remove"`
	Draft    *Draft   `json:"draft,omitempty" doc:"Left out once the drawing is saved or discarded"`
}

func (c *call) listDrafts(ctx context.Context, in *NamedImage) (*Drafts, error) {
	i, err := c.findToRead(ctx, *in)
	if err != nil {
		return nil, err
	}
	drafts, err := c.Catalogue.Drafts(ctx, i, c.Gate.DraftOwner(c.Caller))
	if err != nil {
		return nil, err
	}
	out := &Drafts{Drafts: []Draft{}}
	for _, d := range drafts {
		out.Drafts = append(out.Drafts, presentDraft(d))
	}
	return out, nil
}

type changeDraftsInput struct {
	NamedImage
	Conditional
	Body DraftChange
}

func (c *call) changeDrafts(ctx context.Context, in *changeDraftsInput) (*State, error) {
	i, err := c.findToChange(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	if i.Kind != record.Cervigram {
		return nil, cervigrams.ErrNotCervigram
	}
	owner := c.Gate.DraftOwner(c.Caller)
	if in.Body.Owner != "" && in.Body.Owner != owner {
		return nil, problemf(http.StatusForbidden, "the draft was drawn by another user than the one who is logged in")
	}
	change := record.DraftChange{Owner: owner, Seen: in.seen(), Replaces: in.Body.Replaces}
	if in.Body.Draft != nil {
		change.Draft = in.Body.Draft.parse()
	}
	if err := c.Catalogue.ChangeDrafts(ctx, i, change); err != nil {
		return nil, err
	}
	return &State{Status: "kept"}, nil
}

func (in *Draft) parse() *record.MarkingDraft {
	d := &record.MarkingDraft{
		ID:        in.ID,
		Marking:   in.Outlines.Marking,
		Tool:      in.Tool,
		Version:   record.Version(in.Version),
		Author:    in.Author,
		ObjectUID: in.ObjectUID,
	}
	for _, corner := range in.OpenOutline {
		d.OpenOutline = append(d.OpenOutline, cervigram.Point{X: corner[0], Y: corner[1]})
	}
	return d
}

func presentDraft(d *record.MarkingDraft) Draft {
	out := Draft{
		ID:        d.ID,
		At:        d.At,
		Outlines:  Outlines{Marking: d.Marking},
		Tool:      d.Tool,
		Version:   string(d.Version),
		Author:    d.Author,
		ObjectUID: d.ObjectUID,
	}
	for _, corner := range d.OpenOutline {
		out.OpenOutline = append(out.OpenOutline, [2]float64{corner.X, corner.Y})
	}
	return out
}
