package store

import (
	"context"
	"database/sql"
	"runtime"

	"golang.org/x/sync/errgroup"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/search"
)

// Nearest returns the IDs of the n instances whose keys are nearest to key, nearest first.
func (s *Store) Nearest(ctx context.Context, key *radiograph.Key, filter search.Filter, n int) ([]int64, error) {
	if s.postgres != nil {
		return s.nearestVectors(ctx, key, filter, n)
	}
	if err := s.LoadIndex(ctx); err != nil {
		return nil, err
	}
	return s.index.Load().Nearest(key, filter, n), nil
}

// maxReaders bounds the connections that load the index.
const maxReaders = 8

// LoadIndex reads the keys into memory, unless they are there, so that no search has to wait for it.
func (s *Store) LoadIndex(ctx context.Context) error {
	if s.index.Load() != nil || s.postgres != nil {
		return nil
	}
	s.write.Lock()
	defer s.write.Unlock()
	if s.index.Load() != nil {
		return nil
	}
	last, err := s.lastID(ctx)
	if err != nil {
		return err
	}
	index, err := search.Build(func(put func(*search.Entry)) error {
		var readers errgroup.Group
		share := last/int64(min(runtime.GOMAXPROCS(0), maxReaders)) + 1
		for after := int64(0); after < last; after += share {
			readers.Go(func() error { return s.entries(ctx, after, after+share, put) })
		}
		return readers.Wait()
	})
	s.index.Store(index)
	return err
}

// entries visits the rows above one ID and up to another whose signatures are of the present version.
func (q Queries) entries(ctx context.Context, after, upTo int64, visit func(*search.Entry)) error {
	var (
		e      search.Entry
		key    sql.RawBytes
		code   string
		codes  = map[string]irma.Code{}
		fields = []any{&e.ID, &key, &e.Kind, &e.Archive, &e.Modality, &code, &e.Patient, &e.Date}
	)
	return q.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(fields...)
		var known bool
		if e.Code, known = codes[code]; err == nil && !known {
			e.Code, err = irma.ParseCode(code)
			codes[code] = e.Code
		}
		copy(e.Key[:], key)
		visit(&e)
		return err
	}, `SELECT id, search_key, kind, archive, modality, code, patient, study_date FROM instances
		WHERE id > $1 AND id <= $2 AND signature_version + 0 = $3`, // the sum keeps SQLite reading the table in order
		after, upTo, radiograph.SignatureVersion)
}

// CountByArchive returns the number of records that pass a filter, for each archive that has any.
// Where it can, it asks the index, and the database only for what the index lacks.
func (s *Store) CountByArchive(ctx context.Context, f search.Filter) (map[string]int, error) {
	index := s.index.Load()
	if index == nil || f.From != "" || f.To != "" || f.NotPatients != nil {
		c := Selection{Filter: f}.conditions("kind", "archive")
		return s.counts(ctx, "SELECT archive, COUNT(*) FROM instances"+c.where()+" GROUP BY archive", c.args...)
	}
	query, args := countUnindexed(f)
	counts, err := s.counts(ctx, query, args...)
	for class, n := range index.Census() {
		if f.AdmitsClass(class) {
			counts[class.Archive] += n
		}
	}
	return counts, err
}

func countUnindexed(f search.Filter) (query string, args []any) {
	const archive = "archive" + unindexed
	c := Selection{Filter: f}.conditions("kind"+unindexed, archive)
	c.add("id IN (SELECT id FROM instances WHERE signature_version < ? UNION ALL SELECT id FROM instances WHERE signature_version > ?)",
		radiograph.SignatureVersion, radiograph.SignatureVersion)
	return "SELECT " + archive + ", COUNT(*) FROM instances" + c.where() + " GROUP BY 1", c.args
}
