package cluster

import (
	"database/sql"
	"net/url"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

// expectNoStart checks that the doctor and the server both fail, and name the same cause.
func (n *node) expectNoStart(t *testing.T, cause string) {
	t.Helper()
	for _, command := range []string{"doctor", "serve"} {
		result := n.Command(command)
		if result.Code == 0 || !strings.Contains(result.Stdout+result.Stderr, cause) {
			t.Errorf("%s should fail with %q: %+v", command, cause, result)
		}
	}
}

func execute(t *testing.T, databaseURL, statement string) {
	t.Helper()
	db, err := sql.Open("pgx", databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

func TestWhatStopsANodeAtItsStartFailsTheDoctor(t *testing.T) {
	s := newSite(t, 1)
	settings := orthancArchive(testrig.StartOrthanc(t, nil).URL)
	n := s.install(settings)
	n.Run("doctor")

	t.Setenv("AKIN_TOKEN", "")
	n.expectNoStart(t, "AKIN_TOKEN")
	t.Setenv("AKIN_TOKEN", token)

	ownersURL := s.database.URL
	execute(t, ownersURL, `CREATE EXTENSION vector; CREATE USER guest PASSWORD 'guest';
		REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
	guestsURL, err := url.Parse(ownersURL)
	if err != nil {
		t.Fatal(err)
	}
	guestsURL.User = url.UserPassword("guest", "guest")
	s.database.URL = guestsURL.String()
	s.install(settings).expectNoStart(t, "permission")

	// Any command makes the tables.
	n.Run("status")
	n.Run("doctor")
	execute(t, ownersURL, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	n.expectNoStart(t, "a newer Akin wrote it")
}
