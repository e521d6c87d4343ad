package record

import (
	"time"

	"example.com/akin/plugin/event"
)

// Original is an object that was pushed to Akin. It stays in the spool until its archive is seen to hold it.
type Original struct {
	Archive string
	event.Instance
	// Patient is the patient key.
	Patient string
	// Name is that of its file in the spool. The names within an archive sort by arrival.
	Name string
	Size int64
	// Announced tells that NATS has its event.
	Announced bool
	// Forwarded tells that Akin has sent it on to the archive.
	Forwarded bool
	// Restricted tells that its sender lacked the grant for cervigrams.
	Restricted bool
	// Clash says how the archive's object with the same UID differs, or is "" if no difference is known.
	// An original that clashes is kept, but it is neither indexed nor forwarded, and no report waits for it.
	Clash string
	// Error is the archive's answer to the last attempt to hand it over, or "" if that did not fail.
	Error string
	// Held tells that the archive is seen to hold it, and that it waits only for the archive's storage commitment.
	Held bool
	// FailureReason is the archive's last reason for not committing to it (PS3.3 C.14.1.1), or 0.
	FailureReason uint16
	// Checks counts how often the archive was found not to hold it.
	Checks int
	// Due is when to ask the archive again.
	Due      time.Time
	Received time.Time
}

// AuditImage returns how the audit log names the object.
func (o *Original) AuditImage() AuditImage {
	patient := PatientOfKey(o.Patient)
	return AuditImage{
		Archive:          o.Archive,
		Issuer:           patient.Issuer,
		PatientID:        patient.ID,
		StudyInstanceUID: o.StudyInstanceUID,
		SOPInstanceUID:   o.SOPInstanceUID,
	}
}

// Backlog is the work that waits for one archive.
type Backlog struct {
	Count int
	// Oldest is when the first of it came. It is zero if that is unknown.
	Oldest time.Time
}

// Plus returns two backlogs as one.
func (b Backlog) Plus(other Backlog) Backlog {
	b.Count += other.Count
	otherIsOlder := !other.Oldest.IsZero() && other.Oldest.Before(b.Oldest)
	if b.Oldest.IsZero() || otherIsOlder {
		b.Oldest = other.Oldest
	}
	return b
}
