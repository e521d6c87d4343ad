package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
)

var imageTypes = []string{"application/dicom", "image/png", "image/jpeg", "application/octet-stream", "multipart/form-data", "application/json"}

// Upload is a request whose body is an image file, a form with one, or a [Parcel].
type Upload struct {
	contentType string
	length      int64
	body        io.Reader
}

// Resolve implements [huma.Resolver].
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.contentType, u.body = ctx.Header("Content-Type"), ctx.BodyReader()
	u.length, _ = strconv.ParseInt(ctx.Header("Content-Length"), 10, 64)
	return nil
}

// Parcel is the JSON form of an upload. A form has parts of the same names, and the image as a file.
type Parcel struct {
	// Image is a file, in base64. A search may have a stored image's UID instead, or only Words.
	Image   []byte          `json:"image,omitempty"`
	UID     string          `json:"sop_instance_uid,omitempty"`
	HeldBy  string          `json:"held_by,omitempty"`
	Marking json.RawMessage `json:"marking,omitempty"`
	Words   string          `json:"words,omitempty"`
}

// received is an upload that has been read.
type received struct {
	Parcel
	marking *cervigram.Marking
}

// receive reads an upload, and then waits for a turn to decode it. Its room and its turn are held until the operation returns.
func (c *call) receive(ctx context.Context, u *Upload) (sent received, err error) {
	content, err := c.limited(u)
	if err != nil {
		return sent, err
	}
	upload := &tenant{ctx: ctx, room: c.limits.uploads, body: content}
	c.held = append(c.held, upload.leave)
	err = sent.read(u.contentType, upload)
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return sent, c.tooLarge()
	case errors.Is(err, errNoRoom):
		return sent, problemf(http.StatusServiceUnavailable, "%v", errNoRoom)
	case err != nil:
		return sent, problemf(http.StatusBadRequest, "the upload: %v", err)
	case len(sent.Image) == 0 && sent.UID+sent.Words == "":
		return sent, problemf(http.StatusBadRequest, "the upload is empty")
	}
	if err := c.limits.decoding.Acquire(ctx, 1); err != nil {
		return sent, err
	}
	c.held = append(c.held, func() { c.limits.decoding.Release(1) })
	sent.marking, err = parseOutlines(sent.Marking)
	return sent, err
}

// limited returns the body, which fails with an [*http.MaxBytesError] beyond http.max_upload_mb.
func (c *call) limited(u *Upload) (io.Reader, error) {
	limit := c.http.MaxUploadMB << 20
	if u.length > limit {
		return nil, c.tooLarge()
	}
	return http.MaxBytesReader(nil, io.NopCloser(u.body), limit), nil
}

func (c *call) tooLarge() error {
	return problemf(http.StatusRequestEntityTooLarge, "the upload is larger than http.max_upload_mb, which is %d", c.http.MaxUploadMB)
}

func (p *Parcel) read(contentType string, content io.Reader) (err error) {
	switch media, parameters, _ := mime.ParseMediaType(contentType); {
	case strings.HasPrefix(media, "multipart/"):
		return p.readForm(multipart.NewReader(content, parameters["boundary"]))
	case media == "application/json":
		decoder := json.NewDecoder(content)
		decoder.DisallowUnknownFields()
		return decoder.Decode(p)
	}
	p.Image, err = dicomio.ReadAll(content)
	return err
}

// readForm refuses other fields, rather than let a filter sent as one go unheeded.
func (p *Parcel) readForm(form *multipart.Reader) error {
	fields := map[string]*string{"sop_instance_uid": &p.UID, "held_by": &p.HeldBy, "words": &p.Words}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short wraps it
			return nil
		}
		var content []byte
		if err == nil {
			content, err = dicomio.ReadAll(part)
		}
		switch {
		case err != nil:
			return err
		case part.FormName() == "marking":
			p.Marking = content
		case fields[part.FormName()] != nil:
			*fields[part.FormName()] = string(content)
		case p.Image == nil && (part.FormName() == "" || part.FileName() != ""):
			p.Image = content
		default:
			return errors.New("the form may hold only one file and its marking; other parameters belong in the URL")
		}
	}
}
