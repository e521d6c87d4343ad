package hl7

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Condition is an error code of table 0357.
type Condition int

// These are the conditions that Akin reports.
const (
	SegmentSequenceError    Condition = 100
	RequiredFieldMissing    Condition = 101
	DataTypeError           Condition = 102
	TableValueNotFound      Condition = 103
	UnsupportedMessageType  Condition = 200
	UnsupportedEventCode    Condition = 201
	UnsupportedProcessingID Condition = 202
	UnsupportedVersionID    Condition = 203
	UnknownKeyIdentifier    Condition = 204
	InternalError           Condition = 207
)

// Fault is why a message is refused. Its text is for the sender and the log, and never quotes the message.
type Fault struct {
	Condition Condition
	Reason    string
}

func (f *Fault) Error() string { return f.Reason }

func faultf(condition Condition, format string, args ...any) error {
	return &Fault{Condition: condition, Reason: fmt.Sprintf(format, args...)}
}

// FaultOf returns the fault that the sender is told for an error. It says nothing of an error that is Akin's own.
func FaultOf(err error) *Fault {
	if fault, isFault := errors.AsType[*Fault](err); isFault {
		return fault
	}
	return &Fault{Condition: InternalError, Reason: "Akin could not store the message; send it again"}
}

// ackCode returns MSA-1 for the outcome of a message, or "" if the sender has asked for no answer (§2.9.2, §2.9.3).
func ackCode(header Segment, fault *Fault) string {
	unsupported := fault != nil && UnsupportedMessageType <= fault.Condition && fault.Condition <= UnsupportedVersionID
	isAskedFor := func(field int) bool {
		// The values are those of table 0155.
		when := header.Get(field, 1)
		return when == "AL" || (when == "SU" && fault == nil) || (when == "ER" && fault != nil)
	}

	if isAskedFor(mshAcceptAckType) {
		switch {
		case fault == nil:
			return "CA"
		case unsupported:
			return "CR"
		}
		return "CE"
	}

	isOriginalMode := header.raw(mshAcceptAckType) == "" && header.raw(mshApplicationAckType) == ""
	switch {
	case !isOriginalMode && !isAskedFor(mshApplicationAckType):
		return ""
	case fault == nil:
		return "AA"
	case unsupported || fault.Condition == InternalError:
		return "AR"
	}
	return "AE"
}

// acknowledgement returns the answer to a message, or nil if none is wanted. The message may be broken or cut short.
func acknowledgement(message []byte, outcome error) []byte {
	header, err := readHeader(trimStart(message))
	if err != nil {
		header, _ = readHeader([]byte(`MSH|^~\&`))
	}
	var fault *Fault
	if outcome != nil {
		fault = FaultOf(outcome)
	}
	code := ackCode(header, fault)
	if code == "" {
		return nil
	}

	s := header.syntax
	version := cmp.Or(header.raw(mshVersion), "2.5")
	const controlIDLength = 20
	// The separator is MSH-1, so each field stands one place before its number.
	msh := make([]string, mshCharset)
	set := func(field int, value string) { msh[field-1] = value }
	msh[0] = "MSH"
	set(mshEncodingCharacters, header.raw(mshEncodingCharacters))
	set(mshSendingApplication, cmp.Or(header.raw(mshReceivingApplication), "AKIN"))
	set(mshSendingFacility, header.raw(mshReceivingFacility))
	set(mshReceivingApplication, header.raw(mshSendingApplication))
	set(mshReceivingFacility, header.raw(mshSendingFacility))
	set(mshTime, time.Now().Format("20060102150405-0700"))
	set(mshType, "ACK"+s.component+s.escaped(header.Get(mshType, 2))+s.component+"ACK")
	set(mshControlID, rand.Text()[:controlIDLength])
	set(mshProcessingID, cmp.Or(header.raw(mshProcessingID), "P"))
	set(mshVersion, version)
	set(mshCharset, header.raw(mshCharset))

	segments := [][]string{msh, {"MSA", code, header.raw(mshControlID)}}
	if fault != nil {
		reason := s.escaped(fault.Reason)
		condition := strconv.Itoa(int(fault.Condition))
		// Up to version 2.4 a sender reads MSA-3 and ERR-1. From 2.5 it reads ERR-3, ERR-4 and ERR-8.
		segments[1] = append(segments[1], reason)
		oldCode := strings.Repeat(s.component, 3) + condition
		newCode := condition + s.component + s.component + "HL70357"
		segments = append(segments, []string{"ERR", oldCode, "", newCode, "E", "", "", "", reason})
	}
	var answer []byte
	for _, fields := range segments {
		line := strings.TrimRight(strings.Join(fields, s.field), s.field)
		if fields[0] == "MSA" {
			// MSA-2 is required, so it keeps its place even where the message had no control ID.
			line = strings.Join(fields, s.field)
		}
		answer = append(answer, line+"\r"...)
	}
	return answer
}
