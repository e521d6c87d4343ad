package dimse

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// The elements of group 0000 (PS3.7 table E.1-1).
const (
	affectedClass     = 0x0002
	requestedClass    = 0x0003
	commandField      = 0x0100
	messageID         = 0x0110
	respondedTo       = 0x0120
	moveDestination   = 0x0600
	priority          = 0x0700
	dataSetType       = 0x0800
	statusCode        = 0x0900
	errorComment      = 0x0902
	affectedInstance  = 0x1000
	requestedInstance = 0x1001
	eventType         = 0x1002
	actionType        = 0x1008
	completedCount    = 0x1021
	moveOriginator    = 0x1030
)

// The values of commandField. A response has its request's, with responseBit.
const (
	cStore       = 0x0001
	cGet         = 0x0010
	cFind        = 0x0020
	cMove        = 0x0021
	cEcho        = 0x0030
	nEventReport = 0x0100
	nAction      = 0x0130
	cCancel      = 0x0FFF
	responseBit  = 0x8000
)

// These are values of dataSetType. Any value but noDataSet says that a data set follows the command.
const (
	noDataSet      = 0x0101
	dataSetFollows = 0x0001
)

// maxComment is the length of an Error Comment, whose value representation is LO.
const maxComment = 64

// command is a command set: the values of group 0000, by element. It is always in
// implicit VR little endian (PS3.7 6.3.1):
//
//	group (2) | element (2) | length (4) | value
type command map[uint16][]byte

func encodeUint16(n uint16) []byte { return binary.LittleEndian.AppendUint16(nil, n) }

// padded gives text an even length: a UID with a NUL, all else with a space.
func padded(text string, pad byte) []byte {
	if len(text)%2 == 1 {
		return append([]byte(text), pad)
	}
	return []byte(text)
}

// number returns an element of 16 bits, or 0 if it is absent or has another length.
func (c command) number(element uint16) uint16 {
	if len(c[element]) != 2 {
		return 0
	}
	return binary.LittleEndian.Uint16(c[element])
}

func (c command) text(element uint16) string { return unpad(c[element]) }

func (c command) hasDataSet() bool { return c.number(dataSetType) != noDataSet }

func (c command) status() Status { return Status(c.number(statusCode)) }

// failure returns the status of a response as a [*StatusError], or nil for success.
func (c command) failure() error {
	if c.status() == Success {
		return nil
	}
	return &StatusError{Status: c.status(), Comment: c.text(errorComment)}
}

// response returns the answer to a request.
func (c command) response(status Status, comment string) command {
	r := command{
		commandField: encodeUint16(c.number(commandField) | responseBit),
		respondedTo:  encodeUint16(c.number(messageID)),
		statusCode:   encodeUint16(uint16(status)),
	}
	// An N-ACTION-RQ calls its class and instance "requested", and its response calls them "affected".
	counterparts := map[uint16]uint16{affectedClass: requestedClass, affectedInstance: requestedInstance}
	for affected, requested := range counterparts {
		uid := cmp.Or(c.text(affected), c.text(requested))
		if uid != "" {
			r[affected] = padded(uid, 0)
		}
	}
	if comment != "" {
		r[errorComment] = padded(comment[:min(len(comment), maxComment)], ' ')
	}
	return r
}

// appendHeader appends the tag and length of an element in implicit VR little endian.
func appendHeader(data []byte, t tag.Tag, length uint32) []byte {
	data = binary.LittleEndian.AppendUint16(data, t.Group)
	data = binary.LittleEndian.AppendUint16(data, t.Element)
	return binary.LittleEndian.AppendUint32(data, length)
}

func appendElement(data []byte, t tag.Tag, value []byte) []byte {
	return append(appendHeader(data, t, uint32(len(value))), value...)
}

// encode returns the elements in ascending order, after the Command Group Length.
func (c command) encode() []byte {
	var data []byte
	for _, element := range slices.Sorted(maps.Keys(c)) {
		data = appendElement(data, tag.Tag{Element: element}, c[element])
	}
	groupLength := appendElement(nil, tag.Tag{}, binary.LittleEndian.AppendUint32(nil, uint32(len(data))))
	return append(groupLength, data...)
}

// parseCommand reads a command set. It ignores elements outside group 0000.
func parseCommand(data []byte) (command, error) {
	c := command{}
	for len(data) > 0 {
		if len(data) < 8 || int64(binary.LittleEndian.Uint32(data[4:])) > int64(len(data)-8) {
			return nil, violation("a command set is cut short")
		}
		end := 8 + binary.LittleEndian.Uint32(data[4:])
		group := binary.LittleEndian.Uint16(data)
		element := binary.LittleEndian.Uint16(data[2:])
		if group == 0 {
			c[element] = data[8:end]
		}
		data = data[end:]
	}
	// A response without a status must not pass for a success.
	isResponse := c.number(commandField)&responseBit != 0
	lacksStatus := isResponse && len(c[statusCode]) != 2
	if len(c[commandField]) != 2 || len(c[dataSetType]) != 2 || lacksStatus {
		return nil, violation("a command set lacks its Command Field, Data Set Type or Status")
	}
	return c, nil
}
