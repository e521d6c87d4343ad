package atna

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/akin/sidecar/record"
)

func parsedMessages(t *testing.T, e record.AuditEntry) (messages []message) {
	t.Helper()
	e.At = time.Now()
	documents, err := Messages(&e, "akin")
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		t.Logf("%s", document)
		var m message
		// A syslog header takes up to about 350 bytes of the 8,096 that rsyslog allows by default.
		if err := xml.Unmarshal(document, &m); err != nil || len(document) > 7700 {
			t.Fatalf("%d bytes: %v", len(document), err)
		}
		messages = append(messages, m)
	}
	return messages
}

func TestEachEntryIsTheEventThatTheStandardHasForIt(t *testing.T) {
	image := []record.AuditImage{{Issuer: "main", PatientID: "7", StudyInstanceUID: "1.2", SOPInstanceUID: "1.2.3"}}
	patientAlone := []record.AuditImage{{Issuer: "main", PatientID: "7"}}
	for want, e := range map[string]record.AuditEntry{
		"110104 C 0": {Operation: "c-store", Status: 200, Changes: true, Images: image, Address: "::1"},
		"110104 R 8": {Operation: "route-send", Status: 502, Images: image, Address: "ai.example.org:104"},
		"110103 R 4": {Operation: "get-instance", Status: 404, Images: image},
		"110103 U 0": {Operation: "correct", Changes: true, Images: image},
		"110106 R 0": {Operation: "export-instances", Status: 200, Images: image},
		"110112 E 0": {Operation: "list-instances", Status: 200, Target: "by patient", Images: patientAlone},
		"110114 E 4": {Operation: "status", Status: 401},
		"110114 E 0": {Operation: "log-out", Status: 204},
		"110113 E 0": {Operation: "create-token", Status: 200, Changes: true},
		"110113 E 4": {Operation: "train-model", Status: 403},
		"110101 R 0": {Operation: "read-audit-log", Status: 200},
		"110110 D 0": {Operation: "forget", Status: 200, Changes: true, Target: "forgotten-1"},
	} {
		event := parsedMessages(t, e)[0].Event
		if got := fmt.Sprint(event.ID.Value, " ", event.Action, " ", event.Outcome); got != want {
			t.Errorf("%s is %s, want %s", e.Operation, got, want)
		}
	}
}

func TestAMessageIsShortAndAboutOnePatient(t *testing.T) {
	e := record.AuditEntry{Operation: "search", Status: 200, Caller: "<Jörg> \x00\xff\n"}
	for n := range 50 {
		uid := fmt.Sprintf("2.25.%059d", n)
		id := strings.Repeat("&", 63) + fmt.Sprint(n%2)
		image := record.AuditImage{Issuer: "main", PatientID: id, StudyInstanceUID: uid, SOPInstanceUID: uid}
		e.Images = append(e.Images, image)
	}
	named := 0
	for _, m := range parsedMessages(t, e) {
		patient := m.Objects[len(m.Objects)-1]
		for _, study := range m.Objects[:len(m.Objects)-1] {
			named += study.Instances.Count
			parity := (study.ID[len(study.ID)-1] - '0') % 2
			if !strings.HasSuffix(patient.ID, fmt.Sprint(`\T\`, parity, "^^^main")) {
				t.Errorf("the study %s is under the patient %s", study.ID, patient.ID)
			}
		}
	}
	if named != len(e.Images) {
		t.Errorf("%d of %d images are named", named, len(e.Images))
	}
}
