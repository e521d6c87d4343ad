package record

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Filing is what a person says, at import, of whose a file is and when it was taken. Any part may be "".
// It is stored as JSON.
type Filing struct {
	PatientID string `json:"patient_id,omitempty"`
	// Visit is any name or number that tells one of the patient's examinations from the others.
	Visit string `json:"visit,omitempty"`
	// Date is YYYYMMDD.
	Date string `json:"date,omitempty"`
}

// maxFilingText is the length of a long string, such as a patient ID (PS3.5 table 6.2-1).
const maxFilingText = 64

// Check returns why a filing cannot be used, or nil.
func (f Filing) Check() error {
	if f.Visit != "" && f.PatientID == "" {
		return errors.New("a visit needs its patient")
	}
	isForbidden := func(r rune) bool { return unicode.IsControl(r) || string(r) == keySeparator }
	for _, text := range []string{f.PatientID, f.Visit} {
		switch {
		case strings.ContainsRune(text, utf8.RuneError):
			return fmt.Errorf(`%.20q is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"`, text)
		case utf8.RuneCountInString(text) > maxFilingText:
			return fmt.Errorf("%.20q… is longer than %d characters", text, maxFilingText)
		case strings.ContainsFunc(text, isForbidden):
			return fmt.Errorf("%q has a backslash or a control character", text)
		}
	}
	return nil
}

// Over returns the filing with each empty part taken from an earlier one.
func (f Filing) Over(earlier Filing) Filing {
	return Filing{
		PatientID: cmp.Or(f.PatientID, earlier.PatientID),
		Visit:     cmp.Or(f.Visit, earlier.Visit),
		Date:      cmp.Or(f.Date, earlier.Date),
	}
}

// VisitKey is the same for all the files of one visit. The date stands in for a visit that has no name.
// It is "" if the filing does not tell the visit.
func (f Filing) VisitKey() string {
	switch {
	case f.PatientID == "":
		return ""
	case f.Visit != "":
		return f.PatientID + keySeparator + "visit " + strings.ToLower(f.Visit)
	case f.Date != "":
		return f.PatientID + keySeparator + "date " + f.Date
	}
	return ""
}

// Contradicts tells that two filings name different patients or visits. An empty part contradicts nothing.
func (f Filing) Contradicts(other Filing) bool {
	own := f.Over(other)
	others := other.Over(f)
	return own.PatientID != others.PatientID || own.VisitKey() != others.VisitKey()
}
