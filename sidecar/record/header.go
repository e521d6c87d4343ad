package record

import "example.com/akin/features/irma"

// Header holds the DICOM attributes that bear on the IRMA code. It is stored as JSON.
// All but Laterality are kept as the device wrote them, so that stored images gain from new rules and spellings.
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

// Contradiction is a statement of the header that the pixels rule out. It is stored as JSON.
type Contradiction struct {
	// Attribute is a DICOM keyword, or "Description" for a label that a rule gave.
	Attribute string `json:"attribute"`
	// Header is the attribute's value.
	Header string `json:"header"`
	// Pixels is what the image shows instead: a value for the attribute where there is one, or else words.
	Pixels string    `json:"pixels"`
	Axis   irma.Axis `json:"axis"`
}
