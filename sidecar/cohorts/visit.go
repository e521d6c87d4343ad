package cohorts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// visit is what a record keeps of the patient and the study among the attributes for its reports.
type visit struct {
	sex, accessionNumber string
	age                  *int
}

func visitOf(i *record.Instance) visit {
	var subject dicomio.Dataset
	parsed, err := dicomio.Parse(i.Subject)
	if err == nil {
		subject = parsed.Dataset
	}
	v := visit{accessionNumber: subject.Text(tag.AccessionNumber)}
	sex := strings.ToUpper(subject.Text(tag.PatientSex))
	if slices.Contains([]string{"F", "M", "O"}, sex) {
		v.sex = sex
	}

	stated, statedErr := strconv.Atoi(strings.TrimSuffix(subject.Text(tag.PatientAge), "Y"))
	born, bornErr := strconv.Atoi(i.Patient.BirthDate)
	studied, studiedErr := strconv.Atoi(i.StudyDate)
	// As numbers, two dates that are a year apart differ by this much.
	const year = 10_000
	switch {
	case statedErr == nil && stated > 0:
		v.age = &stated
	case bornErr == nil && studiedErr == nil && born <= studied:
		v.age = new((studied - born) / year)
	}
	return v
}
