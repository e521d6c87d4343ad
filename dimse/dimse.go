// Package dimse speaks the DICOM network protocol: the upper layer of PS3.8 and
// the composite services of PS3.7, with storage commitment in both roles.
//
// A [Server] answers C-ECHO and C-STORE. An [Association], made by [Dialer.Dial],
// asks for C-ECHO, C-STORE, C-FIND, C-MOVE and C-GET, one at a time. Objects are
// streamed, so the memory of an association does not depend on their size, and
// no length that a peer declares is allocated unchecked.
//
// A failure is a [*StatusError], after which the association is still usable, or a
// [*RejectError], an [*AbortError], a [ProtocolError] or the connection's own
// error, after which it is closed.
//
// It is written here because grailbio's go-netdicom is no longer maintained, and no other Go module was available.
package dimse

import (
	"errors"
	"fmt"
	"strings"
)

// The SOP classes of the services other than storage (PS3.4 A.4 and C.6.2).
const (
	Verification  = "1.2.840.10008.1.1"
	StudyRootFind = "1.2.840.10008.5.1.4.1.2.2.1"
	StudyRootMove = "1.2.840.10008.5.1.4.1.2.2.2"
	StudyRootGet  = "1.2.840.10008.5.1.4.1.2.2.3"
)

// ErrNotAccepted reports that the peer accepted no presentation context for a request.
var ErrNotAccepted = errors.New("the peer accepted no presentation context")

// ValidAETitle reports whether a title has 1 to 16 printable ASCII characters, with
// no backslash and no space at either end (PS3.5 table 6.2-1).
func ValidAETitle(title string) bool {
	if title == "" || len(title) > titleSize || title != strings.TrimSpace(title) {
		return false
	}
	forbidden := func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }
	return !strings.ContainsFunc(title, forbidden)
}

// ProtocolError tells how a peer broke the protocol.
type ProtocolError string

func (e ProtocolError) Error() string {
	return "the peer broke the DICOM protocol: " + string(e)
}

func violation(format string, args ...any) error {
	return ProtocolError(fmt.Sprintf(format, args...))
}

// RejectError is an A-ASSOCIATE-RJ (PS3.8 table 9-21).
type RejectError struct{ Result, Source, Reason byte }

// The rejections that a [Server] gives.
var (
	rejectContext = RejectError{Result: 1, Source: 1, Reason: 2}
	rejectCalling = RejectError{Result: 1, Source: 1, Reason: 3}
	rejectCalled  = RejectError{Result: 1, Source: 1, Reason: 7}
	rejectVersion = RejectError{Result: 1, Source: 2, Reason: 2}
	rejectBusy    = RejectError{Result: 2, Source: 3, Reason: 2}
)

// rejectReasons gives the words for each pair of a source and a reason.
var rejectReasons = map[[2]byte]string{
	{1, 2}: "the application context is not supported",
	{1, 3}: "the calling AE title is not recognised",
	{1, 7}: "the called AE title is not recognised",
	{2, 2}: "the protocol version is not supported",
	{3, 1}: "temporary congestion",
	{3, 2}: "too many associations",
}

func (e *RejectError) Error() string {
	reason, ok := rejectReasons[[2]byte{e.Source, e.Reason}]
	if !ok {
		reason = "no reason given"
	}
	return "the association was rejected: " + reason
}

// AbortError is an A-ABORT from the peer (PS3.8 table 9-26).
type AbortError struct{ Source, Reason byte }

func (e *AbortError) Error() string {
	return fmt.Sprintf("the peer aborted the association (source %d, reason %d)", e.Source, e.Reason)
}
