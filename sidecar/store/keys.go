package store

import (
	"context"
	"database/sql"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// maxKeyReaders bounds the connections that read the keys side by side.
const maxKeyReaders = 8

// RadiographKeys calls visit for every radiograph whose signature is of the present version.
// It does so from several goroutines at once, and visit must not keep the pointer to the key.
//
// It does not hold up writers, and may or may not see what they commit meanwhile. To miss nothing, read the
// [Queries.Revision] before, and go on from there with [Queries.RevisedRadiographs].
func (s *Store) RadiographKeys(ctx context.Context, visit func(record.Facets, *radiograph.Key)) error {
	lastID, err := s.lastInstanceID(ctx)
	if err != nil {
		return err
	}
	// Adding 0 keeps SQLite from using the index of versions, so that it reads the table in order.
	query := `SELECT id, ` + strings.Join(facetColumns(), ", ") + `, search_key FROM instances
		WHERE id > $1 AND id <= $2 AND signature_version + 0 = $3`

	readerCount := min(runtime.GOMAXPROCS(0), maxKeyReaders)
	idsPerReader := lastID/int64(readerCount) + 1
	var readers errgroup.Group
	for after := int64(0); after < lastID; after += idsPerReader {
		readers.Go(func() error {
			return s.eachKey(ctx, visit, query, after, after+idsPerReader, radiograph.SignatureVersion)
		})
	}
	return readers.Wait()
}

// RevisedRadiographs calls visit for each radiograph that was saved or deleted after a revision, in that order.
// If it is gone, or its signature is of another version, the key is nil and the facets have only the Instance.
// visit must not keep the pointer to the key.
func (q Queries) RevisedRadiographs(
	ctx context.Context, after int64, visit func(record.Facets, *radiograph.Key),
) error {
	return q.eachKey(ctx, visit, revisedRadiographsQuery, record.Radiograph, after, radiograph.SignatureVersion)
}

var revisedRadiographsQuery = `SELECT r.instance, ` + joinedFacetColumns() + `, i.search_key
	FROM revisions r
	LEFT JOIN instances i ON i.id = r.instance AND i.signature_version + 0 = $3
	WHERE r.kind = $1 AND r.revision > $2
	ORDER BY r.revision`

// keyVisitor is called with the facets and the key of a radiograph.
type keyVisitor = func(record.Facets, *radiograph.Key)

// eachKey runs a query whose rows have facets and then a key. It visits a key that is NULL as nil.
func (q Queries) eachKey(ctx context.Context, visit keyVisitor, query string, args ...any) error {
	var stored sql.RawBytes
	var key radiograph.Key
	scanner := newFacetScanner()
	fields := scanner.fields(&stored)

	scan := func(rows *sql.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		facets, err := scanner.facets()
		if err != nil {
			return err
		}
		if len(stored) == 0 {
			visit(facets, nil)
			return nil
		}
		copy(key[:], stored)
		visit(facets, &key)
		return nil
	}
	return q.eachRow(ctx, scan, query, args...)
}
