package e2e

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/store"
)

// expectNoStart checks that the doctor and the server both fail, and name the same cause.
func expectNoStart(t *testing.T, a *akintest.Akin, cause string) {
	t.Helper()
	for _, command := range []string{"doctor", "serve"} {
		result := a.Command(command)
		if result.Code == 0 || !strings.Contains(result.Stdout+result.Stderr, cause) {
			t.Errorf("%s should fail with %q: %+v", command, cause, result)
		}
	}
}

// installUsed returns a stopped installation that has served.
func installUsed(t *testing.T) *akintest.Akin {
	a := akintest.Serve(t, "")
	a.Stop()
	a.Run("doctor")
	return a
}

func TestWhatStopsTheServerAtItsStartFailsTheDoctor(t *testing.T) {
	t.Setenv("AKIN_TOKEN", "")

	t.Run("two ports at one address", func(t *testing.T) {
		a := akintest.Install(t, fmt.Sprintf("[http]\nlisten = %q\n[hl7]\nlisten = %[1]q", akintest.FreeAddress(t)))
		expectNoStart(t, a, "hl7.listen")
	})

	t.Run("a port that was taken after the server was killed", func(t *testing.T) {
		a := installUsed(t)
		other, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer other.Close()
		a.Configure(fmt.Sprintf("[http]\nlisten = %q", other.Addr()))
		testrig.WriteFile(t, a.Data(), "server.json", fmt.Appendf(nil, `{"url": "http://%s"}`, other.Addr()))
		expectNoStart(t, a, other.Addr().String())
	})

	for _, file := range []string{"admin-token", "ledger"} {
		t.Run("an unreadable "+file, func(t *testing.T) {
			a := installUsed(t)
			// Not even root can read a folder as a file.
			path := filepath.Join(a.Data(), file)
			must(t, os.Remove(path))
			must(t, os.Mkdir(path, 0o700))
			expectNoStart(t, a, path)
		})
	}

	t.Run("the database of a newer version", func(t *testing.T) {
		a := installUsed(t)
		db, err := sql.Open("sqlite", filepath.Join(a.Data(), store.FileName))
		must(t, err)
		_, err = db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
		must(t, err)
		must(t, db.Close())
		expectNoStart(t, a, "a newer Akin wrote it")
	})

	t.Run("root in another user's folder", func(t *testing.T) {
		if os.Geteuid() != 0 {
			t.Skip("only as root")
		}
		a := installUsed(t)
		testrig.Run(t, "chown", "-R", "nobody", a.Data())
		expectNoStart(t, a, "sudo -u")
		if left := testrig.Run(t, "find", a.Data(), "-user", "root"); left != "" {
			t.Errorf("root has left %s", left)
		}
	})
}
