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

// Forever is the retry limit for a fault of the archive or the network, rather than of one object.
const Forever = math.MaxInt

// The retry limits for a fault that may lie with one object.
const (
	fewAttempts  = 4  // about 7 seconds with the usual back-off
	manyAttempts = 10 // about 9 minutes
)

// These are statuses of DIMSE responses (PS3.7 C and PS3.4 C.4.2.1.5).
const (
	statusNotAuthorized          = 0x0124
	statusResourceLimitation     = 0x0213
	statusSubOperationsFailed    = 0xA702 // The archive could not send this object.
	statusMoveDestinationUnknown = 0xA801
)

// RetryLimit returns the retry limit for an operation that failed with err: how many attempts
// to make in all while the archive answers pings.
func RetryLimit(err error) int {
	if status, ok := errors.AsType[*dicomweb.StatusError](err); ok {
		if isOutOfResources(dimse.Status(status.FailureReason)) {
			return Forever
		}
		return httpRetryLimit(status.Code)
	}
	if refusal, ok := errors.AsType[*dimse.StatusError](err); ok {
		return dimseRetryLimit(refusal.Status)
	}
	_, rejected := errors.AsType[*dimse.RejectError](err)
	_, tooLarge := errors.AsType[codec.LimitError](err)
	_, network := errors.AsType[net.Error](err)
	_, unsendable := errors.AsType[unsendableError](err)
	_, unreached := errors.AsType[unreachedError](err)
	switch {
	case tooLarge, unsendable:
		return 1
	case errors.Is(err, ErrAbsent):
		// An event may arrive a moment before the archive can serve its instance.
		return fewAttempts
	case network, rejected, unreached, errors.Is(err, context.Canceled), errors.Is(err, io.ErrUnexpectedEOF):
		return Forever
	}
	return manyAttempts
}

func httpRetryLimit(statusCode int) int {
	switch statusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusInsufficientStorage:
		return Forever
	case http.StatusInternalServerError:
		return manyAttempts
	}
	return fewAttempts
}

func dimseRetryLimit(status dimse.Status) int {
	switch {
	case status == statusSubOperationsFailed:
		// This is in the range of "out of resources", but concerns only one object.
		return manyAttempts
	case isOutOfResources(status), status == statusResourceLimitation:
		return Forever
	case status == statusMoveDestinationUnknown, status == statusNotAuthorized:
		return Forever
	case status == dimse.ProcessingFailure, isCannotUnderstand(status):
		return manyAttempts
	}
	return fewAttempts
}

// isOutOfResources reports whether a status is in the range A7xx, and has the meaning that the standard gives that.
func isOutOfResources(status dimse.Status) bool {
	return status&0xFF00 == dimse.OutOfResources && !isPermanentRefusal(status)
}

// isCannotUnderstand reports whether a status is in the range Cxxx.
func isCannotUnderstand(status dimse.Status) bool { return status&0xF000 == dimse.CannotUnderstand }

// isOutage reports whether err is a fault of the archive or the network, so that other requests would fail too.
func isOutage(err error) bool { return err != nil && RetryLimit(err) == Forever }

// isTransient reports whether err is an outage that should pass by itself. A refusal of Akin's account is not one,
// since the account may be allowed to store and nothing else.
func isTransient(err error) bool {
	return isOutage(err) && !dicomweb.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}
