package catalogue

import (
	"cmp"
	"regexp"
	"strings"

	"example.com/akin/sidecar/record"
)

// StudyTime is when a study was made, as far as its images say.
type StudyTime struct {
	// Date is YYYYMMDD, or "".
	Date string
	// Clock is HHMMSS, HHMM, HH or "".
	Clock string
}

// clockDigits matches a TM value (PS3.5 table 6.2-1) up to its fraction of a second.
var clockDigits = regexp.MustCompile(`^(\d\d){1,3}`)

// StudyTimeOf returns an image's StudyDate and StudyTime.
func StudyTimeOf(i *record.Instance) StudyTime {
	header := headerOf(i)
	// ACR-NEMA wrote a time with colons.
	withoutColons := strings.ReplaceAll(header.Time, ":", "")
	return StudyTime{Date: header.Date, Clock: clockDigits.FindString(withoutColons)}
}

// IsBefore tells whether one study is known to be earlier than another.
func (t StudyTime) IsBefore(other StudyTime) bool {
	if t.Date == "" || other.Date == "" {
		return false
	}
	if t.Date != other.Date {
		return t.Date < other.Date
	}
	digits := min(len(t.Clock), len(other.Clock))
	return t.Clock[:digits] < other.Clock[:digits]
}

// Compare puts all studies in one order. What has no date or no time comes before what has.
func (t StudyTime) Compare(other StudyTime) int {
	return cmp.Or(cmp.Compare(t.Date, other.Date), cmp.Compare(t.Clock, other.Clock))
}
