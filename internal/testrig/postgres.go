package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Postgres is a real PostgreSQL server with pgvector, and an empty database.
type Postgres struct {
	URL string

	t       testing.TB
	dir     string
	port    int
	process *Process
}

// StartPostgres starts the server whose programs are in the folder AKIN_POSTGRES, or else on PATH.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	dir, err := os.MkdirTemp("", "akin-postgres") // nobody else may enter a t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := &Postgres{t: t, dir: dir, port: FreePort(t)}
	p.URL = fmt.Sprintf("postgres://akin@127.0.0.1:%d/postgres?sslmode=disable", p.port)
	if os.Geteuid() == 0 {
		Run(t, "chown", "nobody", dir)
	}
	initdb := p.command("initdb", "-D", dir, "-U", "akin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	Run(t, initdb[0], initdb[1:]...)
	p.Start()
	return p
}

// command returns a command line, which gives up root's rights since PostgreSQL refuses them.
func (p *Postgres) command(name string, args ...string) []string {
	path, err := exec.LookPath(filepath.Join(os.Getenv("AKIN_POSTGRES"), name))
	if err != nil {
		Missing(p.t, "PostgreSQL with pgvector, with its programs in the folder AKIN_POSTGRES or on PATH")
	}
	line := append([]string{path}, args...)
	if os.Geteuid() == 0 {
		return append([]string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}, line...)
	}
	return line
}

// Start starts the server again after [Postgres.Stop], and waits until it answers.
func (p *Postgres) Start() {
	p.t.Helper()
	line := p.command("postgres", "-D", p.dir, "-p", fmt.Sprint(p.port), "-h", "127.0.0.1", "-k", "", "-c", "fsync=off")
	p.process = Start(p.t, nil, line[0], line[1:]...)
	p.t.Cleanup(p.Stop)
	ready := p.command("pg_isready", "-d", p.URL)
	Eventually(p.t, "PostgreSQL to start", func() bool {
		if p.process.Ended() {
			p.t.Fatal("PostgreSQL did not start")
		}
		return exec.Command(ready[0], ready[1:]...).Run() == nil
	})
}

// Stop ends the server as a crash would.
func (p *Postgres) Stop() { p.process.Stop(syscall.SIGQUIT) }
