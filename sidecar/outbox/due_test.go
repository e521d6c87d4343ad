package outbox

import (
	"testing"

	"example.com/akin/sidecar/record"
)

func TestWhichReportIsDue(t *testing.T) {
	// sent returns a report that says "chest" of Ann's study 1, and has been changed by some options.
	sent := func(options ...func(*record.Report)) *record.Report {
		r := &record.Report{Statement: "chest", Patient: "ann", State: record.Sent, HasBytes: true}
		r.StudyInstanceUID = "1"
		for _, option := range options {
			option(r)
		}
		return r
	}
	changed := func(r *record.Report) { r.Standing = record.ImageChanged }
	deleted := func(r *record.Report) { r.Standing = record.ImageDeleted }
	withdrawn := func(r *record.Report) { r.State = record.Withdrawn }
	refused := func(r *record.Report) { r.State = record.Failed }
	bytesErased := func(r *record.Report) { r.HasBytes = false }
	ofBeth := func(r *record.Report) { r.Patient = "beth" }
	inStudy2 := func(r *record.Report) { r.StudyInstanceUID = "2" }

	for name, c := range map[string]struct {
		Situation
		want Action
	}{
		"a new image":                               {Situation{Statement: "chest", Requested: true}, Write},
		"a new image, tag held back":                {Situation{Statement: "chest", Requested: true, Held: true}, Nothing},
		"a backfilled image":                        {Situation{Statement: "chest"}, Nothing},
		"a deleted marking that was never reported": {Situation{Statement: "withdrawn", Overrules: true}, Nothing},

		"a repeated event":         {Situation{Statement: "chest", Requested: true, Last: sent()}, Nothing},
		"the archive refused it":   {Situation{Statement: "chest", Requested: true, Last: sent(refused)}, Nothing},
		"new pixels, the same tag": {Situation{Statement: "chest", Requested: true, Last: sent(changed)}, Confirm},

		"a later model disagrees":   {Situation{Statement: "hand", Requested: true, Last: sent()}, Nothing},
		"a later model is unsure":   {Situation{Statement: "hand", Held: true, Last: sent()}, Nothing},
		"a correction or a rewrite": {Situation{Statement: "hand", Overrules: true, Last: sent()}, Write},
		"a rewrite that is held":    {Situation{Statement: "hand", Overrules: true, Held: true, Last: sent()}, Withdraw},
		"new pixels, another tag":   {Situation{Statement: "hand", Last: sent(changed)}, Write},
		"new pixels, tag held back": {Situation{Statement: "hand", Held: true, Last: sent(changed)}, Withdraw},
		"another patient":           {Situation{Statement: "chest", Last: sent(ofBeth)}, Write},
		"another study":             {Situation{Statement: "chest", Last: sent(inStudy2)}, Write},

		"back, by an event":     {Situation{Statement: "chest", Requested: true, Last: sent(deleted)}, Resend},
		"back, another tag":     {Situation{Statement: "hand", Last: sent(deleted)}, Write},
		"back, by a backfill":   {Situation{Statement: "chest", Last: sent(deleted)}, Confirm},
		"back, bytes erased":    {Situation{Statement: "chest", Requested: true, Last: sent(deleted, bytesErased)}, Confirm},
		"withdrawn, true again": {Situation{Statement: "chest", Requested: true, Last: sent(withdrawn)}, Resend},
		"withdrawn, still held": {Situation{Statement: "chest", Requested: true, Held: true, Last: sent(withdrawn)}, Nothing},
	} {
		c.Patient, c.Study = "ann", "1"
		if got := Due(c.Situation); got != c.want {
			t.Errorf("%s: got action %d, want %d", name, got, c.want)
		}
	}
}
