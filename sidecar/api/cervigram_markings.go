package api

import (
	"context"
	"net/http"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) markingRoutes() {
	const markings = instancePath + "/markings"
	handle(s, (*call).mark, operation{
		id:      "mark",
		route:   "POST " + markings,
		summary: "Set the caller's marking of a cervigram, and report it",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).editMarking, operation{
		id:      "edit-marking",
		route:   "PUT " + markings + "/{id}",
		summary: "Replace a marking, or confirm a proposed one, and report it",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).deleteMarking, operation{
		id:      "delete-marking",
		route:   "DELETE " + markings + "/{id}",
		summary: "Delete a marking, and withdraw its report",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
}

// NamedAuthor is the parameter that says whose marking it is.
type NamedAuthor struct {
	Author string `query:"author" maxLength:"64" pattern:"^[^\\\\\\x00-\\x1f]*$" doc:"Whose marking it is, if not the caller's. Only an administrator may set it."`
}

// NamedMarking has the parameters that name a stored marking, for a change.
type NamedMarking struct {
	NamedImage
	ID int64 `path:"id"`
	Conditional
}

type markInput struct {
	NamedImage
	NamedAuthor
	Conditional
	Body Outlines
}

func (c *call) mark(ctx context.Context, in *markInput) (*Record, error) {
	editor, err := c.editorFor(ctx, in.NamedAuthor, in.Conditional)
	if err != nil {
		return nil, err
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.Mark(ctx, i, in.Body.Marking, editor)
	})
}

type editMarkingInput struct {
	NamedMarking
	Body Outlines
}

func (c *call) editMarking(ctx context.Context, in *editMarkingInput) (*Record, error) {
	editor, err := c.editorFor(ctx, NamedAuthor{}, in.Conditional)
	if err != nil {
		return nil, err
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.EditMarking(ctx, i, in.ID, in.Body.Marking, editor)
	})
}

func (c *call) deleteMarking(ctx context.Context, in *NamedMarking) (*Record, error) {
	editor, err := c.editorFor(ctx, NamedAuthor{}, in.Conditional)
	if err != nil {
		return nil, err
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.DeleteMarking(ctx, i, in.ID, editor)
	})
}

// editorFor returns the person in whose name a marking is about to change.
// That is the caller, unless an administrator has named someone else.
func (c *call) editorFor(ctx context.Context, in NamedAuthor, condition Conditional) (record.Editor, error) {
	named := strings.TrimSpace(in.Author)
	if named != "" && c.Role >= access.Admin {
		return c.editor(named, condition), nil
	}
	ownName, err := c.Gate.ClaimAuthor(ctx, c.Caller)
	if err != nil {
		return record.Editor{}, err
	}
	namesAnother := named != "" && named != c.Name && named != ownName
	if namesAnother {
		return record.Editor{}, problemf(http.StatusForbidden, "only an administrator may mark in another's name")
	}
	return c.editor(ownName, condition), nil
}

// ownAuthorName returns the name that the caller's markings bear. It is looked up once in a request.
func (c *call) ownAuthorName() (name string, err error) {
	if c.authorName == "" {
		c.authorName, err = c.Gate.Author(c.web.Request().Context(), c.Caller)
	}
	return c.authorName, err
}
