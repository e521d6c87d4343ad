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
	"strconv"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// ErrUnconfirmed means that a server answered a STOW-RS request with success, but did not name the object as stored.
// Some servers store it all the same, and so only a search can tell.
var ErrUnconfirmed = errors.New("the STOW-RS answer does not name the object as stored")

// Store sends one Part 10 object by STOW-RS (PS3.18 §10.5). It returns nil only
// if the server names the object as stored. See also [ErrUnconfirmed].
func (c *Client) Store(ctx context.Context, object []byte) error {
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
	response, err := c.send(ctx, http.MethodPost, "/studies", header, &body)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	// A 2xx status alone does not prove that the object was stored: a proxy's login page has one,
	// and a 202 may list failures.
	var receipt Attributes
	err = json.NewDecoder(io.LimitReader(response.Body, maxJSON)).Decode(&receipt)
	failures := receipt[Key(tag.FailedSOPSequence)].Value
	switch {
	case !succeeded(response) || len(failures) > 0:
		return &StatusError{Transaction: "STOW-RS", Code: response.StatusCode, FailureReason: firstReason(failures)}
	case errors.Is(err, io.EOF):
		return ErrUnconfirmed
	case err != nil:
		return fmt.Errorf("the STOW-RS answer is not DICOM JSON: %w", err)
	case !namesAsStored(receipt, object):
		return ErrUnconfirmed
	}
	return nil
}

// firstReason returns the Failure Reason of the first item of a Failed SOP Sequence, or 0 if there is none.
func firstReason(failures []json.RawMessage) uint16 {
	if len(failures) == 0 {
		return 0
	}
	var item Attributes
	if err := json.Unmarshal(failures[0], &item); err != nil {
		return 0
	}
	reason, _ := strconv.ParseUint(item.Text(tag.FailureReason), 10, 16)
	return uint16(reason)
}

// namesAsStored reports whether the Referenced SOP Sequence of a receipt has an object (PS3.18 annex I).
// For an object that cannot be parsed here, any instance counts, since the request held no other.
func namesAsStored(receipt Attributes, object []byte) bool {
	sentUID := ""
	parsed, err := dicomio.Parse(object)
	if err == nil {
		sentUID = parsed.Text(tag.SOPInstanceUID)
	}
	for _, value := range receipt[Key(tag.ReferencedSOPSequence)].Value {
		var item Attributes
		if err := json.Unmarshal(value, &item); err != nil {
			continue
		}
		storedUID := item.Text(tag.ReferencedSOPInstanceUID)
		if storedUID != "" && (storedUID == sentUID || sentUID == "") {
			return true
		}
	}
	return false
}
