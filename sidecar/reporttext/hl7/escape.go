package hl7

import (
	"encoding/hex"
	"regexp"
	"strings"
)

var (
	// These match the commands of formatted text: those that end a line, those that make space, and all the rest.
	lineCommand    = regexp.MustCompile(`^\.(br|ce|sp ?\+?\d*)$`)
	spaceCommand   = regexp.MustCompile(`^\.sk ?\+?\d*$`)
	ignoredCommand = regexp.MustCompile(`^(H|N|Z\w*|\.fi|\.nf|\.(in|ti) ?[-+]?\d*)$`)

	hexadecimalData = regexp.MustCompile(`^X([[:xdigit:]]{2})+$`)
	charsetSwitch   = regexp.MustCompile(`^(C[[:xdigit:]]{4}|M[[:xdigit:]]{4,6})$`)
)

// unescape replaces the escape sequences of §2.7. An escape character that starts none of them stays as text.
func (s *syntax) unescape(escaped string) (string, error) {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(escaped, s.escape)
		text.WriteString(before)
		if !found {
			return text.String(), nil
		}
		sequence, rest, closed := strings.Cut(after, s.escape)
		if !closed {
			return text.String() + s.escape + after, nil
		}
		sequence, rest = s.withFurtherBytes(sequence, rest)
		meaning, known, err := s.meaningOf(sequence)
		if err != nil {
			return "", err
		}
		if known {
			text.WriteString(meaning)
			escaped = rest
		} else {
			text.WriteString(s.escape)
			escaped = after
		}
	}
}

// withFurtherBytes joins a hexadecimal sequence with those that follow it at once, since some senders escape each byte
// of a character by itself. It returns any other sequence, and the rest of the text, as they are.
func (s *syntax) withFurtherBytes(sequence, rest string) (string, string) {
	if !hexadecimalData.MatchString(sequence) {
		return sequence, rest
	}
	pieces := []string{sequence}
	for strings.HasPrefix(rest, s.escape) {
		next, after, closed := strings.Cut(rest[len(s.escape):], s.escape)
		if !closed || !hexadecimalData.MatchString(next) {
			break
		}
		pieces = append(pieces, next[len("X"):])
		rest = after
	}
	return strings.Join(pieces, ""), rest
}

// meaningOf returns the text that an escape sequence stands for.
func (s *syntax) meaningOf(sequence string) (meaning string, known bool, err error) {
	switch {
	case sequence == "F":
		return s.field, true, nil
	case sequence == "S":
		return s.component, true, nil
	case sequence == "T":
		return s.subcomponent, true, nil
	case sequence == "R":
		return s.repetition, true, nil
	case sequence == "E":
		return s.escape, true, nil
	case lineCommand.MatchString(sequence):
		return "\n", true, nil
	case spaceCommand.MatchString(sequence):
		return " ", true, nil
	case ignoredCommand.MatchString(sequence):
		return "", true, nil
	case hexadecimalData.MatchString(sequence):
		data, _ := hex.DecodeString(sequence[len("X"):])
		meaning, err = s.charset.decode(data)
		return meaning, true, err
	case charsetSwitch.MatchString(sequence):
		return "", true, faultf(DataTypeError, "the text switches its character set by an escape; send UTF-8")
	}
	return "", false, nil
}

// escaped returns a text as it is written in a field.
func (s *syntax) escaped(text string) string {
	sequence := func(code string) string { return s.escape + code + s.escape }
	return strings.NewReplacer(
		s.field, sequence("F"),
		s.component, sequence("S"),
		s.subcomponent, sequence("T"),
		s.repetition, sequence("R"),
		s.escape, sequence("E"),
	).Replace(text)
}
