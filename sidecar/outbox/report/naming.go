package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/record"
)

// This file has the words by which a reader tells which image a report is about, and which version it is.

// ImageName is how a viewer lists an image. Any part may be missing.
type ImageName struct {
	record.Numbers
	SeriesDescription string `json:"series_description,omitempty"`
}

// NameOf returns the name of an image in the catalogue.
func NameOf(i *record.Instance) ImageName {
	return ImageName{Numbers: i.Numbers, SeriesDescription: i.Header.SeriesDescription}
}

const (
	// maxDescription is the length of the value representation LO (PS3.5 table 6.2-1).
	maxDescription = 64
	disclaimer     = "; not diagnosis"
	// leastImageDescription is the shortest piece of an image's description that is worth showing.
	leastImageDescription = 8
	// digitsOfUID is how much of its UID names an image that has no numbers.
	digitsOfUID = 6
)

// seriesDescription returns a text such as "Akin S2/I1 v3: Chest Frontal PA; not diagnosis".
// The image and the version come first, as a viewer's list shows only about 24 characters.
func seriesDescription(content Content, place Place, imageUID string) string {
	const room = maxDescription - len(disclaimer)
	start := fmt.Sprintf("Akin %s v%d: ", place.Image.short(imageUID), place.Number)
	text := shorten(asLine(start+content.inWords(room-len(start))), room)
	if content.Topic() == record.TagTopic {
		// An archive is queried by these words. The description of the image would make a hand whose header says "Chest"
		// answer a query for chests.
		return text + disclaimer
	}

	described := asLine(place.Image.SeriesDescription)
	left := room - len(text) - len(" []")
	if described != "" && left >= min(len(described), leastImageDescription) {
		text += " [" + shorten(described, left) + "]"
	}
	return text + disclaimer
}

// short returns the numbers of an image, as in "S2/I1", or else the end of its UID.
func (n ImageName) short(uid string) string {
	if n.Numbers == (record.Numbers{}) {
		return "UID.." + uid[max(0, len(uid)-digitsOfUID):]
	}
	return "S" + cmp.Or(n.Series, "?") + "/I" + cmp.Or(n.Instance, "?")
}

// long returns all that is known of how to find an image.
func (n ImageName) long(uid string) string {
	var parts []string
	if n.Series != "" {
		parts = append(parts, "series "+n.Series)
	}
	if n.Instance != "" {
		parts = append(parts, "image "+n.Instance)
	}
	described := asLine(n.SeriesDescription)
	if described != "" {
		parts = append(parts, `"`+described+`"`)
	}
	return strings.Join(append(parts, "UID "+uid), ", ")
}

// notes returns the lines with which a report's text begins.
func notes(place Place, imageUID string) []sr.Note {
	version := fmt.Sprintf("%d.", place.Number)
	if len(place.Predecessors) > 0 {
		version += " It supersedes the earlier versions."
	}
	version += " If the study has a higher version for this UID, that one is in force."
	return []sr.Note{
		{Name: private("ABOUT", "About"), Text: place.Image.long(imageUID)},
		{Name: private("VERSION", "Version"), Text: version},
		{Name: private("PURPOSE", "Purpose"), Text: "For cataloguing, not diagnosis."},
	}
}

// asLine turns what a description may not hold into spaces. A caret divides the parts of a person's name.
func asLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\\' || r == '^'
	})
	return strings.Join(words, " ")
}

// shorten cuts a text to a number of bytes, since some archives count those and not characters.
func shorten(text string, bytes int) string {
	const ellipsis = ".."
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes-len(ellipsis)], "") + ellipsis
}
