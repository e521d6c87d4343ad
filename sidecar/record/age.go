package record

import (
	"regexp"
	"strconv"
)

// Unknown is the age of a patient whose age is not known, and the confidence of an image that has no tag.
const Unknown = -1

// MaxAge is the greatest age that is believed. A greater one comes from a made-up birth date, such as 1850.
const MaxAge = 120

// agePattern matches an Age String (PS3.5 table 6.2-1). Devices also leave out the leading zeros, or the Y.
var agePattern = regexp.MustCompile(`^(\d{1,3}) ?([DWMY]?)$`)

// unitsPerYear has the units of an Age String.
var unitsPerYear = map[string]int{"D": 365, "W": 52, "M": 12, "Y": 1, "": 1}

// Age returns the patient's age at the study in completed years, or [Unknown].
// PatientAge comes first, because de-identification keeps it and replaces the birth date.
func (i *Instance) Age() int {
	age := statedAge(i.Attributes[ageAttribute])
	if age == Unknown {
		age = yearsBetween(i.Patient.BirthDate, i.StudyDate)
	}
	if age > MaxAge {
		return Unknown
	}
	return age
}

// statedAge returns the years in a value of PatientAge, or [Unknown].
func statedAge(value string) int {
	parts := agePattern.FindStringSubmatch(value)
	if parts == nil {
		return Unknown
	}
	number, _ := strconv.Atoi(parts[1])
	perYear := unitsPerYear[parts[2]]
	if number == 0 && perYear == 1 {
		// Devices write 000Y where they know no age. They give an infant's in days, weeks or months.
		return Unknown
	}
	return number / perYear
}

// yearsBetween returns the completed years from one date to a later one, or [Unknown]. Both are YYYYMMDD.
func yearsBetween(first, last string) int {
	from, fromErr := strconv.Atoi(first)
	to, toErr := strconv.Atoi(last)
	if fromErr != nil || toErr != nil || to < from {
		return Unknown
	}
	// As numbers, two dates that are a year apart differ by this much.
	const year = 10_000
	return (to - from) / year
}
