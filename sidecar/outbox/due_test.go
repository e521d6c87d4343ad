package outbox

import (
	"testing"

	"example.com/akin/sidecar/record"
)

func TestWhichReportIsDue(t *testing.T) {
	const chest, hand, annsChest = "chest", "hand", "chest by Ann"
	type reports = []*record.Report
	report := func(statement record.Statement, state record.DeliveryState, standing record.Standing) *record.Report {
		return &record.Report{Topic: record.TagTopic, Statement: statement, State: state, Standing: standing}
	}
	sent := reports{report(chest, record.Sent, record.ImageUnchanged)}
	corrected := reports{report(annsChest, record.Sent, record.ImageUnchanged)}
	refused := reports{report(chest, record.Failed, record.ImageUnchanged)}
	changed := reports{report(chest, record.Sent, record.ImageChanged)}
	deleted := reports{report(chest, record.Sent, record.ImageDeleted)}
	ofPictureA := reports{report(chest, record.Sent, record.ImageDeleted)}
	ofPictureA[0].Pixels = "a"
	withdrawal := reports{report(record.Withdrawal, record.Sent, record.ImageUnchanged)}
	oursAndTheirs := reports{report(hand, record.Pending, record.ImageUnchanged), sent[0]}
	outrun := reports{report(hand, record.Pending, record.ImageChanged), corrected[0]}
	fork := reports{sent[0], corrected[0]}

	for name, c := range map[string]struct {
		Situation
		want Action
	}{
		"a new image":            {Situation{Statement: chest, Requested: true}, Write},
		"a new image, held back": {Situation{Statement: chest, Requested: true, Held: true}, Keep},
		"a backfilled image":     {Situation{Statement: chest}, Keep},
		"nothing to say":         {Situation{Requested: true}, Keep},

		"a repeated event":        {Situation{Statement: chest, Requested: true, Current: sent}, Keep},
		"a later model disagrees": {Situation{Statement: hand, Requested: true, Current: sent}, Keep},
		"a later model is unsure": {Situation{Statement: hand, Held: true, Current: sent}, Keep},
		"a rewrite":               {Situation{Statement: hand, Overrules: true, Current: sent}, Write},
		"a rewrite, held back":    {Situation{Statement: hand, Overrules: true, Held: true, Current: sent}, Withdraw},

		"a person confirms":         {Situation{Statement: annsChest, Overrules: true, Current: sent}, Write},
		"a correction is withdrawn": {Situation{Statement: chest, Current: corrected}, Write},
		"and the model is unsure":   {Situation{Statement: chest, Held: true, Current: corrected}, Withdraw},

		"new pixels, same tag":    {Situation{Statement: chest, Requested: true, Current: changed}, Keep},
		"new pixels, another tag": {Situation{Statement: hand, Current: changed}, Write},
		"new pixels, unsure":      {Situation{Statement: chest, Held: true, Current: changed}, Withdraw},
		"the image has moved on":  {Situation{Current: sent}, Withdraw},

		"back, by an event":   {Situation{Statement: chest, Requested: true, Current: deleted}, Resend},
		"back, by a backfill": {Situation{Statement: chest, Current: deleted}, Keep},
		"back, another tag":   {Situation{Statement: hand, Current: deleted}, Write},
		"back, and no model":  {Situation{Statement: hand, Pixels: "a", Held: true, Current: ofPictureA}, Keep},
		"back as another":     {Situation{Statement: hand, Pixels: "b", Held: true, Current: ofPictureA}, Withdraw},
		"refused":             {Situation{Statement: chest, Current: refused}, Keep},
		"refused, and asked":  {Situation{Statement: chest, Requested: true, Current: refused}, Resend},

		"withdrawn":            {Situation{Statement: chest, Current: withdrawal}, Keep},
		"withdrawn, and asked": {Situation{Statement: chest, Requested: true, Current: withdrawal}, Write},

		"another installation was first": {Situation{Statement: hand, Current: oursAndTheirs}, StopUnsent},
		"a correction is read back":      {Situation{Statement: annsChest, Current: outrun}, StopUnsent},
		"two stand, and one is untrue":   {Situation{Statement: annsChest, Overrules: true, Current: fork}, Write},
	} {
		if got := Due(c.Situation); got != c.want {
			t.Errorf("%s: got action %d, want %d", name, got, c.want)
		}
	}
}
