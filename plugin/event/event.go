// Package event is the contract between an image archive and Akin: the NATS
// subjects and the JSON body that tell of a stored or deleted instance.
//
// An event is a hint. It may repeat or come out of order, and it carries no
// URL, path or patient name. The package has no dependencies, so that any
// publisher can import it.
package event

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Version is the version of the body that this package reads and writes.
const Version = 1

// Kind tells what happened to an instance. It is the last token of the subject.
type Kind string

// The kinds of event. Any is the NATS wildcard, for subscribing.
const (
	Stored  Kind = "stored"
	Deleted Kind = "deleted"
	Any     Kind = "*"
)

// Instance names one DICOM object in an archive.
type Instance struct {
	StudyInstanceUID  string `json:"study_instance_uid,omitempty"`
	SeriesInstanceUID string `json:"series_instance_uid,omitempty"`
	SOPInstanceUID    string `json:"sop_instance_uid,omitempty"`
	// SOPClassUID is optional. It saves Akin from fetching objects that it would skip.
	SOPClassUID string `json:"sop_class_uid,omitempty"`
	// ArchiveID is the archive's own key for the object. It is optional, and
	// enough on its own for a deletion.
	ArchiveID string `json:"archive_id,omitempty"`
}

// Event is something that happened to an instance in an archive.
type Event struct {
	Archive string
	Kind    Kind
	Instance
}

type body struct {
	Version int `json:"version"`
	Instance
}

// Subject returns the subject for one kind of event in an archive. The archive may be "*".
func Subject(archive string, kind Kind) string {
	return "pacs." + archive + ".instance." + string(kind)
}

var archiveName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// ValidArchive tells whether a name has 1 to 48 letters, digits, - and _, and so can be part of a subject.
func ValidArchive(name string) bool { return len(name) <= 48 && archiveName.MatchString(name) }

// Marshal returns the subject and the body to publish.
func (e Event) Marshal() (subject string, data []byte) {
	data, _ = json.Marshal(body{Version, e.Instance}) // strings and an int always marshal
	return Subject(e.Archive, e.Kind), data
}

// ParseSubject returns the archive and the kind that a subject names.
func ParseSubject(subject string) (archive string, kind Kind, err error) {
	if tokens := strings.Split(subject, "."); len(tokens) == 4 {
		archive, kind = tokens[1], Kind(tokens[3])
	}
	if subject != Subject(archive, kind) || (kind != Stored && kind != Deleted) {
		return "", "", fmt.Errorf("subject %.80q is not pacs.ARCHIVE.instance.stored or .deleted", subject)
	}
	return archive, kind, nil
}

// Parse reads a message. Fields that it does not know are ignored.
func Parse(subject string, data []byte) (Event, error) {
	archive, kind, err := ParseSubject(subject)
	if err != nil {
		return Event{}, err
	}
	var b body
	if err := json.Unmarshal(data, &b); err != nil {
		return Event{}, fmt.Errorf("the body is not the expected JSON object: %w", err)
	}
	if b.Version != Version {
		return Event{}, fmt.Errorf(`the body needs "version": %d, not %d`, Version, b.Version)
	}
	e := Event{Archive: archive, Kind: kind, Instance: b.Instance}
	if err := e.Validate(); err != nil {
		return Event{}, err
	}
	return e, nil
}

// uid is looser than PS3.5 §9.1, since archives hold UIDs with leading zeros,
// but strict enough for a UID to be safe in a URL or a file name.
var uid = regexp.MustCompile(`^[0-9][0-9.]*$`)

const maxUID, maxArchiveID = 64, 256

// Validate returns an error that names the first missing or malformed field.
// It never quotes a value, in case a publisher put patient data there.
func (e Event) Validate() error {
	if len(e.ArchiveID) > maxArchiveID {
		return fmt.Errorf("archive_id is longer than %d bytes", maxArchiveID)
	}
	stored := e.Kind == Stored
	for _, field := range []struct {
		name, value string
		required    bool
	}{
		{"study_instance_uid", e.StudyInstanceUID, stored},
		{"series_instance_uid", e.SeriesInstanceUID, stored},
		{"sop_instance_uid", e.SOPInstanceUID, stored || e.ArchiveID == ""},
		{"sop_class_uid", e.SOPClassUID, false},
	} {
		switch {
		case field.value == "" && field.required:
			return fmt.Errorf("%s is missing", field.name)
		case len(field.value) > maxUID, field.value != "" && !uid.MatchString(field.value):
			return fmt.Errorf("%s is not a UID of at most 64 digits and dots", field.name)
		}
	}
	return nil
}
