package store

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

// rowsOfSchema9 has an image with a report, a report whose image is gone, and the revision of a deleted cervigram.
const rowsOfSchema9 = `
	INSERT INTO instances (archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date,
		patient, code, confidence, disputed, corrected, model, encoder, signature_version, search_key)
	VALUES ('main', 'present', '', '', 'radiograph', '', '', '', '', 0, FALSE, FALSE, '', '', 0, '');

	INSERT INTO reports (archive, image_uid, patient, topic, statement, study_instance_uid, series_instance_uid,
		sop_instance_uid, sop_class_uid, predecessor_uid, object, state, attempts, error, due_at, created_at)
	VALUES ('main', 'present', '', 'tag', '', '', '', '9.1', '', '', '', 'sent', 0, '', 0, 0),
		('main', 'gone', '', 'tag', '', '', '', '9.2', '', '', '', 'sent', 0, '', 0, 0);

	UPDATE cervigram_clock SET revision = 41;
	INSERT INTO cervigram_revisions VALUES (100, 41)`

// writeSchema9 makes a database as it was before revisions covered every kind.
func writeSchema9(t *testing.T, driver, source string, migrations func(*sql.DB) (*goose.Provider, error)) {
	writeOldSchema(t, driver, source, migrations, 9, rowsOfSchema9)
}

// writeOldSchema makes a database of an earlier schema, and runs the statements that give it its rows.
func writeOldSchema(
	t *testing.T, driver, source string, migrations func(*sql.DB) (*goose.Provider, error), schema int64, rows string,
) {
	db, err := sql.Open(driver, source)
	must(t, err)
	defer db.Close()
	provider, err := migrations(db)
	must(t, err)
	_, err = provider.UpTo(t.Context(), schema)
	must(t, err)
	_, err = db.ExecContext(t.Context(), rows)
	must(t, err)
}

func checkUpgradedFromSchema9(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, latestReport(t, s.Queries, "present", "tag").Standing, record.ImageUnchanged)
	expect(t, latestReport(t, s.Queries, "gone", "tag").Standing, record.ImageDeleted)
	expect(t, got(s.Revision(ctx, record.Cervigram)), int64(41))
	// The radiograph had no revision, and gets one so that the list of changes has it.
	expect(t, got(s.Revision(ctx, record.Radiograph)), int64(42))
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.SaveInstance(ctx, newInstance("new", record.Radiograph, ""), nil))
	})
	expect(t, got(s.Revision(ctx, record.Radiograph)), int64(43))
}

func TestUpgradeKeepsRevisionsAndMarksReportsWhoseImageIsGone(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), FileName)
		writeSchema9(t, "sqlite", sqliteURL(path), sqliteMigrations)
		s, err := Open(t.Context(), path)
		must(t, err)
		defer s.Close()
		checkUpgradedFromSchema9(t, s)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testrig.StartPostgres(t).URL
		writeSchema9(t, "pgx", url, postgresMigrations)
		checkUpgradedFromSchema9(t, openPostgres(t, url))
	})
}

// textsOfSchema43 has three messages that were matched once. Only the first still has its image.
const textsOfSchema43 = `
	INSERT INTO instances (archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date,
		patient, accession, code, confidence, disputed, corrected, model, encoder, signature_version, search_key)
	VALUES ('main', '1', '', '', 'radiograph', '', '', 'Ann', 'A1', '', 0, FALSE, FALSE, '', '', 0, '');

	INSERT INTO report_texts
		(patient, patient_alias, accession, archive, study, object_uid, archive_id, matched, received_at, record)
	VALUES ('Ann', 'Ann', 'A1', '', '', '', '', TRUE, 9000, '{}'),
		('Ann', 'Ann', 'A2', '', '', '', '', TRUE, 1000, '{}'),
		('Bea', 'Bea', 'A1', '', '', '', '', TRUE, 1000, '{}')`

func TestUpgradeLetsTheMessagesWhoseImagesHaveLeftExpire(t *testing.T) {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), FileName)
	writeOldSchema(t, "sqlite", sqliteURL(path), sqliteMigrations, 43, textsOfSchema43)
	s, err := Open(ctx, path)
	must(t, err)
	defer s.Close()

	must(t, s.DeleteUnmatchedMessages(ctx, time.UnixMilli(5000)))
	expect(t, got(s.CountUnmatchedMessages(ctx)), 2)
	must(t, s.DeleteUnmatchedMessages(ctx, soon()))
	expect(t, got(queryValues[int64](ctx, s.Queries, `SELECT id FROM report_texts`)), []int64{1})
}

func TestTransferCopiesEachTableAfterThoseThatItRefersTo(t *testing.T) {
	s := openSQLite(t)
	tables, err := s.tables(t.Context())
	must(t, err)
	for n, table := range tables {
		const query = `SELECT "table" FROM pragma_foreign_key_list($1)`
		parents, err := queryValues[string](t.Context(), s.Queries, query, table)
		must(t, err)
		for _, parent := range parents {
			if !slices.Contains(tables[:n], parent) {
				t.Errorf("%s is copied before %s", table, parent)
			}
		}
	}
}
