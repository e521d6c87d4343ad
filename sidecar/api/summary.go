package api

import (
	"strconv"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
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
	Sex               string  `json:"sex,omitempty" doc:"The patient's, as the header has it: F, M or O"`
	Age               *int    `json:"age,omitempty" doc:"The patient's, in completed years at the study"`
	Accession         string  `json:"accession,omitempty" doc:"The study's accession number"`
	Station           string  `json:"station,omitempty"`
	Source            string  `json:"source,omitempty" doc:"The file that was imported. Needs the grant names."`
	Code              string  `json:"code,omitempty" doc:"The IRMA code, if the image is tagged"`
	Meaning           string  `json:"meaning,omitempty"`
	Thumbnail         string  `json:"thumbnail" doc:"The path of a PNG, which needs the token too"`

	Findings    map[string]Finding `json:"findings,omitempty" doc:"What people have found, by name"`
	Collections []Collected        `json:"collections,omitempty" doc:"Those that the image is in"`

	ReportSentence string `json:"report_sentence,omitempty" doc:"From the radiologist's report: the sentence that matches says, or in a search without says the first of the conclusion. Needs the grant report_text."`
}

// Patient is whose image it is.
type Patient struct {
	Issuer    string `json:"issuer"`
	ID        string `json:"id"`
	Name      string `json:"name,omitempty" doc:"Needs the grant names"`
	BirthDate string `json:"birth_date,omitempty" doc:"Needs the grant names"`
}

// presentSummary returns an image as the caller may see it.
// Every stored image in an answer passes through here, and so this is where the audit log learns of it.
func (c *call) presentSummary(i *record.Instance) Summary {
	c.auditInstances(i)
	if c.presented != nil {
		c.presented[NamedImage{UID: i.SOPInstanceUID, Archive: i.Archive}] = i
	}
	summary := Summary{
		Archive:           i.Archive,
		SOPInstanceUID:    i.SOPInstanceUID,
		SeriesInstanceUID: i.SeriesInstanceUID,
		StudyInstanceUID:  i.StudyInstanceUID,
		Kind:              string(i.Kind),
		Collections:       c.presentCollected(i),
		Modality:          i.Modality,
		StudyDate:         isoDate(i.StudyDate),
		Patient:           c.presentPatient(i.Patient),
		Sex:               i.Attribute(record.SexAttribute),
		Accession:         i.Attribute(record.AccessionAttribute),
		Station:           i.Attribute(record.StationAttribute),
		Findings:          presentFindings(i),
		Thumbnail:         thumbnailPath(i),
	}
	if age := i.Age(); age != record.Unknown {
		summary.Age = &age
	}
	if c.Has(access.Names) {
		summary.Source = i.Source
	}
	if i.Tagged() {
		code, _ := i.Tag()
		summary.Code = code.String()
		summary.Meaning = c.Radiographs.Hierarchy().Describe(code)
	}
	return summary
}

// presentPatient returns a patient as the caller may see them.
func (c *call) presentPatient(p record.Patient) Patient {
	patient := Patient{Issuer: p.Issuer, ID: p.ID}
	if c.Has(access.Names) {
		patient.Name = p.Name
		patient.BirthDate = isoDate(p.BirthDate)
	}
	return patient
}

// thumbnailPath returns the path of an image's thumbnail. It differs for each frame, so that a browser which has loaded
// one frame never shows it for another.
func thumbnailPath(i *record.Instance) string {
	path := Prefix + "/instances/" + i.SOPInstanceUID + "/thumbnail?archive=" + i.Archive
	if frame := i.FrameChoice.Frame(); frame != record.FirstFrame {
		path += "&shown=" + strconv.Itoa(frame)
	}
	return path
}

// isoDate turns YYYYMMDD into YYYY-MM-DD, and text of any other length into "".
func isoDate(date string) string {
	if len(date) != len(dicomDateLayout) {
		return ""
	}
	return date[:4] + "-" + date[4:6] + "-" + date[6:]
}
