package cohorts

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"example.com/akin/dicomio"
)

// A patient's dates are all moved back by one number of days within these bounds.
const (
	leastShiftDays = 30
	mostShiftDays  = 730
)

// dicomDateLayout is how DICOM writes a date.
const dicomDateLayout = "20060102"

// pseudonyms derives what stands for each identifier from a secret key. Researchers join exports of different years
// by these values, so the derivations must never change.
type pseudonyms struct{ key []byte }

// patientPseudonym has 96 bits, so that no two patients share one.
type patientPseudonym [12]byte

// String starts with a letter, so that a spreadsheet never takes it for a number.
func (p patientPseudonym) String() string { return fmt.Sprintf("P%X", p[:]) }

// digest returns the HMAC of a value. The purpose keeps the digests of one value for different uses unrelated.
func (p pseudonyms) digest(purpose, value string) []byte {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(purpose + "\x00" + value))
	return mac.Sum(nil)
}

func (p pseudonyms) ofPatient(patientKey string) patientPseudonym {
	return patientPseudonym(p.digest("patient", patientKey))
}

// ofUID returns a valid UID below the root 2.25 (PS3.5 B.2).
func (p pseudonyms) ofUID(uid string) string {
	if uid == "" {
		return ""
	}
	return dicomio.DerivedUID("pseudonym", string(p.digest("uid", uid)))
}

// ofStation tells the stations apart without their names, which often hold a place.
func (p pseudonyms) ofStation(name string) string {
	if name == "" {
		return ""
	}
	const length = 6
	return fmt.Sprintf("S%X", p.digest("station", name)[:length])
}

// shift moves a date, YYYYMMDD, back by the patient's number of days. It returns "" for what is no date.
func (p pseudonyms) shift(patientKey, date string) string {
	day, err := time.Parse(dicomDateLayout, date)
	if err != nil {
		return ""
	}
	random := binary.BigEndian.Uint64(p.digest("date shift", patientKey))
	days := leastShiftDays + int(random%(mostShiftDays-leastShiftDays+1))
	shifted := day.AddDate(0, 0, -days)
	if shifted.Year() < 1 {
		// Some devices write the year 1 for an unknown date.
		return ""
	}
	return shifted.Format(dicomDateLayout)
}
