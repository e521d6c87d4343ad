// Package event is the contract between an image archive and Akin: the NATS
// subjects and the JSON body that tell of a stored or deleted instance. It
// also has the subjects and the data of the results that Akin publishes.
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

// These are the kinds of event. Any is the NATS wildcard, for subscribing.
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

// body is the JSON of a message.
type body struct {
	Version int `json:"version"`
	Instance
}

// Subject returns the subject for one kind of event in an archive. The archive may be "*".
func Subject(archive string, kind Kind) string {
	return "pacs." + archive + ".instance." + string(kind)
}

const maxArchiveName = 48

var archiveName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// ValidArchive tells whether a name has 1 to 48 letters, digits, - and _, and so can be part of a subject.
func ValidArchive(name string) bool {
	return len(name) <= maxArchiveName && archiveName.MatchString(name)
}

// Marshal returns the subject and the body to publish.
func (e Event) Marshal() (subject string, data []byte) {
	data, _ = json.Marshal(body{Version: Version, Instance: e.Instance}) // Strings and an int always marshal.
	return Subject(e.Archive, e.Kind), data
}

// ParseSubject returns the archive and the kind that a subject names.
func ParseSubject(subject string) (archive string, kind Kind, err error) {
	tokens := strings.Split(subject, ".")
	if len(tokens) == 4 {
		archive = tokens[1]
		kind = Kind(tokens[3])
	}
	isWellFormed := subject == Subject(archive, kind)
	isKnownKind := kind == Stored || kind == Deleted
	if !isWellFormed || !isKnownKind {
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

// uidPattern is looser than PS3.5 §9.1, since archives hold UIDs with leading zeros, hexadecimal digits and UUIDs,
// but strict enough for a UID to be safe in a URL, a query or a file name.
var uidPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z._-]*$`)

// These are the longest values that an event may have, in bytes.
const (
	maxUID       = 128 // twice what PS3.5 §9.1 allows
	maxArchiveID = 256
)

// Validate returns an error that names the first missing or malformed field.
// It never quotes a value, in case a publisher put patient data there.
func (e Event) Validate() error {
	if len(e.ArchiveID) > maxArchiveID {
		return fmt.Errorf("archive_id is longer than %d bytes", maxArchiveID)
	}
	isStored := e.Kind == Stored
	fields := []struct {
		name     string
		value    string
		required bool
	}{
		{name: "study_instance_uid", value: e.StudyInstanceUID, required: isStored},
		{name: "series_instance_uid", value: e.SeriesInstanceUID, required: isStored},
		// A deletion may name its instance by the archive's ID alone.
		{name: "sop_instance_uid", value: e.SOPInstanceUID, required: isStored || e.ArchiveID == ""},
		{name: "sop_class_uid", value: e.SOPClassUID},
	}
	for _, field := range fields {
		if field.value == "" && field.required {
			return fmt.Errorf("%s is missing", field.name)
		}
		if field.value != "" && !isUID(field.value) {
			return fmt.Errorf("%s is not a UID of at most %d digits, letters, dots, - and _", field.name, maxUID)
		}
	}
	return nil
}

func isUID(value string) bool {
	return len(value) <= maxUID && uidPattern.MatchString(value)
}
