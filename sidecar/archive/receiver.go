package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/sidecar/config"
)

// Receiver is the destination of a route. Akin stores objects in it, and expects no other service of it.
type Receiver interface {
	// Store sends an object as it is, or uncompressed if the receiver does not accept its transfer syntax.
	// [RetryLimit] tells whether an error concerns this object alone. Calls must come one at a time.
	Store(ctx context.Context, file []byte) error
	// Check tries the connection without storing anything, and says what it has found.
	Check(ctx context.Context) (detail string, err error)
}

// OpenReceiver returns the destination of a route, without contacting it.
func OpenReceiver(cfg *config.Route) Receiver {
	if cfg.IsDIMSE() {
		return newDIMSEReceiver(cfg)
	}
	client := &dicomweb.Client{URL: cfg.URL, HTTP: httpClient(&cfg.Credentials, cfg.TLS)}
	return dicomwebReceiver{archive: dicomwebArchive{Client: client}}
}

// unsendableError tells that a receiver or an archive will take no form of an object, until someone intervenes there.
type unsendableError struct{ error }

// uncompressed returns an object for a receiver that has refused its transfer syntax.
func uncompressed(object *dicomio.Object) ([]byte, error) {
	file, err := object.Uncompressed()
	if err != nil {
		const format = "the destination does not accept the transfer syntax %.64s, " +
			"and Akin cannot convert the image (%w); let the destination accept that transfer syntax"
		return nil, unsendableError{fmt.Errorf(format, object.TransferSyntax, err)}
	}
	return file, nil
}

// dicomwebReceiver takes objects by STOW-RS.
type dicomwebReceiver struct{ archive dicomwebArchive }

// Store implements [Receiver].
func (w dicomwebReceiver) Store(ctx context.Context, file []byte) error {
	refusal := w.stow(ctx, file)
	// A server may refuse a transfer syntax with either status (PS3.18 10.5.3.1).
	if !dicomweb.HasStatus(refusal, http.StatusConflict, http.StatusUnsupportedMediaType) {
		return refusal
	}
	object, err := dicomio.Parse(file)
	if err != nil || object.TransferSyntax == dicomio.ExplicitLittleEndian {
		return refusal
	}
	file, err = uncompressed(object)
	if err != nil {
		return err
	}
	return w.stow(ctx, file)
}

func (w dicomwebReceiver) stow(ctx context.Context, file []byte) error {
	err := w.archive.stow(ctx, file)
	if errors.Is(err, dicomweb.ErrUnconfirmed) {
		// A receiver need not answer a search, so its status of success has to do.
		return nil
	}
	return err
}

// Check implements [Receiver] by a search, which is the only harmless request that a DICOMweb service has.
func (w dicomwebReceiver) Check(ctx context.Context) (string, error) {
	err := w.archive.Ping(ctx)
	if dicomweb.HasStatus(err, http.StatusMethodNotAllowed, http.StatusNotImplemented) {
		return "answers, but not to a search, so only a first image can show that it stores", nil
	}
	return "answers", err
}
