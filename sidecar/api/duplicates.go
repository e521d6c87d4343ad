package api

import (
	"context"

	"example.com/akin/sidecar/record"
)

// Duplicates is a page of the pictures that an archive has under two patients.
type Duplicates struct {
	Duplicates []Duplicate `json:"duplicates"`
	NextPage   int64       `json:"next_page,omitempty" doc:"Absent on the last page. A page before that may be short."`
}

// Duplicate is one picture that an archive has under several patients.
type Duplicate struct {
	Instances []Summary `json:"instances" doc:"An image of each patient, in the order of their arrival"`
}

type duplicatesInput struct {
	Archive []string `query:"archive"`
	Limit   int      `query:"limit" minimum:"1" maximum:"100" default:"20"`
	Page    int64    `query:"page" minimum:"0" doc:"next_page of the last answer"`
}

func (c *call) listDuplicates(ctx context.Context, in *duplicatesInput) (*Duplicates, error) {
	filter, err := c.parseFilter(Filters{}, in.Archive, "")
	if err != nil {
		return nil, err
	}
	duplicates, next, err := c.Catalogue.Duplicates(ctx, filter, in.Page, in.Limit, c.Ingest.IsGone)
	if err != nil {
		return nil, err
	}
	page := &Duplicates{Duplicates: []Duplicate{}, NextPage: next}
	for _, images := range duplicates {
		page.Duplicates = append(page.Duplicates, Duplicate{Instances: c.presentSummaries(images)})
	}
	return page, nil
}

// presentDuplicatesOf returns the other patients' images that have the same picture as an image.
// They are of its archive and its kind, so whoever may see the image may see them.
func (c *call) presentDuplicatesOf(ctx context.Context, i *record.Instance) ([]Summary, error) {
	others, err := c.Catalogue.DuplicatesOf(ctx, i, c.Ingest.IsGone)
	return c.presentSummaries(others), err
}

func (c *call) presentSummaries(images []*record.Instance) []Summary {
	var summaries []Summary
	for _, i := range images {
		summaries = append(summaries, c.presentSummary(i))
	}
	return summaries
}
