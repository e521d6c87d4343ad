package api

import (
	"context"
	"strings"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// auditLookup puts a request in the audit log if its filter asks for a patient or a study, even if it shows no image.
//
// The entry says what the patient was asked for by, but never has the typed value. That could be the ID or the name of
// a forgotten patient, and nothing could tell so or erase it later.
func (c *call) auditLookup(filter record.Filter) {
	asked := record.Filter{PatientID: filter.PatientID, StudyUID: filter.StudyUID, Header: map[string][]string{}}
	var parameters []string
	if filter.PatientID != "" {
		parameters = append(parameters, "patient")
	}
	if filter.StudyUID != "" {
		parameters = append(parameters, "study")
	}
	if filter.Name != nil {
		parameters = append(parameters, "name")
	}
	for _, attribute := range record.HeaderAttributes {
		if attribute.Identifying && filter.Header[attribute.Name] != nil {
			parameters = append(parameters, attribute.Name)
			asked.Header[attribute.Name] = filter.Header[attribute.Name]
		}
	}
	if parameters == nil {
		return
	}

	c.alwaysAudit = true
	if len(c.web.ParamValues()) == 0 {
		c.auditEntry.Target = "by " + strings.Join(parameters, ", ")
	}
	if asked.HasIdentifier() {
		c.askedFor = &asked
	}
}

// auditAskedInVain adds the patient whom a look-up named to an entry that has no image, even if the caller may not see
// that patient. It takes the ID from a stored image, so a forgotten patient is never named.
func (c *call) auditAskedInVain(ctx context.Context) {
	if c.askedFor == nil || len(c.auditEntry.Images) > 0 {
		return
	}
	// If this fails, the entry still tells of the look-up.
	images, _ := c.Catalogue.List(context.WithoutCancel(ctx), record.Selection{Filter: *c.askedFor}, catalogue.MaxCopies)
	for _, i := range images {
		patient := i.AuditImage()
		patient.StudyInstanceUID = ""
		patient.SOPInstanceUID = ""
		c.auditImage(patient)
	}
}
