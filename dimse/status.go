package dimse

import "fmt"

// Status is the outcome of an operation (PS3.7 annex C).
type Status uint16

// The statuses of general use, and those of storage (PS3.4 table B.2-1).
const (
	Success               Status = 0x0000
	ProcessingFailure     Status = 0x0110
	NoSuchInstance        Status = 0x0112
	InvalidArgument       Status = 0x0115
	InvalidInstance       Status = 0x0117
	ClassInstanceConflict Status = 0x0119
	ClassNotSupported     Status = 0x0122
	NoSuchAction          Status = 0x0123
	UnrecognizedOperation Status = 0x0211
	ResourceLimitation    Status = 0x0213
	OutOfResources        Status = 0xA700
	DoesNotMatchClass     Status = 0xA900
	CannotUnderstand      Status = 0xC000
	Cancelled             Status = 0xFE00
)

// These statuses are only received. The first three are the warnings of PS3.7 annex C, and
// the others belong to C-FIND, C-MOVE and C-GET (PS3.4 C.4).
const (
	optionalAttributesUnsupported Status = 0x0001
	attributeListError            Status = 0x0107
	attributeValueOutOfRange      Status = 0x0116
	subOperationsImpossible       Status = 0xA702
	moveDestinationUnknown        Status = 0xA801
	pendingMatch                  Status = 0xFF00
	pendingWithUnsupportedKeys    Status = 0xFF01
)

// pending reports whether more responses to the same request will follow.
func (s Status) pending() bool { return s == pendingMatch || s == pendingWithUnsupportedKeys }

// Warning reports whether the operation was done, though not quite as asked.
func (s Status) Warning() bool {
	switch s {
	case optionalAttributesUnsupported, attributeListError, attributeValueOutOfRange:
		return true
	}
	return s>>12 == 0xB // each service has its own warnings in the range Bxxx
}

func (s Status) String() string {
	meaning := "failure"
	switch {
	case s == Success:
		meaning = "success"
	case s.Warning():
		meaning = "warning"
	case s == Cancelled:
		meaning = "ended early"
	case s == NoSuchInstance:
		meaning = "no such instance"
	case s == ClassInstanceConflict:
		meaning = "the instance is of another SOP class"
	case s == ResourceLimitation:
		meaning = "resource limitation"
	case s == ClassNotSupported:
		meaning = "SOP class not supported"
	case s == subOperationsImpossible:
		meaning = "unable to send the objects"
	case s == moveDestinationUnknown:
		meaning = "the move destination is unknown"
	// The rest are ranges: A7xx, A9xx and Cxxx.
	case s>>8 == OutOfResources>>8:
		meaning = "out of resources"
	case s>>8 == DoesNotMatchClass>>8:
		meaning = "does not match the SOP class"
	case s>>12 == CannotUnderstand>>12:
		meaning = "cannot understand or process"
	}
	return fmt.Sprintf("%04X (%s)", uint16(s), meaning)
}

// StatusError is an answer other than success. A [StoreFunc] returns one to choose its answer.
type StatusError struct {
	Status Status
	// Comment is the Error Comment, of which 64 characters are sent. Error leaves
	// it out, since a peer's may name a patient.
	Comment string
}

func (e *StatusError) Error() string { return "the DIMSE status is " + e.Status.String() }
