package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// pgBouncerProgram is where Debian's package puts the program.
const pgBouncerProgram = "/usr/sbin/pgbouncer"

// PgBouncer is a real PgBouncer in front of a [Postgres].
type PgBouncer struct {
	URL string

	t          testing.TB
	process    *Process
	configPath string
	baseConfig string
}

// StartPgBouncer starts a pooler. The settings are lines of its section [pgbouncer].
func StartPgBouncer(t testing.TB, server *Postgres, settings string) *PgBouncer {
	t.Helper()
	require(t, "Debian's package pgbouncer", func() error {
		return checkOutput([]string{pgBouncerProgram, "--version"}, "PgBouncer")
	})
	port := FreePort(t)
	const format = "[databases]\npostgres = host=127.0.0.1 port=%d user=akin\n" +
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\n"
	b := &PgBouncer{
		URL: fmt.Sprintf("postgres://akin@127.0.0.1:%d/postgres?sslmode=disable", port),
		t:   t,
		// The pooler may run as another user, who can enter only this folder.
		configPath: filepath.Join(server.dataDir, fmt.Sprintf("pgbouncer-%d.ini", port)),
		baseConfig: fmt.Sprintf(format, server.port, port),
	}
	b.writeConfig(settings)
	line := unprivileged([]string{pgBouncerProgram, b.configPath})
	b.process = Start(t, nil, line[0], line[1:]...)
	AwaitPort(t, fmt.Sprint("127.0.0.1:", port))
	return b
}

// Reload gives the pooler other settings while its clients stay connected. They take effect a moment later.
func (b *PgBouncer) Reload(settings string) {
	b.t.Helper()
	b.writeConfig(settings)
	if err := b.process.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		b.t.Fatal(err)
	}
}

func (b *PgBouncer) writeConfig(settings string) {
	b.t.Helper()
	if err := os.WriteFile(b.configPath, []byte(b.baseConfig+settings+"\n"), 0o644); err != nil {
		b.t.Fatal(err)
	}
}
