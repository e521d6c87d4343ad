package record

import "time"

// ReadAuditLogOperation is the only operation whose [AuditEntry.Target] may be a patient's ID.
const ReadAuditLogOperation = "read-audit-log"

// AuditEntry is one request, or one C-STORE, in the audit log.
type AuditEntry struct {
	ID int64
	At time.Time
	// Caller is empty if the credentials were not accepted.
	Caller string
	// Via says how the caller was recognised.
	Via       string
	Address   string
	Operation string
	// Target is what the request named.
	Target string
	// Changes tells that the operation was allowed to change something.
	Changes bool
	// Status is the HTTP status. It is 0 for a change that was begun, and whose end is unknown.
	Status int
	Images []AuditImage
}

// AuditImage is an image that a request showed, changed, or asked for in vain.
type AuditImage struct {
	Archive   string
	Kind      Kind
	Issuer    string
	PatientID string
	// StudyInstanceUID is stored only beside a patient's real ID. Without one it would itself stand for the patient.
	StudyInstanceUID string
	SOPInstanceUID   string
}

// AuditImage returns how the audit log names the image.
func (i *Instance) AuditImage() AuditImage {
	return AuditImage{
		Archive:          i.Archive,
		Kind:             i.Kind,
		Issuer:           i.Patient.Issuer,
		PatientID:        i.Patient.ID,
		StudyInstanceUID: i.StudyInstanceUID,
		SOPInstanceUID:   i.SOPInstanceUID,
	}
}

// AuditSelection picks entries, and the images within them. A zero field lets everything through.
type AuditSelection struct {
	Archives          []string
	Kinds             []Kind
	Issuer, PatientID string
	Caller            string
	// From is inclusive, and Until is not.
	From, Until time.Time
	// Before bounds the ID, to go through the log page by page.
	Before int64
}
