package api

import (
	"context"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// This file has all in this package that must list the kinds of image: the table of their handlers, and the types that
// have a part for each kind. A new kind is added here and to [Parts], and [access.Rights.Kinds] decides who sees it.
// All else about it goes in files that bear its name.

// kindHandler is what the operations that serve every kind need of one kind.
type kindHandler struct {
	// addRoutes adds the operations that only this kind has.
	addRoutes func(*server)
	// completeRecord fills in the kind's part of a record, as a list shows it.
	completeRecord func(*call, context.Context, *Record, *record.Instance) error
	// searchByStored finds the cases that are like a stored image.
	searchByStored func(*call, context.Context, *record.Instance, parsedQuery) (*Results, error)
	// searchByUpload finds the cases that are like an uploaded image.
	searchByUpload func(*call, context.Context, *record.Image, parsedQuery) (*Results, error)

	// claim tells the decoder that a file is of this kind. It is [intake.Unsaid] if a caller cannot declare the kind.
	claim intake.Claim
	// grant is the one that a caller needs to see the kind, if any.
	grant access.Grant
	// errorStatuses has the HTTP statuses of the kind's own errors.
	errorStatuses []errorStatus
}

// kindHandlers returns a handler for each of [record.Kinds].
func kindHandlers() map[record.Kind]kindHandler {
	return map[record.Kind]kindHandler{
		record.Radiograph: radiographHandler(),
		record.Cervigram:  cervigramHandler(),
	}
}

// Record is all that Akin knows of an image.
type Record struct {
	Summary
	Version     string    `json:"version" doc:"For If-Match, so that a change erases nothing that its maker has not seen"`
	Position    int64     `json:"position" doc:"Its place in lists. A newer image has a greater one."`
	SOPClassUID string    `json:"sop_class_uid"`
	Rows        int       `json:"rows"`
	Columns     int       `json:"columns"`
	IndexedAt   time.Time `json:"indexed_at"`
	Header      Header    `json:"header"`

	ReportTexts []ReportText `json:"report_texts,omitempty" doc:"The radiologists' reports, newest first. Only GET of one image has them. Needs the grant report_text."`
	Duplicates  []Summary    `json:"duplicates,omitempty" doc:"Other patients' images in this archive that have the same picture; only where one record is asked for"`

	// This is the part of a cervigram.
	Cervigram *Cervigram `json:"cervigram,omitempty" doc:"Only for that kind, which has no annotation"`

	// These are the parts of a radiograph.
	Annotation *Annotation `json:"annotation,omitempty" doc:"Absent until there is a model or a correction"`
	Report     *Report     `json:"report,omitempty" doc:"The latest report of the tag"`
	Held       *Held       `json:"held,omitempty" doc:"Why the present tag is not in a report"`
}

// Query has the parameters of a search.
type Query struct {
	Filters
	RelevanceQuery
	CervigramQuery
	K          int      `query:"k" minimum:"1" maximum:"100" default:"10" doc:"How many results"`
	Archive    []string `query:"archive" doc:"The archives to search"`
	OwnPatient bool     `query:"own_patient" doc:"Let the query's own patient be among the results"`
	Box        string   `query:"box" doc:"Compare only this part of a radiograph: X,Y,WIDTH,HEIGHT in its original pixels, from the top left"`

	OnePerPatient bool `query:"one_per_patient" doc:"Only the nearest image of each patient"`
}

// Results are similar cases, nearest first.
type Results struct {
	Results    []Result    `json:"results"`
	Annotation *Annotation `json:"annotation,omitempty" doc:"The tag of an uploaded image, if there is a model"`
	Query      *Compared   `json:"query,omitempty" doc:"Only for cervigrams"`
	Like       *Ranking    `json:"like,omitempty" doc:"The ranking that the parameter like has chosen"`
	WhyEmpty   *WhyEmpty   `json:"why_empty,omitempty" doc:"Only if a search for cervigrams has no results"`
}

// Result is a similar case.
type Result struct {
	Summary
	Distance float64 `json:"distance" doc:"0 for the same picture. With like, more or less, it only orders the results of one search."`

	// This is the part of a radiograph.
	Box *Box `json:"box,omitempty" doc:"The place that corresponds to the query's box"`

	// These are the parts of a cervigram.
	Cervigram *Cervigram        `json:"cervigram,omitempty"`
	Cues      *cervigram.Cues   `json:"cues,omitempty" doc:"The distance by each cue, weighted or not"`
	Matches   []cervigram.Match `json:"matches,omitempty" doc:"The pairs of the query's and the case's regions, as indices from 0"`
}
