package api

import (
	"context"
	"errors"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Header has the DICOM attributes that bear on the IRMA code. All but the side are as the device wrote them.
type Header struct {
	SOPClassUID    string `json:"sop_class_uid,omitempty"`
	Modality       string `json:"modality,omitempty"`
	ConversionType string `json:"conversion_type,omitempty"`
	DetectorType   string `json:"detector_type,omitempty"`

	BodyPartExamined string         `json:"body_part_examined,omitempty"`
	ViewPosition     string         `json:"view_position,omitempty"`
	AnatomicRegions  []irma.Concept `json:"anatomic_regions,omitempty"`
	ViewCodes        []irma.Concept `json:"view_codes,omitempty"`
	// Laterality is set only if every attribute that speaks of a side names the same one.
	Laterality irma.Side `json:"laterality,omitempty"`
	// BothSides tells that Laterality is empty because those attributes name both sides, alone or between them.
	BothSides bool `json:"both_sides,omitempty"`

	SeriesDescription string `json:"series_description,omitempty"`
	StudyDescription  string `json:"study_description,omitempty"`
	ProtocolName      string `json:"protocol_name,omitempty"`

	// ProcessingDescription is AcquisitionDeviceProcessingDescription, where many plate readers name the body part.
	ProcessingDescription string `json:"processing_description,omitempty"`
	// PerformedProcedure is PerformedProcedureStepDescription.
	PerformedProcedure string `json:"performed_procedure,omitempty"`
	// RequestedProcedure is RequestedProcedureDescription. Several are joined by semicolons.
	RequestedProcedure string `json:"requested_procedure,omitempty"`
	// ProtocolCodes is PerformedProtocolCodeSequence.
	ProtocolCodes           []irma.Concept `json:"protocol_codes,omitempty"`
	ProcedureCodes          []irma.Concept `json:"procedure_codes,omitempty"`
	RequestedProcedureCodes []irma.Concept `json:"requested_procedure_codes,omitempty"`

	StationName string `json:"station_name,omitempty"`
}

// presentRecord returns the [Record] of an image, as a list shows it.
func (c *call) presentRecord(ctx context.Context, i *record.Instance) (*Record, error) {
	out := &Record{
		Summary:     c.presentSummary(i),
		Version:     string(i.Version()),
		Position:    i.ID,
		SOPClassUID: i.SOPClassUID,
		Rows:        i.Rows,
		Columns:     i.Columns,
		IndexedAt:   i.IndexedAt,
		Header:      Header(i.Header),
	}
	if err := c.kinds[i.Kind].completeRecord(c, ctx, out, i); err != nil {
		return nil, err
	}
	return out, nil
}

func (c *call) presentRecords(ctx context.Context, images []*record.Instance) ([]*Record, error) {
	records := make([]*Record, 0, len(images))
	for _, i := range images {
		out, err := c.presentRecord(ctx, i)
		if errors.Is(err, record.ErrNotFound) {
			// The image has been removed since it was listed.
			continue
		}
		if err != nil {
			return nil, err
		}
		records = append(records, out)
	}
	return records, nil
}

// presentFullRecord is [call.presentRecord] with the neighbours of any tag, which a list leaves out.
func (c *call) presentFullRecord(ctx context.Context, i *record.Instance) (*Record, error) {
	out, err := c.presentRecord(ctx, i)
	if err != nil {
		return nil, err
	}
	c.setETag(i)
	if err := c.addNeighbours(ctx, out.Annotation, i); err != nil {
		return nil, err
	}
	return out, nil
}
