package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// imageTypes are the media types in which an image may be sent by itself.
var imageTypes = []string{"application/dicom", "image/png", "image/jpeg", "image/tiff", "image/bmp", "image/webp"}

// uploadTypes adds those in which it may come with a marking.
var uploadTypes = append([]string{mediaForm, mediaJSON}, imageTypes...)

// Upload is the body of a request, not yet read. It is a file, a form with a file, or a [Parcel].
type Upload struct {
	contentType string
	length      int64
	body        io.Reader
}

// Resolve implements [huma.Resolver].
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.contentType = ctx.Header("Content-Type")
	u.body = ctx.BodyReader()
	// The length is 0 if the request does not state it.
	u.length, _ = strconv.ParseInt(ctx.Header("Content-Length"), 10, 64)
	return nil
}

// Parcel is an upload as a JSON object. A form has parts of the same names, and the image as a file.
type Parcel struct {
	// Image is a file, in base64. A search may have a stored image's UID instead, or only Words.
	Image []byte `json:"image,omitempty"`
	UID   string `json:"sop_instance_uid,omitempty"`
	// HeldBy names the archive of the image with that UID, where two have it.
	HeldBy  string          `json:"held_by,omitempty"`
	Marking json.RawMessage `json:"marking,omitempty"`
	Words   string          `json:"words,omitempty"`
}

// receivedUpload is an upload that has been read, in whichever form it came.
type receivedUpload struct {
	Parcel
	// outlines is the parsed marking, or nil if none was sent.
	outlines *cervigram.Marking
}

// receive reads an upload, and then waits for a turn to decode it.
// The call keeps the memory and the turn until the operation returns.
func (c *call) receive(ctx context.Context, upload *Upload) (*receivedUpload, error) {
	body, err := c.sizeLimitedBody(upload)
	if err != nil {
		return nil, err
	}
	reader := &budgetedReader{ctx: ctx, budget: c.limits.uploadMemory, body: body}
	c.onReturn(reader.release)

	sent := new(receivedUpload)
	err = sent.read(upload.contentType, reader)
	switch {
	case hasType[*http.MaxBytesError](err):
		return nil, c.uploadTooLarge()
	case errors.Is(err, errNoMemory):
		return nil, problemf(http.StatusServiceUnavailable, "%v", errNoMemory)
	case err != nil:
		return nil, problemf(http.StatusBadRequest, "the upload: %v", err)
	case len(sent.Image) == 0 && sent.UID == "" && sent.Words == "":
		return nil, problemf(http.StatusBadRequest, "the upload is empty")
	}

	if err := c.limits.decoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	c.onReturn(func() { c.limits.decoders.Release(1) })
	sent.outlines, err = parseOutlines(sent.Marking)
	return sent, err
}

// sizeLimitedBody returns the body, which fails with an [*http.MaxBytesError] beyond http.max_upload_mb.
func (c *call) sizeLimitedBody(upload *Upload) (io.Reader, error) {
	limit := maxUploadBytes(&c.Config.HTTP)
	if upload.length > limit {
		return nil, c.uploadTooLarge()
	}
	return http.MaxBytesReader(nil, io.NopCloser(upload.body), limit), nil
}

func (c *call) uploadTooLarge() error {
	const format = "the upload is larger than http.max_upload_mb, which is %d"
	limit := c.Config.HTTP.MaxUploadMB
	plain := fmt.Sprintf("the file is larger than %d MB, which is the most that Akin takes", limit)
	return record.WithPlainText(problemf(http.StatusRequestEntityTooLarge, format, limit), plain)
}

// read fills in the fields from a body. A body that is neither a form nor JSON is the file itself.
func (p *Parcel) read(contentType string, body io.Reader) (err error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	switch {
	case strings.HasPrefix(mediaType, "multipart/"):
		return p.readForm(multipart.NewReader(body, parameters["boundary"]))
	case mediaType == "application/json":
		decoder := json.NewDecoder(body)
		decoder.DisallowUnknownFields()
		return decoder.Decode(p)
	}
	p.Image, err = dicomio.ReadAll(body)
	return err
}

// readForm refuses a field that it does not know, so that a filter sent as a field is not silently ignored.
func (p *Parcel) readForm(form *multipart.Reader) error {
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // The error of a form that is cut short wraps io.EOF.
			return nil
		}
		if err != nil {
			return err
		}
		content, err := dicomio.ReadAll(part)
		if err != nil {
			return err
		}

		switch part.FormName() {
		case "marking":
			p.Marking = content
		case "sop_instance_uid":
			p.UID = string(content)
		case "held_by":
			p.HeldBy = string(content)
		case "words":
			p.Words = string(content)
		default:
			isFile := part.FormName() == "" || part.FormName() == "image" || part.FileName() != ""
			if !isFile || p.Image != nil {
				return errors.New("the form may hold only one file and its marking; other parameters belong in the URL")
			}
			p.Image = content
		}
	}
}
