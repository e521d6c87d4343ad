package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// studiedPageSize is the number of rows that [Queries.EachStudied] reads at a time.
const studiedPageSize = 5000

// Studied says whose an image is, and of what day.
type Studied struct {
	// Instance is the ID of the image's record.
	Instance int64
	// Patient is the patient key.
	Patient string
	// Date is the study date, YYYYMMDD, or "".
	Date string
}

func studiedFields(s *Studied) []any { return []any{&s.Instance, &s.Patient, &s.Date} }

// EachStudied calls visit for every selected image. It is much quicker than [Queries.Pages], as it reads no records.
// It keeps no query open for long.
func (q Queries) EachStudied(ctx context.Context, s record.Selection, visit func(*Studied)) error {
	for {
		c := selectionConditions(s, indexesForList(s))
		query := `SELECT id, patient, study_date FROM instances` + c.where() + newestFirst("id", studiedPageSize)
		page, err := queryAll(ctx, q, studiedFields, query, c.args...)
		if err != nil {
			return err
		}
		for _, studied := range page {
			visit(studied)
		}
		if len(page) < studiedPageSize {
			return nil
		}
		s.Before = page[len(page)-1].Instance
	}
}

// SelectedAmong returns those of some records that exist and are selected, by ID.
func (q Queries) SelectedAmong(
	ctx context.Context, s record.Selection, ids []int64,
) (map[int64]*record.Instance, error) {
	instances, err := q.list(ctx, s, &probe{query: `SELECT id FROM instances WHERE id IN ` + idList(ids)}, len(ids))
	if err != nil {
		return nil, err
	}
	return indexByID(instances), nil
}
