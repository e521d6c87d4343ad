package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

// Selection picks instances. A zero field lets everything through.
type Selection struct {
	search.Filter
	UID, Study, ArchiveID, Patient string
	// Below picks the tagged images whose confidence is less.
	Below               *float64
	Disputed, Corrected bool
	// Stale picks the images that were not described and tagged with these. An empty name asks for nothing.
	Stale *Versions
	// Unsettled picks the cervigrams whose signatures are not those of the present image, drawings and version.
	Unsettled bool
	// Source is the name of an imported cervigram's file, without its folders.
	Source string
	// Before and After bound the ID, to go through a long list page by page.
	Before, After int64
}

// Versions names the present model and encoder, "" for none.
type Versions struct{ Model, Encoder string }

// conditions collects the terms of a WHERE clause with their arguments.
type conditions struct {
	terms []string
	args  []any
}

// add appends a term, in which each ? stands for one argument.
func (c *conditions) add(term string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		term = strings.Replace(term, "?", "$"+strconv.Itoa(len(c.args)), 1)
	}
	c.terms = append(c.terms, term)
}

// addIf appends a term unless its argument is the zero value.
func addIf[T comparable](c *conditions, term string, arg T) {
	if arg != *new(T) {
		c.add(term, arg)
	}
}

// addIn appends "column IN (values)" unless values is nil.
func addIn[T any](c *conditions, column string, values []T) {
	if values == nil {
		return
	}
	if len(values) == 1 { // only an equality lets an index give the order too
		c.add(column+" = ?", values[0])
		return
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	c.add(column+" IN ("+strings.Repeat("?, ", len(values))+"NULL)", args...)
}

func (c *conditions) where() string {
	return " WHERE " + strings.Join(append([]string{"TRUE"}, c.terms...), " AND ")
}

func newest(column string, limit int) string {
	return " ORDER BY " + column + " DESC LIMIT " + strconv.Itoa(limit)
}

// unindexed follows a text column to keep the database from using its index.
const unindexed = " || ''"

// steer returns how to name the columns kind and archive in a list. Their indexes help only where
// nothing narrower is asked, and SQLite, which has no statistics, would read and sort a whole archive by them.
func (s Selection) steer() (kind, archive string) {
	kind, archive = "kind"+unindexed, "archive"+unindexed
	switch {
	case s.ArchiveID != "":
		archive = "archive"
	case s.UID != "" || s.Study != "" || s.Patient != "" || s.Source != "" || s.Unsettled || s.Disputed:
	case s.Kinds != nil && (s.Corrected || !slices.Contains(s.Kinds, intake.Radiograph)):
		kind = "kind"
	case len(s.Archives) == 1:
		archive = "archive"
	}
	return kind, archive
}

func (s Selection) conditions(kind, archive string) *conditions {
	c := new(conditions)
	addIn(c, kind, s.Kinds)
	addIn(c, archive, s.Archives)
	addIn(c, "modality", s.Modalities)
	if !s.Code.IsUnknown() {
		c.add("code LIKE ?", strings.ReplaceAll(s.Code.String(), "*", "_"))
	}
	addIf(c, "study_date >= ?", s.From)
	addIf(c, "study_date <> '' AND study_date <= ?", s.To)
	for _, patient := range s.NotPatients {
		c.add("patient <> ?", patient)
	}
	addIf(c, "sop_instance_uid = ?", s.UID)
	addIf(c, "study_instance_uid = ?", s.Study)
	addIf(c, "archive_id = ?", s.ArchiveID)
	addIf(c, "patient = ?", s.Patient)
	addIf(c, "model <> '' AND confidence < ?", s.Below)
	if s.Disputed {
		c.add("disputed") // as the partial index has it
	}
	addIf(c, "corrected = ?", s.Corrected)
	addIf(c, "id < ?", s.Before)
	addIf(c, "id > ?", s.After)
	addIf(c, "id IN (SELECT instance FROM cervigrams WHERE source = ?)", s.Source)
	if s.Unsettled {
		c.add("id IN (SELECT instance FROM cervigrams WHERE NOT settled OR version <> ?)", cervigram.Version)
	}
	if s.Stale != nil {
		c.add("(signature_version <> ? OR ? NOT IN (model, '') OR ? NOT IN (encoder, ''))",
			radiograph.SignatureVersion, s.Stale.Model, s.Stale.Encoder)
	}
	return c
}

// Instances returns up to limit of the selected records, newest first.
func (q Queries) Instances(ctx context.Context, s Selection, limit int) ([]*Instance, error) {
	query, args := s.listing(limit)
	return list(ctx, q, instanceFields, query, args...)
}

func (s Selection) listing(limit int) (query string, args []any) {
	c := s.conditions(s.steer())
	return selectInstances + c.where() + newest("id", limit), c.args
}

// Count returns the number of selected records.
func (q Queries) Count(ctx context.Context, s Selection) (int, error) {
	c := s.conditions("kind", "archive")
	return scalar[int](ctx, q, "SELECT COUNT(*) FROM instances"+c.where(), c.args...)
}

// Pages calls visit with all the selected records, a page at a time, newest
// first. No query is open during a call, so visit may change the store.
func (q Queries) Pages(ctx context.Context, s Selection, visit func([]*Instance) error) error {
	for {
		page, err := q.Instances(ctx, s, 256)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		s.Before = page[len(page)-1].ID
	}
}
