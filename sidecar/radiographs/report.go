package radiographs

import (
	"context"
	"errors"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// Doubt returns why a tag is too doubtful for a patient's record, or "". A threshold of 0 lets every answer through.
func Doubt(confidence float64, disputed bool, threshold float64) outbox.Hold {
	switch {
	case confidence < threshold:
		return outbox.Unsure
	case disputed && threshold > 0:
		return outbox.HeaderDisagrees
	}
	return ""
}

// Hold returns why an image's present tag may not be reported, or "" if it may.
func (r *Radiographs) Hold(i *record.Instance) outbox.Hold {
	if i.Tagging == nil && i.Correction == nil {
		return outbox.NoModel
	}
	doubt := r.doubt(i)
	if doubt != "" {
		return doubt
	}
	hold := r.parts.Outbox.Hold(i)
	if hold != "" {
		return hold
	}
	if i.Correction != nil {
		return ""
	}
	model := r.Model()
	if model == nil || !model.Approved {
		return outbox.ModelUnapproved
	}
	return ""
}

// doubt returns why an image's tag is too doubtful for a report, or "". A sure body part is enough, even if the header
// names another.
func (r *Radiographs) doubt(i *record.Instance) outbox.Hold {
	threshold := r.parts.ReportThreshold
	if i.Correction != nil || i.Tagging.Judgement == nil {
		return Doubt(i.PartConfidence(), i.Disputed(), threshold)
	}
	switch {
	case i.PartConfidence() >= threshold:
		return ""
	case i.Disputed():
		return outbox.HeaderDisagrees
	}
	return outbox.Unsure
}

// SureTag returns what a report of an image's present tag would state, and how sure that is.
func (r *Radiographs) SureTag(i *record.Instance) (code irma.Code, confidence float64) {
	return i.SureTag(r.parts.ReportThreshold)
}

// InReview narrows a selection to the images whose body part a person must decide, or to those whose header is
// contradicted. The latter are listed whether or not the tag is sure enough to overrule the header.
func (r *Radiographs) InReview(selection record.Selection, reason outbox.Hold) record.Selection {
	selection.Disputed = reason == outbox.HeaderDisagrees
	if reason == outbox.Unsure {
		selection.Below = new(r.parts.ReportThreshold)
	}
	return selection
}

// reportCandidate returns what a report of an image's present tag would say.
func (r *Radiographs) reportCandidate(i *record.Instance) outbox.Candidate {
	code, confidence := r.SureTag(i)
	tag := report.Tag{Code: code, Confidence: confidence, Hierarchy: r.parts.Hierarchy}
	if i.Correction != nil {
		tag.Person = i.Correction.By
	} else {
		tag.Model = i.Model()
		tag.HeaderDiffers = differences(i, code)
	}
	return outbox.Candidate{Topic: record.TagTopic, Content: tag, Held: r.Hold(i) != ""}
}

// differences returns the statements of an image's header that are contradicted on an axis which a code states.
func differences(i *record.Instance, code irma.Code) (found []record.Contradiction) {
	if i.Tagging == nil {
		return nil
	}
	for _, contradiction := range i.Tagging.Contradictions {
		if code.Stated(contradiction.Axis) != "" {
			found = append(found, contradiction)
		}
	}
	return found
}

// WriteReports reports the radiographs that pass a filter and were tagged in Akin only. With rewrite, it also replaces
// the reports that say something else than the present model does. Every hold applies as usual.
// It returns the number of new reports.
func (r *Radiographs) WriteReports(ctx context.Context, filter record.Filter, rewrite bool) (int, error) {
	filter.Kinds = []record.Kind{record.Radiograph}
	total := 0
	err := r.parts.Catalogue.Each(ctx, record.Selection{Filter: filter}, func(i *record.Instance) error {
		queued, err := r.writeReport(ctx, i, rewrite)
		if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
			// The image was deleted meanwhile, or is on the list of failures until its working copy is mended.
			return nil
		}
		total += queued
		return err
	})
	return total, err
}

func (r *Radiographs) writeReport(ctx context.Context, image *record.Instance, rewrite bool) (int, error) {
	current, err := r.tagIsCurrent(ctx, image)
	if err != nil {
		return 0, err
	}
	if !current {
		if _, err := r.parts.Catalogue.Refresh(ctx, image); err != nil {
			return 0, err
		}
	}
	return r.parts.Catalogue.Report(ctx, image, catalogue.Request{Reports: true, Rewrite: rewrite})
}
