// Package atna words the entries of the audit log as DICOM audit messages (PS3.15 A.5), and sends them to a syslog
// receiver over TLS (PS3.15 A.6). That is what IHE's profile Audit Trail and Node Authentication asks for.
//
// Go's log/syslog cannot serve here. It has neither RFC 5424 nor TLS, and does not tell when the receiver has read a
// message.
package atna

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
)

const (
	// imagesPerMessage keeps a message below the 8,192 bytes that receivers should take (RFC 5425, 4.3.1).
	imagesPerMessage = 8
	// unknown stands for an identifier that the schema requires and the entry lacks.
	unknown = "unknown"
	// timeFormat suits both XML Schema and RFC 5424.
	timeFormat = "2006-01-02T15:04:05.000Z07:00"
)

// Messages returns the audit messages for an entry, in XML. None is about more than one patient.
// The source ID names this installation.
func Messages(e *record.AuditEntry, sourceID string) ([][]byte, error) {
	var documents [][]byte
	for _, images := range splitByPatient(e.Images) {
		document, err := xml.Marshal(newMessage(e, images, sourceID))
		if err != nil {
			return nil, err
		}
		documents = append(documents, append([]byte(strings.TrimSpace(xml.Header)), document...))
	}
	return documents, nil
}

// splitByPatient returns the images of each message. An entry without images has one message too.
func splitByPatient(images []record.AuditImage) (groups [][]record.AuditImage) {
	if len(images) == 0 {
		return [][]record.AuditImage{nil}
	}
	// Without a patient ID, only a common study shows that two images are one patient's.
	type patient struct{ issuer, id, study string }
	open := map[patient]int{}
	for _, image := range images {
		key := patient{issuer: image.Issuer, id: image.PatientID}
		if key.id == "" {
			key.study = cmp.Or(image.StudyInstanceUID, image.SOPInstanceUID)
		}
		n, found := open[key]
		if !found || len(groups[n]) == imagesPerMessage {
			n = len(groups)
			open[key] = n
			groups = append(groups, nil)
		}
		groups[n] = append(groups[n], image)
	}
	return groups
}

func newMessage(e *record.AuditEntry, images []record.AuditImage, sourceID string) message {
	studies := studyObjects(images)
	m := message{Event: classify(e, len(studies) > 0), Source: source{ID: sourceID, Type: applicationServer}}
	m.Event.At = e.At.UTC().Format(timeFormat)
	m.Event.Types = append(m.Event.Types, private(e.Operation))
	m.Event.Outcome, m.Event.Description = outcome(e)
	m.Participants = participants(e, m.Event, sourceID)

	m.Objects = studies
	if len(images) > 0 {
		m.Objects = append(m.Objects, patientObject(images[0]))
	}
	switch m.Event.ID {
	case auditLogUsed:
		log := object{ID: "/api/v1/audit-log", Type: systemObject, Role: securityResourceRole, IDType: uriType}
		log.Name = "Security Audit Log"
		m.Objects = append(m.Objects, log)
	case patientRecord:
		// The target of an erasure is the patient's pseudonym.
		m.Objects = []object{patientObject(record.AuditImage{PatientID: e.Target})}
	case query:
		asked := object{ID: e.Operation, Type: systemObject, Role: reportRole, IDType: private("operation")}
		asked.Query = encode(request(e))
		m.Objects = append(m.Objects, asked)
	case securityAlert:
		subject := object{ID: "/api/v1", Type: systemObject, IDType: uriType, Name: e.Operation}
		subject.Details = []detail{{Type: "Alert Description", Value: encode(request(e))}}
		m.Objects = append(m.Objects, subject)
	}
	return m
}

// events has the operations that are a certain event, whatever their images.
var events = map[string]event{
	"log-in":            {ID: userAuthentication, Action: executed, Types: []code{login}},
	"finish-oidc-login": {ID: userAuthentication, Action: executed, Types: []code{login}},
	"log-out":           {ID: userAuthentication, Action: executed, Types: []code{logout}},
	"create-token":      {ID: securityAlert, Action: executed, Types: []code{userRightsChanged}},
	"renew-token":       {ID: securityAlert, Action: executed, Types: []code{userRightsChanged}},
	"revoke-token":      {ID: securityAlert, Action: executed, Types: []code{userRightsChanged}},
	"read-audit-log":    {ID: auditLogUsed, Action: read},
	"export-instances":  {ID: export, Action: read},
	"forget":            {ID: patientRecord, Action: deleted},
}

// imageEvents has the operations that do more to an image than show or change what Akin knows of it.
var imageEvents = map[string]event{
	"c-store":         {ID: instancesTransferred, Action: created},
	"store-instances": {ID: instancesTransferred, Action: created},
	"store-study":     {ID: instancesTransferred, Action: created},
	"route-send":      {ID: instancesTransferred, Action: read},
	"import":          {ID: instancesAccessed, Action: created},
}

// classify returns the ID, the action and the standard's types of an entry's event.
func classify(e *record.AuditEntry, hasInstances bool) event {
	fixed, isFixed := events[e.Operation]
	onImages, isOnImages := imageEvents[e.Operation]
	switch {
	case isFixed:
		return fixed
	case e.Status == http.StatusUnauthorized:
		return event{ID: userAuthentication, Action: executed, Types: []code{login}}
	case hasInstances && isOnImages:
		return onImages
	case hasInstances && e.Changes:
		return event{ID: instancesAccessed, Action: updated}
	case hasInstances:
		return event{ID: instancesAccessed, Action: read}
	case e.Changes || e.Status == http.StatusForbidden:
		return event{ID: securityAlert, Action: executed, Types: []code{restrictedFunction}}
	}
	return event{ID: query, Action: executed}
}

// outcome returns the outcome's indicator and its description. That has the entry's ID, by which a repeat is known.
func outcome(e *record.AuditEntry) (indicator int, description string) {
	description = fmt.Sprintf("entry %d, status %d", e.ID, e.Status)
	switch {
	case e.Status == 0:
		return success, fmt.Sprintf("entry %d, begun", e.ID)
	case e.Status >= http.StatusInternalServerError:
		return seriousFailure, description
	case e.Status >= http.StatusBadRequest:
		return minorFailure, description
	}
	return success, description
}

// participants returns the caller and Akin, in the roles that the event asks for, and any third party.
func participants(e *record.AuditEntry, of event, sourceID string) []participant {
	caller := participant{UserID: cmp.Or(e.Caller, unknown), AlternativeUserID: e.Via, IsRequestor: true}
	akin := participant{UserID: sourceID}
	if of.ID == instancesTransferred && of.Action == read {
		// The address of a route's entry is its destination's.
		destination := participant{UserID: cmp.Or(e.Address, unknown), Role: &destinationRole}
		akin.Role = &sourceRole
		return []participant{caller, akin, located(destination, e.Address)}
	}

	caller = located(caller, e.Address)
	switch of.ID {
	case instancesTransferred, query:
		caller.Role = &sourceRole
		akin.Role = &destinationRole
	case export:
		akin.Role = &sourceRole
		caller.Role = &destinationRole
		download := participant{UserID: "download", Role: &destinationMediaRole, Media: &uriMedia}
		return []participant{caller, akin, located(download, e.Address)}
	}
	return []participant{caller, akin}
}

// located returns a participant with a network address, which may have a port or be empty.
func located(p participant, address string) participant {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	p.Address = host
	switch {
	case net.ParseIP(host) != nil:
		p.AddressType = ipAddress
	case host != "":
		p.AddressType = machineName
	}
	return p
}

// studyObjects returns an object for each study of some images, with its instances.
func studyObjects(images []record.AuditImage) (studies []object) {
	for _, image := range images {
		if image.SOPInstanceUID == "" {
			continue
		}
		uid := cmp.Or(image.StudyInstanceUID, unknown)
		n := slices.IndexFunc(studies, func(study object) bool { return study.ID == uid })
		if n < 0 {
			n = len(studies)
			study := object{ID: uid, Type: systemObject, Role: reportRole, IDType: studyUIDType, Name: uid}
			study.Instances = new(instances)
			studies = append(studies, study)
		}
		listed := studies[n].Instances
		listed.Count++
		listed.UIDs = append(listed.UIDs, instance{UID: image.SOPInstanceUID})
	}
	return studies
}

// hl7Escapes keeps a value from being read as several components (HL7 v2, 2.7).
var hl7Escapes = strings.NewReplacer(`\`, `\E\`, "^", `\S\`, "&", `\T\`, "~", `\R\`, "|", `\F\`)

// patientObject names a patient by ID and issuer, in HL7's type CX. The ID stands in for the name, which no entry has.
func patientObject(image record.AuditImage) object {
	id := hl7Escapes.Replace(cmp.Or(image.PatientID, unknown))
	if image.PatientID != "" && image.Issuer != "" {
		id += "^^^" + hl7Escapes.Replace(image.Issuer)
	}
	return object{ID: id, Type: person, Role: patientRole, IDType: patientIDType, Name: id}
}

// request returns the operation, and what it named.
func request(e *record.AuditEntry) string { return strings.TrimSpace(e.Operation + " " + e.Target) }

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
