package radiographs

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// studyTime is when a study was made, as far as its images say.
type studyTime struct {
	// date is YYYYMMDD, or "".
	date string
	// clock is HHMMSS, HHMM, HH or "".
	clock string
}

// clockDigits matches a TM value (PS3.5 table 6.2-1) up to its fraction of a second.
var clockDigits = regexp.MustCompile(`^(\d\d){1,3}`)

// studyTimeOf returns an image's StudyDate and StudyTime. The record has the time among the attributes for its reports.
func studyTimeOf(i *record.Instance) studyTime {
	studied := studyTime{date: i.StudyDate}
	subject, err := dicomio.Parse(i.Subject)
	if err != nil {
		return studied
	}
	// ACR-NEMA wrote a time with colons.
	studied.clock = clockDigits.FindString(strings.ReplaceAll(subject.Text(tag.StudyTime), ":", ""))
	return studied
}

// isBefore tells whether one study is known to be earlier than another.
func (t studyTime) isBefore(other studyTime) bool {
	if t.date == "" || other.date == "" {
		return false
	}
	if t.date != other.date {
		return t.date < other.date
	}
	digits := min(len(t.clock), len(other.clock))
	return t.clock[:digits] < other.clock[:digits]
}

// compare puts all studies in one order. What has no date or no time comes before what has.
func (t studyTime) compare(other studyTime) int {
	return cmp.Or(cmp.Compare(t.date, other.date), cmp.Compare(t.clock, other.clock))
}
