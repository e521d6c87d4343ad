package api

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"runtime"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
	"example.com/akin/sidecar/intake"
)

var imageTypes = []string{"application/dicom", "image/png", "image/jpeg", "application/octet-stream", "multipart/form-data"}

// decoding bounds the memory that uploads take, however many arrive at once.
var decoding = make(chan struct{}, 2*runtime.GOMAXPROCS(0))

// Upload is a request whose body is an image file, or a form with one.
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

func (c *call) read(u *Upload) ([]byte, error) {
	limit := c.Catalogue.Config.HTTP.MaxUploadMB << 20
	tooLarge := problemf(http.StatusRequestEntityTooLarge, "the upload is larger than http.max_upload_mb, which is %d", limit>>20)
	if u.length > limit {
		return nil, tooLarge
	}
	var content io.Reader = http.MaxBytesReader(nil, io.NopCloser(u.body), limit)
	var err error
	if media, parameters, _ := mime.ParseMediaType(u.contentType); strings.HasPrefix(media, "multipart/") {
		content, err = firstFile(multipart.NewReader(content, parameters["boundary"]))
	}
	var data []byte
	if err == nil {
		data, err = dicomio.ReadAll(content)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	}
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "the upload: %v", err)
	}
	if len(data) == 0 {
		return nil, problemf(http.StatusBadRequest, "the upload is empty")
	}
	return data, nil
}

// firstFile refuses other fields, rather than let a filter sent as one go unheeded.
func firstFile(form *multipart.Reader) (io.Reader, error) {
	part, err := form.NextPart()
	if err == nil && part.FormName() != "" && part.FileName() == "" {
		err = errors.New("the form may hold only the file; other parameters belong in the URL")
	}
	return part, err
}

// image decodes the upload.
func (c *call) image(u *Upload) (*intake.Image, error) {
	decoding <- struct{}{}
	defer func() { <-decoding }()
	data, err := c.read(u)
	if err != nil {
		return nil, err
	}
	img, err := intake.FromUser(data)
	_, tooLarge := errors.AsType[codec.LimitError](err)
	_, skipped := errors.AsType[intake.Skip](err)
	switch {
	case err == nil:
		return img, nil
	case tooLarge:
		return nil, problemf(http.StatusRequestEntityTooLarge, "%v", err)
	case errors.Is(err, intake.ErrUnknownFormat):
		return nil, problemf(http.StatusUnsupportedMediaType, "%v", err)
	case skipped:
		p := problemf(http.StatusUnprocessableEntity, "%v", err)
		p.Type = SkippedProblem
		return nil, p
	}
	return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
}

// SkippedProblem is the type of the problem with an upload that is sound, but not for Akin.
const SkippedProblem = "urn:akin:skipped"
