package hl7

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds where the segments of a message end.

var segmentName = regexp.MustCompile(`^[A-Z][A-Z0-9]{2}$`)

// usualSegments are those that an ORU^R01 may have, and the one that continues another.
var usualSegments = strings.Fields(`MSH SFT UAC PID PD1 PRT NTE NK1 ARV PV1 PV2 ORC OBR TQ1 TQ2 CTD OBX FT1 CTI SPM DSC
	ADD`)

// startsUsualSegment tells whether a line starts as one of the [usualSegments] does, or as a site's own Z segment.
func (s *syntax) startsUsualSegment(line string) bool {
	name, _, hasFields := strings.Cut(line, s.field)
	return hasFields && segmentName.MatchString(name) && (name[0] == 'Z' || slices.Contains(usualSegments, name))
}

// lines cuts a message into its segments, each of which should end in a carriage return.
//
// A message that has been through a text file may have line feeds in place of some or all of those. Where it has both,
// a line feed ends a segment only if another plainly follows, since it may also be a line break in a text.
func (s *syntax) lines(text string) []string {
	if !strings.Contains(strings.TrimSpace(text), "\r") {
		return strings.Split(text, "\n")
	}
	var lines []string
	for block := range strings.SplitSeq(text, "\r") {
		start, end := 0, 0
		for line := range strings.Lines(block) {
			if s.startsUsualSegment(line) {
				lines = append(lines, block[start:end])
				start = end
			}
			end += len(line)
		}
		lines = append(lines, block[start:])
	}
	return lines
}

// joinContinued puts the content of each ADD segment at the end of the segment that it continues (§2.10.2).
func (s *syntax) joinContinued(lines []string) []string {
	var segments [][]string
	for _, line := range lines {
		line = strings.Trim(line, "\r\n")
		more, continues := strings.CutPrefix(line, "ADD"+s.field)
		switch {
		case strings.TrimSpace(line) == "":
		case continues && len(segments) > 0:
			last := len(segments) - 1
			segments[last] = append(segments[last], more)
		default:
			segments = append(segments, []string{line})
		}
	}
	joined := make([]string, len(segments))
	for n, pieces := range segments {
		joined[n] = strings.Join(pieces, "")
	}
	return joined
}

// segments returns the segments of a decoded message. It refuses one of which only a part would be read.
func (s *syntax) segments(text string) ([]Segment, error) {
	var segments []Segment
	var previous Segment
	for n, line := range s.joinContinued(s.lines(text)) {
		segment := s.split(line)
		// A line of a report, such as "ACL", can look like the name of a segment.
		stopsInText := previous.Name() == "OBX" && len(previous.fields) == obxValue+1
		switch {
		case !segmentName.MatchString(segment.Name()), stopsInText && !s.startsUsualSegment(line):
			return nil, faultf(SegmentSequenceError, "segment %d has no name; a line break in a text must be escaped", n+1)
		case segment.Name() == "MSH" && n > 0:
			return nil, faultf(SegmentSequenceError, "the block has more than one message")
		case segment.Name() == "DSC" && segment.raw(1) != "":
			return nil, faultf(SegmentSequenceError, "DSC says that the message goes on in another; send it whole")
		}
		segments = append(segments, segment)
		previous = segment
	}
	return segments, nil
}
