package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/receive"
)

const dicomJSON = "application/dicom+json"

// maxParts bounds the receipt of one STOW-RS request.
const maxParts = 10_000

// Push is a STOW-RS request.
type Push struct {
	Archive string `query:"archive" doc:"The archive that the objects belong to, where the token is for several"`
	Upload
}

// receipt is the answer of PS3.18 10.5.3.
type receipt struct {
	Status      int
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (s *server) stowRoutes() {
	op := operation{
		id: "store-instances", route: "POST /dicom-web/studies", role: access.Annotator, summary: "Push DICOM objects by STOW-RS",
		consumes: []string{"multipart/related"}, produces: []string{dicomJSON},
	}
	handleRaw(s, op, func(c *call, ctx context.Context, in *Push) (*receipt, error) { return c.stow(ctx, in, "") })
	op.id, op.route, op.summary = "store-study", op.route+"/{study_instance_uid}", "Push the DICOM objects of one study by STOW-RS"
	handleRaw(s, op, func(c *call, ctx context.Context, in *struct {
		Study string `path:"study_instance_uid"`
		Push
	}) (*receipt, error) {
		return c.stow(ctx, &in.Push, in.Study)
	})
}

// pushTarget returns the one archive that is within the caller's scope, and has the name if one is given.
func (c *call) pushTarget(name string) (string, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Catalogue.Config.Archives)), func(known string) bool {
		return !c.Sees(known) || (name != "" && name != known)
	})
	switch len(names) {
	case 0:
		return "", problemf(http.StatusForbidden, "the token is for no such archive")
	case 1:
		return names[0], nil
	}
	return "", problemf(http.StatusBadRequest, "the token is for the archives %q; use a token for one, or add ?archive=NAME", names)
}

func (c *call) stow(ctx context.Context, in *Push, study string) (*receipt, error) {
	archive, err := c.pushTarget(in.Archive)
	if err != nil {
		return nil, err
	}
	content, err := c.limited(&in.Upload)
	if err != nil {
		return nil, err
	}
	parts, kind, err := dicomweb.Parts(in.contentType, content)
	if err != nil || (kind != "" && !strings.EqualFold(kind, "application/dicom")) {
		return nil, problemf(http.StatusUnsupportedMediaType, `send multipart/related; type="application/dicom", with a boundary`)
	}
	var stored, failed []dicomweb.Attributes
	var full bool
	for {
		part, err := parts.NextPart()
		if _, over := errors.AsType[*http.MaxBytesError](err); over {
			return nil, c.tooLarge()
		}
		if err == nil && len(stored)+len(failed) == maxParts {
			return nil, problemf(http.StatusRequestEntityTooLarge, "a request holds at most %d objects", maxParts)
		}
		if err == io.EOF && len(stored)+len(failed) > 0 { //nolint:errorlint // a body that is cut short wraps io.EOF
			break
		}
		if err != nil {
			return nil, problemf(http.StatusBadRequest, "the multipart body is empty, malformed or cut short; send it all again")
		}
		o, err := c.Pipeline.Spool.Take(ctx, receive.Push{Archive: archive, File: part, Claim: event.Instance{StudyInstanceUID: study}})
		item := dicomweb.Attributes{}
		if o != nil {
			item.Set(tag.ReferencedSOPClassUID, "UI", o.SOPClassUID)
			item.Set(tag.ReferencedSOPInstanceUID, "UI", o.SOPInstanceUID)
		}
		if err != nil {
			status := receive.Status(err).Status
			item.Set(tag.FailureReason, "US", uint16(status))
			failed, full = append(failed, item), full || status == dimse.OutOfResources
			continue
		}
		stored = append(stored, item)
		c.note(o.AuditImage())
	}
	return newReceipt(stored, failed, full)
}

func newReceipt(stored, failed []dicomweb.Attributes, full bool) (*receipt, error) {
	answer, status := dicomweb.Attributes{}, http.StatusOK
	if stored != nil {
		answer.SetItems(tag.ReferencedSOPSequence, stored)
	}
	if failed != nil {
		answer.SetItems(tag.FailedSOPSequence, failed)
		switch {
		case stored != nil:
			status = http.StatusAccepted
		case full:
			status = http.StatusServiceUnavailable
		default:
			status = http.StatusConflict
		}
	}
	content, err := json.Marshal(answer)
	return &receipt{status, dicomJSON, content}, err
}
