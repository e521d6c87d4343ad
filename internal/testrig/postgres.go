package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
)

// Postgres is a real PostgreSQL server with pgvector, and an empty database.
type Postgres struct {
	URL string

	t        testing.TB
	programs postgresPrograms
	dataDir  string
	port     int
	process  *Process
}

// StartPostgres starts the server whose programs are in the folder AKIN_POSTGRES, or else on PATH.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	programs := postgresPrograms{dir: os.Getenv("AKIN_POSTGRES")}
	const description = "PostgreSQL with pgvector, with its programs in the folder AKIN_POSTGRES (%q) or on PATH"
	require(t, fmt.Sprintf(description, programs.dir), programs.check)

	// The server may run as another user, who could not enter a t.TempDir.
	dataDir, err := os.MkdirTemp("", "akin-postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dataDir) })
	if err := programs.initDataDir(dataDir); err != nil {
		t.Fatal(err)
	}

	port := FreePort(t)
	p := &Postgres{
		URL:      fmt.Sprintf("postgres://akin@127.0.0.1:%d/postgres?sslmode=disable", port),
		t:        t,
		programs: programs,
		dataDir:  dataDir,
		port:     port,
	}
	p.Start()
	return p
}

// Start starts the server again after [Postgres.Stop], and waits until it answers.
func (p *Postgres) Start() {
	p.t.Helper()
	server := p.programs.command("postgres",
		"-D", p.dataDir,
		"-h", "127.0.0.1",
		"-p", strconv.Itoa(p.port),
		"-k", "", // It opens no Unix socket.
		"-c", "fsync=off",
	)
	p.process = Start(p.t, nil, server[0], server[1:]...)
	p.t.Cleanup(p.Stop)

	isReady := p.programs.command("pg_isready", "-d", p.URL)
	Eventually(p.t, "PostgreSQL to start", func() bool {
		if p.process.Ended() {
			p.t.Fatal("PostgreSQL did not start")
		}
		return exec.Command(isReady[0], isReady[1:]...).Run() == nil
	})
}

// Stop ends the server as a crash would.
func (p *Postgres) Stop() { p.process.Stop(syscall.SIGQUIT) }

// postgresPrograms are the programs of one installation of PostgreSQL. If dir is empty, they are on PATH.
type postgresPrograms struct{ dir string }

// command returns the command line for one of the programs.
func (p postgresPrograms) command(name string, args ...string) []string {
	return unprivileged(append([]string{filepath.Join(p.dir, name)}, args...))
}

// unprivileged has root run a command line as nobody, for a program that refuses to run as root.
func unprivileged(line []string) []string {
	if runningAsRoot() {
		asNobody := []string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}
		return slices.Concat(asNobody, line)
	}
	return line
}

// initDataDir creates a database cluster in an empty folder. Its user akin needs no password.
func (p postgresPrograms) initDataDir(dataDir string) error {
	if runningAsRoot() {
		if _, err := tryCommand("", "chown", "nobody", dataDir); err != nil {
			return fmt.Errorf("chown: %w", err)
		}
	}
	initdb := p.command("initdb", "-D", dataDir, "-U", "akin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	if _, err := tryCommand("", initdb...); err != nil {
		return fmt.Errorf("initdb: %w", err)
	}
	return nil
}

// loadPgvector fails unless pgvector 0.8 or later is installed.
// In single-user mode a line is a statement, unless it ends with a backslash.
const loadPgvector = `CREATE EXTENSION vector
DO $$ BEGIN \
	IF (SELECT string_to_array(extversion, '.')::int[] < '{0,8}' FROM pg_extension WHERE extname = 'vector') THEN \
		RAISE 'pgvector is older than 0.8'; \
	END IF; \
END $$
`

// check finds the programs, and loads pgvector into a throwaway database in single-user mode.
func (p postgresPrograms) check() error {
	for _, name := range []string{"initdb", "postgres", "pg_isready"} {
		if _, err := exec.LookPath(filepath.Join(p.dir, name)); err != nil {
			return err
		}
	}
	return inTempDir(func(dataDir string) error {
		if err := p.initDataDir(dataDir); err != nil {
			return err
		}
		server := p.command("postgres", "--single",
			"-D", dataDir,
			"-c", "fsync=off",
			"-c", "exit_on_error=on",
			// These leave little in the log but the error itself.
			"-c", "log_checkpoints=off",
			"-c", "log_error_verbosity=terse",
			"-c", "log_min_error_statement=panic",
			"postgres",
		)
		_, err := tryCommand(loadPgvector, server...)
		return err
	})
}
