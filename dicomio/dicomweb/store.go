package dicomweb

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// Store sends one Part 10 object by STOW-RS (PS3.18 §10.5). It returns nil only
// if the server says that it has taken the object.
func (c Client) Store(ctx context.Context, object []byte) error {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {mediaDICOM}})
	if err != nil {
		return err
	}
	if _, err := part.Write(object); err != nil {
		return err
	}
	if err := parts.Close(); err != nil {
		return err
	}
	header := http.Header{
		"Content-Type": {`multipart/related; type="` + mediaDICOM + `"; boundary=` + parts.Boundary()},
		"Accept":       {mediaJSON},
	}
	response, err := c.do(ctx, "STOW-RS", http.MethodPost, "/studies", header, &body)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	// A 2xx status alone does not prove that the object was stored: a proxy's login page has one,
	// and a 202 may list failures.
	var receipt Attributes
	err = json.NewDecoder(io.LimitReader(response.Body, maxJSON)).Decode(&receipt)
	switch {
	case errors.Is(err, io.EOF) && response.StatusCode != http.StatusAccepted:
		return nil // an empty body with any other 2xx status counts as success
	case err != nil:
		return fmt.Errorf("the STOW-RS answer is not DICOM JSON: %w", err)
	case len(receipt[Key(tag.FailedSOPSequence)].Value) > 0:
		return fmt.Errorf("STOW-RS answered %s, but listed the object as failed", response.Status)
	}
	return nil
}
