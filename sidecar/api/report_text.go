package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/mention"
)

// This file has all that shows the radiologists' reports. No other answer has their text.

// maxSaysWords bounds the work of one search.
const maxSaysWords = 8

// ReportText is a radiologist's report on an image's study.
type ReportText struct {
	Source    string    `json:"source" enum:"hl7,sr"`
	Status    string    `json:"status" enum:"preliminary,final,corrected"`
	Author    string    `json:"author,omitempty"`
	WrittenAt time.Time `json:"written_at,omitzero"`
	Text      string    `json:"text"`
}

// ReportTextIntake is the state of the radiologists' reports.
type ReportTextIntake struct {
	StructuredReports bool `json:"structured_reports" doc:"Whether their text is taken from the archives"`
	HL7               bool `json:"hl7" doc:"Whether messages are taken"`

	// A caller who is confined to some archives is not told the rest.
	LastReceivedAt time.Time `json:"last_received_at,omitzero"`
	Unmatched      int       `json:"unmatched,omitempty" doc:"Messages that wait for their images"`
	LastRefusedAt  time.Time `json:"last_refused_at,omitzero"`
	LastRefusal    string    `json:"last_refusal,omitempty" doc:"Why the latest refused message was refused"`
}

// parseSays reads the parameter says, and keeps its words for the sentences of the answer.
func (c *call) parseSays(typed string) ([]string, error) {
	if typed == "" {
		return nil, nil
	}
	if !c.Has(access.ReportText) {
		return nil, missingGrant(access.ReportText)
	}
	query := mention.ParseQuery(typed)
	switch {
	case len(query.Words) == 0:
		return nil, problemf(http.StatusBadRequest, "says: it has no letter or digit")
	case len(query.Words) > maxSaysWords:
		return nil, problemf(http.StatusBadRequest, "says: it has more than %d words", maxSaysWords)
	case query.Negates:
		return nil, problemf(http.StatusBadRequest, "says: what a report negates cannot be searched; name what is there")
	}
	// That nothing is found tells something of the reports too.
	c.alwaysAudit = true
	c.says = query.Words
	return query.Words, nil
}

// imageList is an answer that lists images.
type imageList interface{ summaries() []*Summary }

func (r *Results) summaries() []*Summary {
	var all []*Summary
	for n := range r.Results {
		all = append(all, &r.Results[n].Summary)
	}
	return all
}

func (r *Records) summaries() []*Summary {
	var all []*Summary
	for _, image := range r.Instances {
		all = append(all, &image.Summary)
	}
	return all
}

func (p *Priors) summaries() []*Summary {
	var all []*Summary
	for n := range p.Priors {
		all = append(all, &p.Priors[n].Summary)
	}
	return all
}

// withSentences returns an operation that also quotes a sentence of the report on each image that it lists.
func withSentences[In any, Out imageList](
	run func(*call, context.Context, *In) (Out, error),
) func(*call, context.Context, *In) (Out, error) {
	return func(c *call, ctx context.Context, in *In) (Out, error) {
		if !c.Has(access.ReportText) {
			return run(c, ctx, in)
		}
		c.presented = map[NamedImage]*record.Instance{}
		out, err := run(c, ctx, in)
		if err != nil {
			return out, err
		}
		for _, summary := range out.summaries() {
			i := c.presented[NamedImage{UID: summary.SOPInstanceUID, Archive: summary.Archive}]
			summary.ReportSentence, err = c.Texts.Sentence(ctx, i, c.says)
			if err != nil {
				return out, err
			}
		}
		return out, nil
	}
}

// listWithSentences quotes the reports only for a caller who searches them, so that a plain list can be handed on.
func (c *call) listWithSentences(ctx context.Context, in *listInput) (*Records, error) {
	if in.Says == "" {
		return c.listInstances(ctx, in)
	}
	return withSentences((*call).listInstances)(c, ctx, in)
}

// presentReportTexts returns the whole reports on an image, if the caller may see them.
func (c *call) presentReportTexts(ctx context.Context, i *record.Instance) ([]ReportText, error) {
	if !c.Has(access.ReportText) {
		return nil, nil
	}
	texts, err := c.Texts.Of(ctx, i)
	var out []ReportText
	for _, t := range texts {
		source := "hl7"
		if t.IsStructuredReport() {
			source = "sr"
		}
		out = append(out, ReportText{
			Source:    source,
			Status:    string(t.Status),
			Author:    t.Author,
			WrittenAt: t.WrittenAt,
			Text:      t.Text,
		})
	}
	return out, err
}

// reportTextStatus returns nil without the grant, and where no text is either stored or taken.
func (s *server) reportTextStatus(ctx context.Context, rights access.Rights) (*ReportTextIntake, error) {
	if !rights.Has(access.ReportText) {
		return nil, nil
	}
	status, err := s.Texts.Status(ctx)
	isUnused := !s.Config.TakesReportText() && status.LastReceived.IsZero()
	if err != nil || isUnused {
		return nil, err
	}
	out := &ReportTextIntake{StructuredReports: s.Config.ReportText.StructuredReports, HL7: s.Config.HL7 != nil}
	if rights.Archives == nil {
		out.LastReceivedAt = status.LastReceived
		out.Unmatched = status.Unmatched
		out.LastRefusedAt = status.LastRefusal.At
		out.LastRefusal = status.LastRefusal.Reason
	}
	return out, nil
}
