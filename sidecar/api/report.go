package api

import (
	"cmp"
	"context"
	"time"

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
	Predecessor       string    `json:"predecessor,omitempty"`
	CreatedAt         time.Time `json:"created_at"`
}

// Held is why a tag or a marking has no report.
type Held struct {
	Reason string `json:"reason" enum:"no_model,unsure,header_disagrees,reports_off,unreportable,model_unapproved,not_asked"`
	Detail string `json:"detail"`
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
	return out, nil
}

func presentHold(i *record.Instance, hold outbox.Hold) *Held {
	// Why an image is unreportable is in its own record.
	return &Held{Reason: string(hold), Detail: cmp.Or(hold.Explain(), i.Unreportable)}
}
