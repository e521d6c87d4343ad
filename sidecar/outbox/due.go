package outbox

import "example.com/akin/sidecar/record"

// Situation is the present state of one image on one topic: what is true of it, and what has been reported.
type Situation struct {
	// Statement is what a report would say now. It would name this patient key and this study.
	Statement, Patient, Study string
	// Held tells that the statement must not enter the patient's record.
	Held bool
	// Requested tells that a report is wanted even if the archive has none: the image has just been stored, or a
	// person has spoken or asked.
	Requested bool
	// Overrules tells that the statement outranks an earlier one about the very same image, as a person's word does.
	// The answer of a later model does not, unless an operator says so.
	Overrules bool
	// Last is the newest report on the topic, or nil.
	Last *record.Report
}

// Action is what the outbox must do so that an image has the reports that it should.
type Action int

const (
	// Nothing is due.
	Nothing Action = iota
	// Write adds a report, which supersedes the last one.
	Write
	// Resend sends the last report again, as the archive may not have it.
	Resend
	// Confirm notes that the last report is still true, although its image has changed.
	Confirm
	// Withdraw stops the reports that have not been sent, as they are no longer true.
	Withdraw
)

// Due decides which report an image should have. It is the only place that does.
func Due(s Situation) Action {
	wanted := s.Requested && !s.Held
	last := s.Last
	if last == nil {
		if wanted {
			return Write
		}
		return Nothing
	}

	sameSubject := last.Patient == s.Patient && last.StudyInstanceUID == s.Study
	imageChanged := last.Standing != record.ImageUnchanged || !sameSubject
	stillTrue := last.Statement == s.Statement && sameSubject
	archiveMayLackIt := last.State == record.Withdrawn || last.Standing == record.ImageDeleted

	switch {
	case stillTrue && wanted && archiveMayLackIt && last.HasBytes:
		return Resend
	case stillTrue && imageChanged:
		return Confirm
	case stillTrue:
		return Nothing
	case !imageChanged && !s.Overrules:
		// Only the model has changed its mind.
		return Nothing
	case s.Held:
		return Withdraw
	default:
		return Write
	}
}
