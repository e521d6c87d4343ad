package archive

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
)

// Forever is the patience for a fault of the archive or the network, rather than of one object.
const Forever = math.MaxInt

// Patience returns how many attempts an operation that failed with err deserves
// while the archive answers pings.
func Patience(err error) int {
	const few, many = 4, 10 // with the usual back-off, about 7 seconds and 9 minutes
	if status, ok := errors.AsType[*dicomweb.StatusError](err); ok {
		switch status.Code {
		case http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests,
			http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusInsufficientStorage:
			return Forever
		case http.StatusInternalServerError:
			return many
		}
		return few
	}
	if refusal, ok := errors.AsType[*dimse.StatusError](err); ok {
		switch s := refusal.Status; {
		case s == 0xA702: // the archive could not send this object
			return many
		case s>>8 == dimse.OutOfResources>>8, s == 0xA801, s == 0x0124, s == 0x0213: // also: Akin is unknown to it, or not authorised
			return Forever
		case s == dimse.ProcessingFailure, s>>12 == dimse.CannotUnderstand>>12:
			return many
		}
		return few
	}
	_, rejected := errors.AsType[*dimse.RejectError](err)
	_, tooLarge := errors.AsType[codec.LimitError](err)
	_, network := errors.AsType[net.Error](err)
	switch {
	case tooLarge:
		return 1
	case errors.Is(err, ErrAbsent): // an event may be a moment ahead of its archive
		return few
	case network, rejected, errors.Is(err, context.Canceled), errors.Is(err, io.ErrUnexpectedEOF):
		return Forever
	}
	return many
}
