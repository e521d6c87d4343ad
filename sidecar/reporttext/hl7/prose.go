package hl7

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file makes the text of a report from its OBX segments.

// hasProse tells whether an OBX has a part of the report. IHE sends the study's UID as text too, with DICOM's code.
func hasProse(obx Segment) bool {
	const studyCode = "113014"
	valueType := strings.ToUpper(obx.Get(obxType, 1))
	// Some senders state the type only on the first line.
	isUntyped := valueType == "" && obx.raw(obxValue) != ""
	isText := isUntyped || slices.Contains([]string{"TX", "FT", "ST"}, valueType)
	return isText && obx.Get(obxIdentifier, 1) != studyCode
}

// isAddendum tells whether an OBX adds to a report, by its status or by the suffix ADT of its identifier (§7.2.3).
func isAddendum(obx Segment) bool {
	identifiers := obx.Values(obxIdentifier)
	return obx.Get(obxStatus, 1) == "B" || (len(identifiers) > 0 && identifiers[0].Get(1, 2) == "ADT")
}

// markup matches the start of a document in RTF or HTML.
var markup = regexp.MustCompile(`(?im)^ *(\{\\rtf|<html|<!doctype html)`)

// proseOf returns the text of some observations. If OBX-3 gives them different names, each name heads its lines,
// because a value such as "None" says nothing without it.
func proseOf(observations []Segment) (string, error) {
	nameOf := func(obx Segment) string { return obx.Get(obxIdentifier, 2) }
	var name string
	hasSections := slices.ContainsFunc(observations, func(obx Segment) bool {
		return nameOf(obx) != "" && nameOf(obx) != nameOf(observations[0])
	})
	var all []string
	for _, obx := range observations {
		lines, err := linesOf(obx)
		if err != nil {
			return "", err
		}
		text := strings.Join(lines, "\n")
		if markup.MatchString(text) {
			return "", faultf(DataTypeError, "the report is in RTF or HTML; send plain text")
		}
		if hasSections && nameOf(obx) != name && strings.TrimSpace(text) != "" {
			name = nameOf(obx)
			text = headed(name, text)
		}
		all = append(all, text)
	}
	return cleanText(strings.Join(all, "\n")), nil
}

// headed puts a name before a text, unless the text starts with it.
func headed(name, text string) string {
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), strings.ToLower(name)) {
		return text
	}
	return name + ": " + text
}

// linesOf returns a line for each repetition of OBX-5, or one empty line.
func linesOf(obx Segment) ([]string, error) {
	// A field separator in the text puts the rest of it where the units belong, and pushes the status out of its place.
	if obx.raw(obxUnits) != "" && obx.raw(obxStatus) == "" {
		return nil, faultf(DataTypeError, "a text has units and no OBX-11; a field separator in a text must be escaped")
	}
	values := obx.Values(obxValue)
	lines := make([]string, max(1, len(values)))
	for n, value := range values {
		line, err := value.Text()
		if err != nil {
			return nil, err
		}
		lines[n] = line
	}
	return lines, nil
}

// cleanText ends every line with a line feed, and drops the other control characters.
func cleanText(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(text)
	dropControl := func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return -1
		}
		return r
	}
	return strings.TrimSpace(strings.Map(dropControl, text))
}
