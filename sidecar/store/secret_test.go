package store

import (
	"database/sql"
	"path/filepath"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

const forgottenKey = `main\Ann`

// writeUnkeyedHashes writes what a database without a secret has of a forgotten patient.
func writeUnkeyedHashes(t *testing.T, driver, source string) {
	db, err := sql.Open(driver, source)
	must(t, err)
	defer db.Close()
	hash := string(record.ForgottenPatient(forgottenKey))
	pseudonym := "forgotten-" + hash[:12]
	_, err = db.ExecContext(t.Context(), `
		INSERT INTO bars (hash) VALUES ('`+hash+`');
		INSERT INTO notes VALUES ('taught/`+hash+`', 'site-1', 'site-1');
		INSERT INTO audit_entries VALUES (1, 0, '', '', '', 'forget', '`+pseudonym+`', TRUE, 200);
		INSERT INTO audit_images VALUES (1, 'main', '', 'main', '`+pseudonym+`', '1')`)
	must(t, err)
}

func checkHashesAreKeyed(t *testing.T, s *Store) {
	ctx := t.Context()
	unkeyed := record.ForgottenPatient(forgottenKey)
	expect(t, got(s.Blocked(ctx, unkeyed)), true)
	expect(t, got(queryValue[int](ctx, s.Queries, `SELECT COUNT(*) FROM bars WHERE hash = $1`, unkeyed)), 0)
	expect(t, got(s.ModelsTrainedOn(ctx, forgottenKey)), []string{"site-1"})

	pseudonym := s.Pseudonym(forgottenKey)
	entries, err := s.Audit(ctx, record.AuditSelection{PatientID: pseudonym}, 5)
	must(t, err)
	if len(entries) != 1 || entries[0].Target != pseudonym {
		t.Errorf("under the keyed pseudonym, the audit log has %+v", entries)
	}
	if pseudonym == openSQLite(t).Pseudonym(forgottenKey) {
		t.Error("another installation has the same pseudonym")
	}
}

func TestUpgradeKeysTheHashesOfPatientsOnce(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), FileName)
		writeSchema9(t, "sqlite", sqliteURL(path), sqliteMigrations)
		writeUnkeyedHashes(t, "sqlite", sqliteURL(path))
		for range 2 {
			s, err := Open(t.Context(), path)
			must(t, err)
			checkHashesAreKeyed(t, s)
			must(t, s.Close())
		}
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testrig.StartPostgres(t).URL
		writeSchema9(t, "pgx", url, postgresMigrations)
		writeUnkeyedHashes(t, "pgx", url)
		for range 2 {
			checkHashesAreKeyed(t, openPostgres(t, url))
		}
	})
}
