package api

import (
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/store"
)

// Summary names an image in a list.
type Summary struct {
	Archive           string  `json:"archive"`
	SOPInstanceUID    string  `json:"sop_instance_uid"`
	SeriesInstanceUID string  `json:"series_instance_uid"`
	StudyInstanceUID  string  `json:"study_instance_uid"`
	Kind              string  `json:"kind"`
	Modality          string  `json:"modality"`
	StudyDate         string  `json:"study_date" doc:"YYYY-MM-DD, or empty"`
	Patient           Patient `json:"patient"`
	Source            string  `json:"source,omitempty" doc:"The file that was imported. Needs the grant names."`
	Code              string  `json:"code,omitempty" doc:"The IRMA code, if the image is tagged"`
	Meaning           string  `json:"meaning,omitempty"`
	Thumbnail         string  `json:"thumbnail" doc:"The path of a PNG, which needs the token too"`
}

// Patient is whose image it is.
type Patient struct {
	Issuer    string `json:"issuer"`
	ID        string `json:"id"`
	Name      string `json:"name,omitempty" doc:"Needs the grant names"`
	BirthDate string `json:"birth_date,omitempty" doc:"Needs the grant names"`
}

func isoDate(date string) string {
	if len(date) != len("YYYYMMDD") {
		return ""
	}
	return date[:4] + "-" + date[4:6] + "-" + date[6:]
}

// summary is the one way in which a stored image reaches a caller, and so the audit log learns of it here.
func (c *call) summary(i *store.Instance) Summary {
	c.touch(i)
	s := Summary{
		Archive: i.Archive, SOPInstanceUID: i.SOPInstanceUID, SeriesInstanceUID: i.SeriesInstanceUID, StudyInstanceUID: i.StudyInstanceUID,
		Kind: i.Kind, Modality: i.Modality, StudyDate: isoDate(i.StudyDate),
		Patient:   Patient{Issuer: i.Patient.Issuer, ID: i.Patient.ID},
		Thumbnail: Prefix + "/instances/" + i.SOPInstanceUID + "/thumbnail?archive=" + i.Archive,
	}
	if c.Has(access.Names) {
		s.Patient.Name, s.Patient.BirthDate, s.Source = i.Patient.Name, isoDate(i.Patient.BirthDate), i.Source
	}
	if code, _ := i.Tag(); i.Tagging != nil || i.Correction != nil {
		s.Code, s.Meaning = code.String(), c.Catalogue.Hierarchy.Describe(code)
	}
	return s
}

// showFailures returns failures as the caller may see them, and tells the audit log.
func (c *call) showFailures(failures []Failure) []Failure {
	for n, f := range failures {
		if !strings.HasPrefix(f.Subject, "file ") {
			c.note(store.AuditImage{Archive: f.Archive, SOPInstanceUID: f.Subject})
		} else if !c.Has(access.Names) {
			failures[n].Subject, failures[n].Cause = "file", "its name and the cause need the grant names"
		}
	}
	return failures
}
