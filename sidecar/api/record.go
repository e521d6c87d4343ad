package api

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

// Record is all that Akin knows of an image.
type Record struct {
	Summary
	SOPClassUID string       `json:"sop_class_uid"`
	Rows        int          `json:"rows"`
	Columns     int          `json:"columns"`
	IndexedAt   time.Time    `json:"indexed_at"`
	Header      header.Facts `json:"header"`
	Cervigram   *Cervigram   `json:"cervigram,omitempty" doc:"Only for that kind, which has no annotation"`
	Annotation  *Annotation  `json:"annotation,omitempty" doc:"Absent until there is a model or a correction"`
	Report      *Report      `json:"report,omitempty" doc:"The latest report of the tag"`
	Held        *Held        `json:"held,omitempty" doc:"Why the present tag is not in a report"`
}

// Annotation is an image's IRMA tag.
type Annotation struct {
	Code           string                 `json:"code" doc:"A person's correction, or else pixel_code with the header's side and technique"`
	PixelCode      string                 `json:"pixel_code" doc:"The model's answer from the pixels alone"`
	Meaning        string                 `json:"meaning"`
	Confidence     float64                `json:"confidence" doc:"The probability that the code states no wrong position"`
	Axes           []Axis                 `json:"axes"`
	Unfamiliar     bool                   `json:"unfamiliar" doc:"The image is unlike those that the model learnt from"`
	Model          string                 `json:"model,omitempty"`
	CorrectedBy    string                 `json:"corrected_by,omitempty"`
	CorrectedAt    time.Time              `json:"corrected_at,omitzero"`
	Contradictions []header.Contradiction `json:"contradictions,omitempty" doc:"Where the pixels rule out what the header says"`
	Neighbours     []Neighbour            `json:"neighbours,omitempty" doc:"The training images that support the answer; left out in lists"`
}

// Axis is one of the four parts of a code.
type Axis struct {
	Name       string  `json:"name" enum:"technique,direction,anatomy,biosystem"`
	Code       string  `json:"code"`
	Meaning    string  `json:"meaning"`
	Confidence float64 `json:"confidence"`
}

// Neighbour is a training image.
type Neighbour struct {
	Code     string   `json:"code" doc:"Its label"`
	Meaning  string   `json:"meaning"`
	Distance float64  `json:"distance"`
	Instance *Summary `json:"instance,omitempty" doc:"Absent if the model came from a file"`
}

// Report is a structured report that Akin wrote.
type Report struct {
	SOPInstanceUID    string    `json:"sop_instance_uid"`
	SeriesInstanceUID string    `json:"series_instance_uid"`
	Code              string    `json:"code,omitempty" doc:"Only in the report of a tag"`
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

func (c *call) record(ctx context.Context, i *store.Instance) (*Record, error) {
	r := &Record{
		Summary: c.summary(i), SOPClassUID: i.SOPClassUID, Rows: i.Rows, Columns: i.Columns, IndexedAt: i.IndexedAt,
		Header: i.Header, Annotation: c.annotation(i),
	}
	var err error
	if i.Kind == intake.Cervigram {
		r.Cervigram, err = c.cervigramRecord(ctx, i)
	} else if r.Report, err = c.latestReport(ctx, i, report.TagTopic); r.Report == nil || r.Report.Code != r.Code {
		r.Held = held(i, cmp.Or(c.Catalogue.Hold(i), catalogue.NotAsked))
	}
	return r, err
}

func held(i *store.Instance, hold catalogue.Hold) *Held {
	return &Held{string(hold), cmp.Or(hold.Explain(), i.Unreportable)}
}

// latestReport returns nil if there is none on the topic.
func (c *call) latestReport(ctx context.Context, i *store.Instance, topic string) (*Report, error) {
	last, err := c.Catalogue.Store.LatestReport(ctx, i.Archive, i.SOPInstanceUID, topic)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r := &Report{last.SOPInstanceUID, last.SeriesInstanceUID, "", string(last.State), last.Error, last.PredecessorUID, last.Created}
	if topic == report.TagTopic {
		r.Code = last.Statement
	}
	return r, nil
}

func (c *call) annotation(i *store.Instance) *Annotation {
	if i.Tagging == nil && i.Correction == nil {
		return nil
	}
	code, confidence := i.Tag()
	words, t := c.Catalogue.Hierarchy, cmp.Or(i.Tagging, new(store.Tagging))
	a := &Annotation{
		Code: code.String(), PixelCode: t.PixelCode.String(), Meaning: words.Describe(code),
		Confidence: confidence, Unfamiliar: t.Unfamiliar, Model: t.Model,
	}
	axes := t.Axes
	if i.Correction != nil {
		a.CorrectedBy, a.CorrectedAt, axes = i.Correction.By, i.Correction.At, [4]float64{1, 1, 1, 1}
	} else {
		a.Contradictions = t.Contradictions
	}
	for _, axis := range irma.Axes {
		a.Axes = append(a.Axes, Axis{axis.String(), code.Axis(axis), words.Meaning(axis, code.Axis(axis)), axes[axis]})
	}
	return a
}

// support adds the neighbours, but for those deleted since and those that the caller may not see.
func (c *call) support(ctx context.Context, a *Annotation, t *store.Tagging) error {
	if t == nil {
		return nil
	}
	for _, n := range t.Neighbours {
		neighbour := Neighbour{Code: n.Code.String(), Meaning: c.Catalogue.Hierarchy.Describe(n.Code), Distance: n.Distance}
		if id, stored := store.InstanceOf(t.Model, n.Example); stored {
			found, err := c.instances(ctx, store.Selection{After: id - 1, Before: id + 1}, 1)
			if err != nil {
				return err
			}
			if len(found) == 0 {
				continue
			}
			neighbour.Instance = new(c.summary(found[0]))
		}
		a.Neighbours = append(a.Neighbours, neighbour)
	}
	return nil
}
