package api

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) historyRoutes() {
	handle(s, (*call).getHistory, operation{
		id:      "get-history",
		route:   "GET " + instancePath + "/history",
		summary: "List all that people have said of an image's picture, newest first",
		role:    access.Reader,
	})
}

// History is people's work on a picture, newest first.
type History struct {
	Entries []HistoryEntry `json:"entries"`
}

// HistoryEntry is one thing that a person has said. The newest on each subject, and by each author, is in force.
type HistoryEntry struct {
	Subject   string    `json:"subject" enum:"correction,teaching,marking,stage,findings,image_findings,dismissal" doc:"A dismissal sets aside what an object of the archive draws"`
	By        string    `json:"by" doc:"Empty where an earlier version did not keep it"`
	At        time.Time `json:"at"`
	Withdrawn bool      `json:"withdrawn,omitempty" doc:"It takes back what was said before"`
	Elsewhere bool      `json:"elsewhere,omitempty" doc:"These findings are of another examination in which the picture was filed, and do not hold for this image"`

	Code     string    `json:"code,omitempty"`
	Meaning  string    `json:"meaning,omitempty"`
	Question int64     `json:"question,omitempty" doc:"The question that it answers, in teaching"`
	Author   string    `json:"author,omitempty" doc:"Whose marking it is"`
	Marking  *Outlines `json:"marking,omitempty"`
	Stage    string    `json:"stage,omitempty"`
	Findings *Findings `json:"findings,omitempty"`

	Named map[string]FindingValue `json:"named,omitempty" doc:"All the findings of the study or of the image from then on, but for those in findings"`
}

func (c *call) getHistory(ctx context.Context, in *NamedImage) (*History, error) {
	i, err := c.findToRead(ctx, *in)
	if err != nil {
		return nil, err
	}
	history, err := c.Catalogue.History(ctx, i)
	if err != nil {
		return nil, err
	}
	out := &History{Entries: []HistoryEntry{}}
	for _, work := range slices.Backward(history) {
		entry := c.presentWork(work)
		entry.Elsewhere = !work.HoldsFor(i)
		out.Entries = append(out.Entries, entry)
	}
	return out, nil
}

func (c *call) presentWork(work *record.Work) HistoryEntry {
	entry := HistoryEntry{By: work.By, At: work.At, Withdrawn: work.Withdrawn, Findings: (*Findings)(work.Findings)}
	entry.Named = presentValues(work.Named)
	author, isMarking := record.AuthorOf(work.Topic)
	switch {
	case isMarking:
		entry.Subject = "marking"
		entry.Author = author
	case work.Topic == record.TagTopic:
		entry.Subject = "correction"
	case work.Topic == record.TeachingTopic:
		entry.Subject = work.Topic
		entry.Question = work.Question
	case work.Topic == record.StageTopic:
		entry.Subject = work.Topic
	case work.Topic == record.ImageFindingsTopic:
		entry.Subject = "image_findings"
	case work.IsFindings():
		entry.Subject = "findings"
	default:
		entry.Subject = "dismissal"
	}

	if work.Code != nil {
		entry.Code = work.Code.String()
		entry.Meaning = c.Radiographs.Hierarchy().Describe(*work.Code)
	}
	if work.Marking != nil {
		entry.Marking = &Outlines{*work.Marking}
	}
	if work.Stage != nil {
		entry.Stage = work.Stage.String()
	}
	return entry
}
