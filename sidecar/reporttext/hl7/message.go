// Package hl7 receives radiology reports as HL7 version 2 messages over MLLP.
//
// It has as much of the standard as that takes: the framing, the encoding rules and the acknowledgements of chapter 2,
// and the message ORU^R01 of chapter 7. Section numbers are those of version 2.5. It knows no database.
//
// It is written here because no Go module for HL7 was available, and Akin reads only one type of message.
package hl7

import (
	"bytes"
	"regexp"
	"strings"
)

// Message is a parsed message.
type Message struct {
	// Segments starts with MSH.
	Segments []Segment
}

// Header returns the segment MSH.
func (m *Message) Header() Segment { return m.Segments[0] }

// Segment is one line of a message. The zero value has only empty fields.
type Segment struct {
	// fields has the segment's name at 0, and each field at its number. They are still escaped.
	fields []string
	syntax *syntax
}

// syntax is what MSH-1, MSH-2 and MSH-18 say of how the message is written.
type syntax struct {
	field, component, repetition, escape, subcomponent string
	charset                                            charset
}

// These are the numbers of the fields of MSH that are read.
const (
	mshEncodingCharacters   = 2
	mshSendingApplication   = 3
	mshSendingFacility      = 4
	mshReceivingApplication = 5
	mshReceivingFacility    = 6
	mshTime                 = 7
	mshType                 = 9
	mshControlID            = 10
	mshProcessingID         = 11
	mshVersion              = 12
	mshAcceptAckType        = 15
	mshApplicationAckType   = 16
	mshCharset              = 18
)

// headerStart matches MSH-1 and MSH-2. From version 2.7, MSH-2 may have a fifth character.
var headerStart = regexp.MustCompile(`^MSH([[:punct:]])([[:punct:]])([[:punct:]])([[:punct:]])([[:punct:]])`)

// readHeader returns the segment MSH with its bytes as they were sent, whatever their character set.
func readHeader(data []byte) (Segment, error) {
	line := data
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
		line = data[:end]
	}
	found := headerStart.FindStringSubmatch(string(line))
	if found == nil {
		return Segment{}, faultf(SegmentSequenceError, "the message does not start with MSH and its five delimiters")
	}
	delimiters := found[1:]
	for _, delimiter := range delimiters {
		if strings.Count(strings.Join(delimiters, ""), delimiter) > 1 {
			return Segment{}, faultf(SegmentSequenceError, "MSH-1 and MSH-2 do not have five different delimiters")
		}
	}
	s := &syntax{field: found[1], component: found[2], repetition: found[3], escape: found[4], subcomponent: found[5]}
	return s.split(string(line)), nil
}

func (s *syntax) split(line string) Segment {
	fields := strings.Split(line, s.field)
	if fields[0] == "MSH" {
		// The separator itself is MSH-1.
		fields = append([]string{"MSH", s.field}, fields[1:]...)
	}
	return Segment{fields: fields, syntax: s}
}

// trimStart drops a byte order mark and blank lines, which some senders put before MSH.
func trimStart(data []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(data, []byte("\ufeff")), " \r\n")
}

// Parse reads one message. If MSH-18 is empty, the character set is the one that defaultCharset names.
// The error is a [*Fault].
func Parse(data []byte, defaultCharset string) (*Message, error) {
	data = trimStart(data)
	header, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	s := header.syntax
	s.charset, err = charsetOf(header, defaultCharset)
	if err != nil {
		return nil, err
	}
	// The text is decoded before it is split, since in some sets a character's second byte may equal a delimiter.
	text, err := s.charset.decode(data)
	if err != nil {
		return nil, err
	}
	segments, err := s.segments(text)
	if err != nil {
		return nil, err
	}
	return &Message{Segments: segments}, nil
}

// Name returns the segment's three letters.
func (s Segment) Name() string { return s.raw(0) }

// raw returns a field as it is written. The null value, two double quotes, counts as empty.
func (s Segment) raw(field int) string {
	if field >= len(s.fields) || s.fields[field] == `""` {
		return ""
	}
	return s.fields[field]
}

// Value is one repetition of a field.
type Value struct {
	escaped string
	syntax  *syntax
}

// Values returns the repetitions of a field.
func (s Segment) Values(field int) []Value {
	if s.raw(field) == "" {
		return nil
	}
	var values []Value
	for escaped := range strings.SplitSeq(s.raw(field), s.syntax.repetition) {
		values = append(values, Value{escaped: escaped, syntax: s.syntax})
	}
	return values
}

// Get returns a component of the first repetition of a field. Both count from 1.
func (s Segment) Get(field, component int) string {
	values := s.Values(field)
	if len(values) == 0 {
		return ""
	}
	return values[0].Get(component, 1)
}

// Get returns a subcomponent, without its escapes and the spaces round it. Both numbers count from 1.
func (v Value) Get(component, subcomponent int) string {
	escaped := nth(nth(v.escaped, v.syntax.component, component), v.syntax.subcomponent, subcomponent)
	if escaped == `""` {
		return ""
	}
	text, err := v.syntax.unescape(escaped)
	if err != nil {
		// An identifier that keeps its escape sequence matches no other.
		return escaped
	}
	return strings.TrimSpace(text)
}

// Text returns a value of a type that has no components. A delimiter that the sender has not escaped stays as text.
func (v Value) Text() (string, error) {
	// Early versions end a line of formatted text with the component separator and a command.
	command := v.syntax.escape + "."
	return v.syntax.unescape(strings.ReplaceAll(v.escaped, v.syntax.component+command, command))
}

func nth(text, separator string, n int) string {
	parts := strings.SplitN(text, separator, n+1)
	if n > len(parts) {
		return ""
	}
	return parts[n-1]
}
