package api

import (
	"context"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/record"
)

const dicomJSON = "application/dicom+json"

// maxPushedObjects bounds the objects in one STOW-RS request, and so the size of its answer.
const maxPushedObjects = 10_000

func (s *server) stowRoutes() {
	handleRaw(s, (*call).storeInstances, operation{
		id:       "store-instances",
		route:    "POST /dicom-web/studies",
		summary:  "Push DICOM objects by STOW-RS",
		role:     access.Annotator,
		consumes: []string{"multipart/related"},
		produces: []string{dicomJSON},
	})
	handleRaw(s, (*call).storeStudy, operation{
		id:       "store-study",
		route:    "POST /dicom-web/studies/{study_instance_uid}",
		summary:  "Push the DICOM objects of one study by STOW-RS",
		role:     access.Annotator,
		consumes: []string{"multipart/related"},
		produces: []string{dicomJSON},
	})
}

// Push is a STOW-RS request.
type Push struct {
	Archive string `query:"archive" doc:"The archive that the objects belong to, where the token is for several"`
	Upload
}

type storeStudyInput struct {
	Study string `path:"study_instance_uid"`
	Push
}

// stowAnswer is the answer of PS3.18 10.5.3.
type stowAnswer struct {
	Status      int
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (c *call) storeInstances(ctx context.Context, in *Push) (*stowAnswer, error) {
	return c.storeStudy(ctx, &storeStudyInput{Push: *in})
}

// storeStudy takes each part of the body as one object. If a study is named, an object of any other fails.
// A body of plain bytes is one object. That is for generated clients, which cannot write multipart/related.
func (c *call) storeStudy(ctx context.Context, in *storeStudyInput) (*stowAnswer, error) {
	target, err := c.pushTarget(in.Archive)
	if err != nil {
		return nil, err
	}
	body, err := c.sizeLimitedBody(&in.Upload)
	if err != nil {
		return nil, err
	}
	expected := event.Instance{StudyInstanceUID: in.Study}
	var results stowResults
	store := func(object io.Reader) error {
		push := spool.Push{Archive: target, File: object, Claim: expected, Restricted: !c.SeesKind(record.Cervigram)}
		original, err := c.Ingest.Push(ctx, push)
		results.add(original, err)
		if err == nil {
			c.auditImage(original.AuditImage())
		}
		return err
	}

	mediaType, _, _ := mime.ParseMediaType(in.contentType)
	if mediaType == mediaBytes {
		if hasType[*http.MaxBytesError](store(body)) {
			return nil, c.uploadTooLarge()
		}
		return results.answer()
	}

	parts, partType, err := dicomweb.Parts(in.contentType, body)
	partsAreDICOM := partType == "" || strings.EqualFold(partType, "application/dicom")
	if err != nil || !partsAreDICOM {
		const detail = `send multipart/related; type="application/dicom", with a boundary`
		return nil, problemf(http.StatusUnsupportedMediaType, detail)
	}

	for {
		part, err := parts.NextPart()
		ended := err == io.EOF //nolint:errorlint // The error of a body that is cut short wraps io.EOF.
		switch {
		case ended && results.count() > 0:
			return results.answer()
		case hasType[*http.MaxBytesError](err):
			return nil, c.uploadTooLarge()
		case err != nil:
			const detail = "the multipart body is empty, malformed or cut short; send it all again"
			return nil, problemf(http.StatusBadRequest, detail)
		case results.count() == maxPushedObjects:
			return nil, problemf(http.StatusRequestEntityTooLarge, "a request holds at most %d objects", maxPushedObjects)
		}
		// The results have the failure of an object, and the next part is read all the same.
		_ = store(part)
	}
}

// pushTarget returns the archive that pushed objects belong to: the one that is named, or else the caller's only one.
func (c *call) pushTarget(name string) (string, error) {
	names := c.visibleArchives(name)
	switch len(names) {
	case 0:
		return "", problemf(http.StatusForbidden, "the token is for no such archive")
	case 1:
		return names[0], nil
	}
	const format = "the token is for the archives %q; use a token for one, or add ?archive=NAME"
	return "", problemf(http.StatusBadRequest, format, names)
}

// stowResults collects what became of each object of a request.
type stowResults struct {
	stored []dicomweb.Attributes
	failed []dicomweb.Attributes
	// outOfResources tells that some object failed for a reason of Akin's own, such as a full spool.
	outOfResources bool
}

func (r *stowResults) count() int { return len(r.stored) + len(r.failed) }

// add takes the results of one push. The original is nil if the object could not be identified.
func (r *stowResults) add(original *record.Original, err error) {
	item := dicomweb.Attributes{}
	if original != nil {
		item.Set(tag.ReferencedSOPClassUID, "UI", original.SOPClassUID)
		item.Set(tag.ReferencedSOPInstanceUID, "UI", original.SOPInstanceUID)
	}
	if err == nil {
		r.stored = append(r.stored, item)
		return
	}
	reason := spool.Status(err).Status
	item.Set(tag.FailureReason, "US", uint16(reason))
	r.failed = append(r.failed, item)
	if reason == dimse.OutOfResources {
		r.outOfResources = true
	}
}

func (r *stowResults) answer() (*stowAnswer, error) {
	attributes := dicomweb.Attributes{}
	if r.stored != nil {
		attributes.SetItems(tag.ReferencedSOPSequence, r.stored)
	}
	if r.failed != nil {
		attributes.SetItems(tag.FailedSOPSequence, r.failed)
	}
	body, err := json.Marshal(attributes)
	return &stowAnswer{Status: r.httpStatus(), ContentType: dicomJSON, Body: body}, err
}

func (r *stowResults) httpStatus() int {
	switch {
	case r.failed == nil:
		return http.StatusOK
	case r.stored != nil:
		return http.StatusAccepted
	case r.outOfResources:
		return http.StatusServiceUnavailable
	}
	return http.StatusConflict
}
