package dicomweb

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"regexp"
)

// Parts opens a multipart/related body, as WADO-RS answers and STOW-RS requests have.
// It also returns the media type that is declared for the parts, or "".
func Parts(contentType string, body io.Reader) (_ *multipart.Reader, partType string, _ error) {
	quoted := unquotedType.ReplaceAllString(contentType, `type="$1"`)
	media, parameters, err := mime.ParseMediaType(quoted)
	if err != nil || media != "multipart/related" || parameters["boundary"] == "" {
		return nil, "", fmt.Errorf("the content type is %.100q, not multipart/related with a boundary", contentType)
	}
	return multipart.NewReader(body, parameters["boundary"]), parameters["type"], nil
}

// unquotedType finds type=application/dicom without the quotes that RFC 2045
// demands. Older editions of PS3.18 wrote it so, and products followed.
var unquotedType = regexp.MustCompile(`type=([\w+-]+/[\w+-]+)`)
