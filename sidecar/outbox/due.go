package outbox

import (
	"slices"

	"example.com/akin/sidecar/record"
)

// Situation is the present state of one chain of reports: those on one topic about one image, in one patient's study.
type Situation struct {
	// Statement is what a report would say now. It is empty if there is nothing to say, as when the image has left.
	Statement record.Statement
	// Pixels is the digest of the image's picture.
	Pixels string
	// Held tells that the statement must not enter the patient's record.
	Held bool
	// Requested tells that a report is wanted even if the archive has none: the image has just been stored, or a
	// person has spoken or asked.
	Requested bool
	// Overrules tells that the statement outranks a model's earlier one about the very same image, as a person's word
	// does. The answer of another model does not, unless an operator says so.
	Overrules bool
	// Current has the reports that no other supersedes, whether or not they have been sent. Mostly there is one.
	Current []*record.Report
}

// Action is what the outbox must do so that an image has the reports that it should.
type Action int

const (
	// Keep leaves the current reports as they are, since they are true.
	Keep Action = iota
	// Resend sends the current reports again, as the archive may not have them.
	Resend
	// Write supersedes the current reports, if there are any, with one of the statement.
	Write
	// Withdraw supersedes the current reports with a withdrawal, as nothing true can take their place.
	Withdraw
	// StopUnsent drops the current reports that are not sent, as the archive turns out to have one that will do.
	StopUnsent
)

// Due decides which report an image should have. It is the only place that does.
func Due(s Situation) Action {
	sayable := s.Statement != "" && !s.Held
	wanted := sayable && s.Requested
	stating := slices.DeleteFunc(slices.Clone(s.Current), isWithdrawal)
	anyUntrue := slices.ContainsFunc(stating, s.isUntrue)
	needed := slices.DeleteFunc(slices.Clone(stating), addsNothing)
	archiveHasTrueOne := slices.ContainsFunc(needed, isSent) && !slices.ContainsFunc(needed, s.isUntrue)

	switch {
	case archiveHasTrueOne && slices.ContainsFunc(stating, addsNothing):
		return StopUnsent
	case anyUntrue && sayable, len(stating) == 0 && wanted:
		return Write
	case anyUntrue:
		return Withdraw
	case wanted && slices.ContainsFunc(stating, mayBeMissing):
		return Resend
	}
	return Keep
}

// isUntrue tells that a report must not stand any longer.
func (s Situation) isUntrue(r *record.Report) bool {
	switch {
	case s.Statement == "":
		return true
	case s.isOfOtherContent(r):
		// It stands only if it can be said of this content too.
		return s.Held || r.Statement != s.Statement
	case r.Standing == record.ImageDeleted && !s.Held:
		// The same picture has come back, but perhaps with another header.
		return r.Statement != s.Statement
	}
	// Otherwise a difference between two models' answers makes neither untrue.
	return r.Statement != s.Statement && (s.Overrules || r.ByPerson())
}

// isOfOtherContent tells that the image is not what it was when the report was last known to be true, or may not be.
func (s Situation) isOfOtherContent(r *record.Report) bool {
	if r.Pixels == "" {
		return r.Standing != record.ImageUnchanged
	}
	return r.Pixels != s.Pixels || r.Standing == record.ImageChanged
}

func isWithdrawal(r *record.Report) bool { return r.Statement == record.Withdrawal }

func statesSomething(r *record.Report) bool { return !isWithdrawal(r) }

func isSent(r *record.Report) bool { return r.State == record.Sent }

// addsNothing holds for an unsent report that supersedes nothing.
func addsNothing(r *record.Report) bool { return !isSent(r) && len(r.Predecessors) == 0 }

func mayBeMissing(r *record.Report) bool {
	return r.State == record.Failed || r.Standing == record.ImageDeleted
}
