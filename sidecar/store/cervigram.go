package store

import (
	"context"
	"database/sql"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

const selectCervigrams = `SELECT instance, settled, version, look, context FROM cervigrams`

// In the table cervigrams, the column settled holds UpToDate, and the column context holds the ClinicalContext.
func cervigramFields(d *record.CervigramDetails) []any {
	return []any{&d.Instance, &d.UpToDate, &d.Version, &d.Look, asJSON{&d.ClinicalContext}}
}

// CervigramDetails returns the details of a cervigram, or [record.ErrNotFound].
func (q Queries) CervigramDetails(ctx context.Context, instanceID int64) (*record.CervigramDetails, error) {
	return queryOne(ctx, q, cervigramFields, selectCervigrams+` WHERE instance = $1`, instanceID)
}

// DetailsOfCervigrams returns the details of those of some cervigrams that still exist.
func (q Queries) DetailsOfCervigrams(ctx context.Context, instanceIDs []int64) ([]*record.CervigramDetails, error) {
	return queryAll(ctx, q, cervigramFields, selectCervigrams+` WHERE instance IN `+idList(instanceIDs))
}

// SaveCervigramDetails writes the details of a cervigram, in place of any that it had.
// It gives no revision, so the indexes learn of the change only if the transaction saves the instance too.
func (tx *Tx) SaveCervigramDetails(ctx context.Context, d *record.CervigramDetails) error {
	const statement = `INSERT INTO cervigrams (instance, settled, version, look, context)
		VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (instance) DO UPDATE SET settled = $2, version = $3, look = $4, context = $5`
	return tx.exec(ctx, statement, d.Instance, d.UpToDate, d.Version, d.Look, asJSON{d.ClinicalContext})
}

// markCervigramOutdated records that the markings of an image have yet to follow its drawings.
// It does nothing if the image is no cervigram of the catalogue.
func (tx *Tx) markCervigramOutdated(ctx context.Context, archive, uid string) error {
	const statement = `UPDATE cervigrams SET settled = FALSE
		WHERE instance IN (SELECT id FROM instances WHERE sop_instance_uid = $1 AND archive = $2)`
	return tx.exec(ctx, statement, uid, archive)
}

// RevisedCervigrams calls visit for each cervigram that was saved or deleted after a revision, in that order.
// All that it visits is from one moment. It reads the outlines of the markings only if outlines is true.
func (q Queries) RevisedCervigrams(
	ctx context.Context, after int64, outlines bool, visit func(*record.CervigramEntry) error,
) error {
	// A cervigram has a row for each of its markings, so its entry is complete only when the next one begins.
	var current *record.CervigramEntry
	visitCurrent := func() error {
		if current == nil {
			return nil
		}
		return visit(current)
	}

	scanner := newFacetScanner()
	scan := func(rows *sql.Rows) error {
		entry, marking, err := scanRevisedCervigram(rows, scanner)
		if err != nil {
			return err
		}
		if current == nil || current.Instance != entry.Instance {
			if err := visitCurrent(); err != nil {
				return err
			}
			current = entry
		}
		if marking != nil {
			current.Markings = append(current.Markings, marking)
		}
		return nil
	}
	query := revisedCervigramsQuery(outlines)
	if err := q.eachRow(ctx, scan, query, record.Cervigram, after, cervigram.Version); err != nil {
		return err
	}
	return visitCurrent()
}

func revisedCervigramsQuery(outlines bool) string {
	markingJSON := `'{}'`
	if outlines {
		markingJSON = `COALESCE(m.record, '{}')`
	}
	return `SELECT r.instance, ` + joinedFacetColumns() + `, c.look, COALESCE(c.context, '{}'),
			` + markingJSON + `, COALESCE(m.id, 0), COALESCE(m.proposal, FALSE), m.signature
		FROM revisions r
		LEFT JOIN cervigrams c ON c.instance = r.instance AND c.version = $3
		LEFT JOIN instances i ON i.id = c.instance
		LEFT JOIN markings m ON m.instance = c.instance
		WHERE r.kind = $1 AND r.revision > $2
		ORDER BY r.revision`
}

// scanRevisedCervigram reads a row of the [revisedCervigramsQuery]. The marking is nil if the cervigram has none.
func scanRevisedCervigram(rows *sql.Rows, scanner *facetScanner) (*record.CervigramEntry, *record.Marking, error) {
	entry := new(record.CervigramEntry)
	m := new(record.Marking)
	fields := scanner.fields(&entry.Look, asJSON{&entry.ClinicalContext}, asJSON{m}, &m.ID, &m.Proposal, &m.Signature)
	if err := rows.Scan(fields...); err != nil {
		return nil, nil, err
	}
	facets, err := scanner.facets()
	if err != nil {
		return nil, nil, err
	}
	entry.Facets = facets
	if m.ID == 0 {
		return entry, nil, nil
	}
	return entry, m, nil
}
