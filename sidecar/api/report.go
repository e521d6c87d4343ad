package api

import (
	"cmp"
	"context"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// Report is a structured report that Akin wrote.
type Report struct {
	SOPInstanceUID    string    `json:"sop_instance_uid"`
	SeriesInstanceUID string    `json:"series_instance_uid"`
	Code              string    `json:"code,omitempty" doc:"Only in the report of a tag"`
	IsWithdrawal      bool      `json:"is_withdrawal,omitempty" doc:"It only takes its predecessor back, which is no longer true"`
	State             string    `json:"state" enum:"pending,sent,failed,withdrawn"`
	Error             string    `json:"error,omitempty"`
	Waiting           *Waiting  `json:"waiting,omitempty" doc:"Why a pending report is not being sent. Absent if it only waits for its turn."`
	Predecessor       string    `json:"predecessor,omitempty"`
	CreatedAt         time.Time `json:"created_at"`
}

// Held is why a tag or a marking has no report.
type Held struct {
	Reason string `json:"reason" enum:"no_model,unsure,header_disagrees,reports_off,unreportable,model_unapproved,not_asked"`
	Detail string `json:"detail"`
	Plain  string `json:"plain,omitempty" doc:"The same for a reader, where detail has words that only an operator can use"`
}

// Waiting is why a pending report is not being sent, and until when.
type Waiting struct {
	Reason      string    `json:"reason" enum:"reports_off,archive_down,image_not_in_archive,refused"`
	Detail      string    `json:"detail"`
	Plain       string    `json:"plain" doc:"The same for a reader, without the error or the setting behind it"`
	NextAttempt time.Time `json:"next_attempt,omitzero" doc:"Absent unless Akin has set a time"`
}

// latestReport returns the last report on a topic about an image, or nil if there is none.
func (c *call) latestReport(ctx context.Context, i *record.Instance, topic string) (*Report, error) {
	latest, err := c.Outbox.LatestReport(ctx, i, topic)
	if err != nil || latest == nil {
		return nil, err
	}
	out := &Report{
		SOPInstanceUID:    latest.SOPInstanceUID,
		SeriesInstanceUID: latest.SeriesInstanceUID,
		State:             string(latest.State),
		Error:             latest.Error,
		IsWithdrawal:      latest.Statement == record.Withdrawal,
		CreatedAt:         latest.Created,
	}
	if len(latest.Predecessors) > 0 {
		out.Predecessor = latest.Predecessors[0]
	}
	if topic == record.TagTopic {
		out.Code = latest.Statement.Code()
	}
	out.Waiting, err = c.whyWaiting(ctx, latest)
	return out, err
}

// whyWaiting returns what keeps a report from being sent, or nil if nothing does.
func (c *call) whyWaiting(ctx context.Context, report *record.Report) (*Waiting, error) {
	var link *archive.Link
	lane := c.Ingest.Lane(report.Archive)
	if lane != nil {
		link = lane.Link
	}
	wait, err := c.Outbox.WhyWaiting(ctx, report, link)
	if wait == nil {
		return nil, err
	}
	out := &Waiting{Reason: wait.Reason, Detail: wait.Text, Plain: wait.Text, NextAttempt: wait.NextAttempt}
	if wait.Cause != "" {
		out.Detail += " (" + wait.Cause + ")"
	}
	return out, nil
}

func presentHold(i *record.Instance, hold outbox.Hold) *Held {
	// Why an image is unreportable is in its own record.
	return &Held{Reason: string(hold), Detail: cmp.Or(hold.Explain(), i.Unreportable), Plain: hold.PlainText()}
}
